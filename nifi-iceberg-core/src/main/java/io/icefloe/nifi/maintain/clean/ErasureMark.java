package io.icefloe.nifi.maintain.clean;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.ManifestLists;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The snapshot that ends a compaction of all deletes. A manifest keeps an entry for each file that
 * its commit removed, with that file's bounds and partition values. This snapshot has no such
 * entries, so neither it nor any later one holds a trace of the rows deleted before it. Its summary
 * says so, which is how {@link Erasure} knows of it at a later expiry.
 */
public final class ErasureMark {
  private static final String VERSION = "nifi.erasure.version";
  private static final String FILES_LEFT = "nifi.erasure.files-left";
  private static final String CURRENT_VERSION = "1";

  private ErasureMark() {}

  /**
   * Commits the mark, unless no row or file has been removed since the last one.
   *
   * @param filesLeft how many files still hold rows or keys that were deleted before the compaction
   */
  public static void commit(Table base, long filesLeft) {
    if (!isNeeded(base, filesLeft)) {
      return;
    }
    // Iceberg 1.1.0 can rewrite the manifests of delete files only by merging them.
    if (!withRemovedDeletes(base).isEmpty()) {
      IcebergLibrary.INSTANCE.mergeManifests(base);
    }
    base.rewriteManifests()
        .clusterBy(file -> "")
        .rewriteIf(ManifestFile::hasDeletedFiles)
        .set(VERSION, CURRENT_VERSION)
        .set(FILES_LEFT, Long.toString(filesLeft + withRemovedDeletes(base).size()))
        .commit();
  }

  static boolean isOn(Snapshot snapshot) {
    return snapshot.summary() != null && CURRENT_VERSION.equals(snapshot.summary().get(VERSION));
  }

  static long filesLeft(Snapshot mark) {
    return NumberUtils.toLong(mark.summary().get(FILES_LEFT));
  }

  private static boolean isNeeded(Table base, long filesLeft) {
    boolean earlierHistory = false;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(base)) {
      if (isOn(snapshot)) {
        return filesLeft > filesLeft(snapshot);
      }
      if (!DataOperations.APPEND.equals(snapshot.operation())) {
        return true;
      }
      earlierHistory = snapshot.parentId() != null;
    }
    // An expired snapshot may have removed files too.
    return earlierHistory;
  }

  private static List<ManifestFile> withRemovedDeletes(Table base) {
    return ImmutableList.copyOf(
        Iterables.filter(
            ManifestLists.deletes(base, base.currentSnapshot()), ManifestFile::hasDeletedFiles));
  }
}
