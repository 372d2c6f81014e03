package io.icefloe.nifi.maintain.clean;

import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.ManifestLists;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** The files that a table's snapshots need. Any failure to read is thrown, never passed over. */
public final class ReachableFiles {
  private ReachableFiles() {}

  /** Whether the table allows its files to be deleted, rather than sharing them with another. */
  public static boolean mayDelete(Table table) {
    return PropertyUtil.propertyAsBoolean(
        table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  static void checkMayDelete(Table table) {
    if (!mayDelete(table)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the table property gc.enabled is not true, so the table's files may belong to"
              + " another table too. Set that property to true only if they do not.");
    }
  }

  /** A location without its scheme and authority, which one file can have in many spellings. */
  static String path(String location) {
    return new Path(location).toUri().getPath();
  }

  /** The files that belong to a snapshot alone. */
  private static Set<String> ownFiles(Snapshot snapshot) {
    Set<String> files = new HashSet<>(IdempotentCommitter.files(snapshot));
    if (snapshot.manifestListLocation() != null) {
      files.add(snapshot.manifestListLocation());
    }
    return files;
  }

  /** The files of table and partition statistics. */
  static Set<String> statistics(Table table) {
    Set<String> files = new HashSet<>(IcebergLibrary.INSTANCE.partitionStatistics(table));
    table.statisticsFiles().forEach(statistics -> files.add(statistics.path()));
    return files;
  }

  /** Visits the statistics files and each snapshot's own files, and returns the manifests. */
  static Set<ManifestFile> visitSnapshots(
      Table table, Consumer<String> visitor, Runnable cancelCheck) {
    statistics(table).forEach(visitor);
    Set<ManifestFile> manifests = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      cancelCheck.run();
      ownFiles(snapshot).forEach(visitor);
      manifests.addAll(ManifestLists.all(table, snapshot));
    }
    return manifests;
  }
}
