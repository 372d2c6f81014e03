package io.icefloe.nifi.maintain.clean;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.FrozenTable;
import io.icefloe.nifi.table.MetadataFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Deletes the metadata files that have dropped out of a table's log. Each commit writes one with
 * all of the table's history, so where no writer deletes them they grow with the square of the
 * commits.
 */
public final class MetadataCleaner {
  private static final Pattern NAME =
      Pattern.compile("/v?(\\d{1,9})[-.][^/]*metadata\\.json(\\.gz)?$");

  private static final Duration MIN_AGE = Duration.ofMinutes(10);

  /** The order in which metadata files are deleted, so that a stop half way leaves no gap. */
  static final Comparator<FileInfo> BY_VERSION =
      Comparator.comparingInt(file -> version(file.location()));

  private final Table table;

  private final Runnable cancelCheck;

  public MetadataCleaner(Table table, Runnable cancelCheck) {
    this.table = table;
    this.cancelCheck = cancelCheck;
  }

  /**
   * Whether the table's owner has asked for them to be kept, rather than left the default alone.
   */
  public static boolean tableKeepsOldFiles(Table table) {
    return !PropertyUtil.propertyAsBoolean(
        table.properties(), TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, true);
  }

  /** Reports what {@link #run} would delete. */
  public ObjectNode preview() {
    return report(find());
  }

  public ObjectNode run() {
    List<FileInfo> old = find();
    FileDeletion.delete(table.io(), old, cancelCheck);
    return report(old);
  }

  /**
   * Finds the files, oldest first. A Hadoop catalog commits by taking the next free version number,
   * so a slow writer could take a number that was freed too soon and lose its commit. That is why
   * young files are kept. So is every version after a young one: see {@link #firstYoungVersion}.
   */
  private List<FileInfo> find() {
    TableMetadata current = FrozenTable.latest(table).metadata();
    String location = current.metadataFileLocation();
    List<FileInfo> files = Storage.list(table.io(), StringUtils.substringBeforeLast(location, "/"));
    int oldestKept =
        Math.min(
            firstYoungVersion(current, files, System.currentTimeMillis() - MIN_AGE.toMillis()),
            current.previousFiles().stream()
                .mapToInt(entry -> version(entry.file()))
                .reduce(version(location), Math::min));
    List<FileInfo> old = new ArrayList<>();
    for (FileInfo file : files) {
      cancelCheck.run();
      int version = version(file.location());
      if (version >= 0
          && version < oldestKept
          && current.uuid() != null
          && current.uuid().equals(NestedTables.uuid(table.io(), file.location()))) {
        old.add(file);
      }
    }
    old.sort(BY_VERSION);
    return old;
  }

  /**
   * The lowest version among the table's metadata files that were written at or after a time. It
   * can be far from the latest, as {@link OldSummaries} writes old files again. No later version
   * may be deleted while it stays: in a Hadoop catalog, a writer that last saw the version before a
   * gap takes it for the current one, and its commit then undoes all that came since.
   */
  static int firstYoungVersion(TableMetadata table, List<FileInfo> files, long sinceMillis) {
    String folder = folder(table.metadataFileLocation());
    return files.stream()
        .filter(file -> file.createdAtMillis() >= sinceMillis && version(file.location()) >= 0)
        .filter(file -> folder(file.location()).equals(folder))
        .mapToInt(file -> version(file.location()))
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  private static String folder(String location) {
    return StringUtils.substringBeforeLast(ReachableFiles.path(location), "/");
  }

  /**
   * The metadata files that can never become the current one again. They may include another
   * table's, if it shares the folder.
   */
  static Set<String> earlierVersions(FrozenTable table) {
    String current = table.metadata().metadataFileLocation();
    Map<String, String> byPath = new HashMap<>();
    for (FileInfo file : Storage.list(table.io(), StringUtils.substringBeforeLast(current, "/"))) {
      int version = version(file.location());
      if (version >= 0 && version < version(current)) {
        byPath.put(ReachableFiles.path(file.location()), file.location());
      }
    }
    table
        .metadata()
        .previousFiles()
        .forEach(entry -> byPath.put(ReachableFiles.path(entry.file()), entry.file()));
    return ImmutableSet.copyOf(byPath.values());
  }

  /** Reads a metadata file's JSON. Returns null if the file is gone, or was never finished. */
  static <T> @Nullable T readIfWhole(FileIO io, String location, IOFunction<InputStream, T> read) {
    try (InputStream in = MetadataFile.open(io.newInputFile(location))) {
      return read.apply(in);
    } catch (JsonProcessingException | EOFException unfinished) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      if (Storage.isMissing(e)) {
        return null;
      }
      throw e;
    }
  }

  static boolean isMetadata(String location) {
    return StringUtils.endsWithAny(location, ".metadata.json", ".metadata.json.gz");
  }

  /** Returns -1 for any other name, and a log that has such a name therefore keeps everything. */
  static int version(String location) {
    Matcher name = NAME.matcher(location);
    return name.find() ? Integer.parseInt(name.group(1)) : -1;
  }

  private static ObjectNode report(List<FileInfo> old) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("filesDeleted", old.size())
        .put("bytesDeleted", FileDeletion.bytes(old));
  }
}
