package io.icefloe.nifi.write.files;

import com.google.common.base.Preconditions;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;

/**
 * A processor's settings for the files that it writes. Where a value is null, the table's
 * properties decide.
 */
public final class WriteOptions {
  private final @Nullable FileFormat format;
  private final @Nullable Long targetFileSize;
  private final long memory;

  public WriteOptions(@Nullable FileFormat format, @Nullable Long targetFileSize, long memory) {
    Preconditions.checkArgument(memory > 0, "Memory must be positive: %s", memory);
    this.format = format;
    this.targetFileSize = targetFileSize;
    this.memory = memory;
  }

  public WriteOptions withMemory(long bytes) {
    return new WriteOptions(format, targetFileSize, bytes);
  }

  /** The heap, in bytes, that one writer may use for its open files and for sorting. */
  public long memory() {
    return memory;
  }

  @Nullable
  FileFormat format() {
    return format;
  }

  @Nullable
  Long targetFileSize() {
    return targetFileSize;
  }
}
