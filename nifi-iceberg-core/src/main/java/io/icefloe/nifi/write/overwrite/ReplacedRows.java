package io.icefloe.nifi.write.overwrite;

import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;

/** Which stored rows an overwrite replaces. */
interface ReplacedRows {
  /** Text that identifies the replaced rows. Staged fragments depend on it, so it is stable. */
  String signature();

  /** Adds what identifies the replaced rows to the summary of the snapshot being made. */
  default void record(Table base, BatchSummary summary, SnapshotUpdate<?> operation) {
    operation.set(BatchSummary.SCOPE, signature());
  }

  /** Whether a snapshot overwrote exactly these rows. */
  default boolean isScopeOf(Snapshot snapshot) {
    return signature().equals(snapshot.summary().get(BatchSummary.SCOPE));
  }

  /** Describes the rows that would be replaced, or throws the fault that would stop that. */
  String explain(Table table);

  /** Wraps the sink so that it rejects new rows which lie outside the replaced ones. */
  default ChangeSink guard(ChangeSink sink) {
    return sink;
  }

  /** Starts the work of one batch. */
  Replacement replacement(WriteOptions options);

  /**
   * Whether this overwrite, whose new data is {@code files}, would replace any rows that were
   * written by the overwrite in the snapshot {@code later}.
   */
  boolean overlaps(Table base, List<DataFile> files, Snapshot later);

  /**
   * Replaces the rows for one batch. It may write files of its own, to keep the other rows of a
   * file that is only partly replaced.
   */
  interface Replacement {
    /**
     * Returns the operation that replaces the rows with these files, or null if there is nothing to
     * commit.
     */
    @Nullable
    SnapshotUpdate<?> operation(Table base, List<DataFile> files);

    /** Deletes any files that {@link #operation} wrote. */
    default void abort() {}
  }
}
