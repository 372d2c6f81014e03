package io.icefloe.nifi.write.files;

import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.Record;

/** Writes the rows of one partition, and begins a new data file whenever the open one is full. */
final class RollingWriter {
  /**
   * A row of more bytes than this counts as huge, and a file is closed early once its huge rows add
   * up to half of its memory. That bounds the heap: the format writers check their memory only
   * every so many rows, and keep each row group's minimum and maximum until the file is closed.
   */
  private static final long HUGE_ROW = 2 << 20;

  private final AppenderFactory appenders;
  private final NewFiles newFiles;
  private final PartitionSpec spec;
  private final SortOrder order;
  private final StructLike partition;
  private final long memory;
  private final Consumer<DataFile> finished;
  private @Nullable OpenFile file;
  private long hugeBytes;

  RollingWriter(
      AppenderFactory appenders,
      NewFiles newFiles,
      PartitionSpec spec,
      SortOrder order,
      StructLike partition,
      long memory,
      Consumer<DataFile> finished) {
    this.appenders = appenders;
    this.newFiles = newFiles;
    this.spec = spec;
    this.order = order;
    this.partition = partition;
    this.memory = memory;
    this.finished = finished;
  }

  /** Adds a row, and returns the location of the file that it went into. */
  String write(Record row) {
    if (file == null) {
      file = appenders.open(newFiles.next(spec, partition, appenders.format()), memory);
    }
    file.add(row);
    String location = file.location();
    long size = appenders.rowSizes().ofRowAbove(HUGE_ROW, row);
    hugeBytes += size > HUGE_ROW ? size : 0;
    if (file.isFull() || hugeBytes > memory / 2) {
      close();
    }
    return location;
  }

  void close() {
    if (file == null) {
      return;
    }
    file.close();
    DataFiles.Builder builder = DataFiles.builder(spec);
    if (spec.isPartitioned()) {
      builder.withPartition(partition);
    }
    finished.accept(
        builder
            .withPath(file.location())
            .withFormat(appenders.format())
            .withFileSizeInBytes(file.length())
            .withMetrics(file.metrics())
            .withSplitOffsets(file.splitOffsets())
            .withSortOrder(order)
            .build());
    file = null;
    hugeBytes = 0;
  }

  /** Releases the open file, which the caller is about to delete. */
  void abandon() {
    if (file != null) {
      file.abandon();
    }
  }
}
