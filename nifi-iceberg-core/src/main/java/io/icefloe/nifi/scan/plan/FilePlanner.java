package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.filter.pruning.Pruner;
import io.icefloe.nifi.scan.deletes.DeleteIndex;
import io.icefloe.nifi.table.ManifestEntry;
import io.icefloe.nifi.table.ManifestLists;
import io.icefloe.nifi.table.Manifests;
import javax.annotation.Nullable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Finds the files of a snapshot. It reads one manifest at a time, on the caller's thread, so the
 * order is always the same and only the index of delete files stays in memory.
 *
 * <p>Iceberg's own table scan is not used. It does not notice a manifest that is cut short, and it
 * leaves out delete files that apply (see {@code DeletesTest}).
 */
public final class FilePlanner {
  private FilePlanner() {}

  /**
   * Streams the data files that may hold a row matching {@code pruning}, whose names are those of
   * {@code schema}. Each comes with its column statistics, and with every delete file that applies
   * to any of its rows, matching or not. An empty table has no snapshot, and no files.
   */
  public static CloseableIterable<PlannedFile> files(
      Table table, @Nullable Snapshot snapshot, Schema schema, Expression pruning) {
    if (snapshot == null) {
      return CloseableIterable.empty();
    }
    Pruner pruner = new Pruner(table, schema, pruning);
    DeleteIndex deletes = DeleteIndex.EMPTY.at(table, snapshot, pruner);
    return CloseableIterable.transform(
        pruner.entries(ManifestLists.data(table, snapshot)),
        entry -> new PlannedFile(entry, pruner.spec(entry.file().specId()), deletes));
  }

  /** Streams every live delete file, also those that no longer apply to any data file. */
  public static CloseableIterable<ManifestEntry<DeleteFile>> deleteFiles(
      Table table, Snapshot snapshot) {
    return Manifests.deletes(table, ManifestLists.deletes(table, snapshot));
  }
}
