package io.icefloe.nifi.maintain.clean;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.FrozenTable;
import io.icefloe.nifi.table.Manifests;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;

/**
 * The files to delete once a table is dropped. A folder is never emptied, because a table that was
 * renamed shares its folder with the next table of its old name. A file goes only if this table's
 * metadata names it, and it lies in one of this table's folders. A file elsewhere was imported, and
 * may still belong to the table that it came from.
 */
public final class TablePurge {
  private final FileIO io;
  private final List<FileInfo> files = new ArrayList<>();
  private final long keptElsewhere;

  /** Finds the files. Call it before the drop, so that a table that cannot be read is kept. */
  public TablePurge(Table table, Runnable cancelCheck) {
    FrozenTable latest = FrozenTable.latest(table);
    ReachableFiles.checkMayDelete(latest);
    this.io = latest.io();
    Set<String> named = new HashSet<>();
    for (ManifestFile manifest : ReachableFiles.visitSnapshots(latest, named::add, cancelCheck)) {
      cancelCheck.run();
      named.add(manifest.path());
      Manifests.forEachPath(latest, manifest, (file, size) -> named.add(file));
    }
    addMetadataFiles(latest.metadata(), named);
    String[] folders = folders(latest);
    named.stream()
        .filter(file -> StringUtils.startsWithAny(ReachableFiles.path(file), folders))
        .forEach(file -> files.add(new FileInfo(file, 0, 0)));
    this.keptElsewhere = (long) named.size() - files.size();
  }

  /** Versions that have left the metadata log are known by the table's UUID. */
  private void addMetadataFiles(TableMetadata metadata, Set<String> named) {
    String current = metadata.metadataFileLocation();
    if (current == null) {
      return;
    }
    Set<String> logged = new HashSet<>();
    logged.add(current);
    metadata.previousFiles().forEach(previous -> logged.add(previous.file()));
    named.addAll(logged);
    Set<String> paths = logged.stream().map(ReachableFiles::path).collect(toSet());
    for (FileInfo file : Storage.list(io, StringUtils.substringBeforeLast(current, "/"))) {
      if (MetadataCleaner.isMetadata(file.location())
          && !paths.contains(ReachableFiles.path(file.location()))
          && metadata.uuid() != null
          && metadata.uuid().equals(NestedTables.uuid(io, file.location()))) {
        named.add(file.location());
      }
    }
  }

  private static String[] folders(Table table) {
    return Stream.of(
            table.location(),
            table.properties().get(TableProperties.WRITE_DATA_LOCATION),
            table.properties().get(TableProperties.WRITE_METADATA_LOCATION))
        .filter(Objects::nonNull)
        .map(folder -> ReachableFiles.path(folder) + "/")
        .toArray(String[]::new);
  }

  public void describe(ObjectNode report) {
    report.put("filesDeleted", files.size()).put("filesKeptElsewhere", keptElsewhere);
  }

  /** Deletes the files. It cannot be cancelled, since nothing names them after the drop. */
  public void run() {
    FileDeletion.delete(io, files, () -> {});
    FileDeletion.deleteEmptiedFolders(io, files);
  }
}
