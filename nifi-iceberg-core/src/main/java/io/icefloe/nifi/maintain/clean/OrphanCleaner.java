package io.icefloe.nifi.maintain.clean;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.FrozenTable;
import io.icefloe.nifi.table.Manifests;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.write.staging.StagingArea;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.util.LocationUtil;

/**
 * Deletes the old files under a table's location that nothing refers to.
 *
 * <p>A file is spared if anything refers to a file of its name. Names are as good as unique, and
 * unlike whole locations they are the same under any scheme, authority, mount point or link.
 */
public final class OrphanCleaner {
  /** A younger file may belong to a write that has yet to commit. */
  public static final Duration LEAST_AGE = Duration.ofDays(1);

  private final Table table;
  private final Duration minAge;
  private final Runnable cancelCheck;

  public OrphanCleaner(Table table, Duration minAge, Runnable cancelCheck) {
    this.table = table;
    this.minAge = minAge;
    this.cancelCheck = cancelCheck;
  }

  public static void checkAge(Duration minAge) {
    if (minAge.compareTo(LEAST_AGE) < 0) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "an Orphan Min Age under 1 day could delete the files of a write in progress."
              + " Raise it, or set Dry Run to true.");
    }
  }

  /** Reports what {@link #run} would delete. */
  public ObjectNode preview() {
    return report(find());
  }

  public ObjectNode run() {
    checkAge(minAge);
    List<FileInfo> orphans = ImmutableList.sortedCopyOf(MetadataCleaner.BY_VERSION, find());
    FileDeletion.delete(table.io(), orphans, cancelCheck);
    FileDeletion.deleteEmptiedFolders(table.io(), orphans);
    return report(orphans);
  }

  Collection<FileInfo> find() {
    ListMultimap<String, FileInfo> byName = oldFiles(FrozenTable.latest(table));
    Consumer<String> spare = location -> byName.removeAll(name(location));

    // Files move from staged to committed, so looking in this order finds them in one or the other.
    StagingArea.filesInUse(table).forEach(spare);
    FrozenTable latest = FrozenTable.latest(table);
    spare.accept(latest.metadata().metadataFileLocation());
    // Newer writers name files, such as partition statistics, under keys that Iceberg may ignore.
    MetadataFile.forEachText(
        table.io().newInputFile(latest.metadata().metadataFileLocation()), spare);
    for (ManifestFile manifest : ReachableFiles.visitSnapshots(latest, spare, cancelCheck)) {
      cancelCheck.run();
      spare.accept(manifest.path());
      Manifests.forEachPath(table, manifest, (file, size) -> spare.accept(file));
    }
    return byName.values();
  }

  private ListMultimap<String, FileInfo> oldFiles(FrozenTable seen) {
    ReachableFiles.checkMayDelete(seen);
    long newest = System.currentTimeMillis() - minAge.toMillis();
    String root = ReachableFiles.path(seen.location()) + "/";
    NestedTables neighbours = new NestedTables(seen.io(), seen.metadata());
    ListMultimap<String, FileInfo> old = MultimapBuilder.hashKeys().arrayListValues(1).build();
    List<FileInfo> files =
        Storage.list(seen.io(), LocationUtil.stripTrailingSlash(seen.location()));
    int firstYoungVersion = MetadataCleaner.firstYoungVersion(seen.metadata(), files, newest + 1);
    for (FileInfo file : files) {
      cancelCheck.run();
      String path = ReachableFiles.path(file.location());
      neighbours.notice(file.location());
      // A store that keeps no times reports zero.
      if (file.createdAtMillis() > 0
          && file.createdAtMillis() <= newest
          && MetadataCleaner.version(path) < firstYoungVersion
          && path.startsWith(root)
          && !isReserved(path.substring(root.length()))) {
        old.put(name(path), file);
      }
    }
    old.values().removeIf(file -> neighbours.owns(ReachableFiles.path(file.location())));
    return old;
  }

  /** Whether a file is in use although the table's metadata may not name it. */
  private static boolean isReserved(String relativePath) {
    String name = name(relativePath);
    return name.equals("version-hint.text")
        || name.startsWith("partition-stats-")
        || Splitter.on('/')
            .splitToStream(StringUtils.removeStart(relativePath, "_nifi/commits/"))
            .anyMatch(part -> StringUtils.startsWithAny(part, "_", ".") && !part.contains("="));
  }

  private static String name(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  private static ObjectNode report(Collection<FileInfo> orphans) {
    ObjectNode report =
        JsonNodeFactory.instance
            .objectNode()
            .put("filesDeleted", orphans.size())
            .put("bytesDeleted", FileDeletion.bytes(orphans));
    FileDeletion.list(orphans, report);
    return report;
  }
}
