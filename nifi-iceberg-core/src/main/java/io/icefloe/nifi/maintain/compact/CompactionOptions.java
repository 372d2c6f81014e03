package io.icefloe.nifi.maintain.compact;

import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;

/** What the user says about a compaction. */
public final class CompactionOptions {
  private static final long MEMORY_PER_THREAD = 128L << 20;

  public final CompactFiles files;
  final Function<Schema, RowFilter> filter;
  final WriteOptions write;
  final int minInputFiles;
  final int threads;

  /**
   * Makes the options.
   *
   * @param filter binds the condition that chooses files, to the schema that the table has by then
   * @param targetFileSize null for the table's
   */
  public CompactionOptions(
      CompactFiles files,
      Function<Schema, RowFilter> filter,
      @Nullable Long targetFileSize,
      int minInputFiles,
      int threads) {
    this.files = files;
    this.filter = filter;
    this.write = new WriteOptions(null, targetFileSize, MEMORY_PER_THREAD);
    this.minInputFiles = minInputFiles;
    this.threads = threads;
  }
}
