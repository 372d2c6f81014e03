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
  /** The summary key under which a snapshot keeps the {@link #signature} of its scope. */
  String SUMMARY_KEY = BatchSummary.PREFIX + "scope";

  String signature();

  /** Describes the rows that would be replaced, or throws the fault that would stop that. */
  String explain(Table table);

  default ChangeSink guard(ChangeSink sink) {
    return sink;
  }

  /** Starts the work of one batch. */
  Replacement replacement(WriteOptions options);

  /**
   * Whether replacing these rows with {@code files} would undo any of the overwrite {@code later}.
   */
  boolean overlaps(Table base, List<DataFile> files, Snapshot later);

  /** The removal of one batch's scope, which may write files of its own. */
  interface Replacement {
    /** Returns the operation that puts the files in the scope's place, or null if none is due. */
    @Nullable
    SnapshotUpdate<?> operation(Table base, List<DataFile> files);

    default void abort() {}
  }
}
