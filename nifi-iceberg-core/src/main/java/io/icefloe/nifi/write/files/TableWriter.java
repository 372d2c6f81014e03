package io.icefloe.nifi.write.files;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.KeyEncoder;
import io.icefloe.nifi.spill.RowCodec;
import io.icefloe.nifi.table.BinaryPartitions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/**
 * Writes rows that arrive in any order into data files, within a memory budget. Each partition gets
 * one file, or more if it passes the target size, and the files follow the table's sort order. The
 * schema, spec and sort order are those that the table has at construction.
 *
 * <p>If the table has no sort order, the first few partitions each keep a file open, and their rows
 * stream straight to it. All other rows are sorted, on disk if need be, and {@link #finish} writes
 * them one partition at a time.
 */
public final class TableWriter {
  /**
   * The memory of each streamed partition, in sixteenths of the budget and in order of appearance.
   * The remaining four sixteenths are for sorting. The first partition gets most, because it is
   * likely to be the largest or the only one.
   */
  private static final int[] STREAM_SHARES = {4, 2, 2, 1, 1, 1, 1};

  /**
   * Is called as each row is written to a file. The calls for one file come in the order of its
   * rows, so counting them gives each row's position.
   */
  public interface Tracker {
    void wrote(String file, long tag);
  }

  private final @Nullable Tracker tracker;
  private final PartitionSpec spec;
  private final SortOrder order;
  private final long memory;
  private final long sortMemory;
  private final AppenderFactory appenders;
  private final NewFiles newFiles;
  private final Partitioner partitioner;
  private final KeyEncoder keys;
  private final RowCodec codec;
  private final ExternalSorter sorter;
  private final Map<StructLike, RollingWriter> open = new HashMap<>();
  private final List<DataFile> written = new ArrayList<>();
  private long accepted;
  private boolean ended;

  /** Writes new rows, in the table's schema. */
  public TableWriter(Table table, WriteOptions options) {
    this(table, table.schema(), options, null);
  }

  /**
   * Writes rows that start with the columns of {@code schema}: the table's, and maybe their {@link
   * RowLineage}.
   */
  public TableWriter(Table table, Schema schema, WriteOptions options, @Nullable Tracker tracker) {
    this.tracker = tracker;
    this.spec = table.spec();
    BinaryPartitions.checkWritable(spec);
    this.order = table.sortOrder();
    this.memory = options.memory();
    this.sortMemory = memory / (order.isSorted() ? 2 : 4);
    FileSettings settings = FileSettings.forData(table.properties(), options);
    this.appenders = new AppenderFactory(schema, settings, MetricsConfig.forTable(table));
    this.newFiles = new NewFiles(table);
    this.partitioner = new Partitioner(spec, schema);
    this.keys = KeyEncoder.of(schema, spec, order);
    this.codec = new RowCodec(schema);
    this.sorter = new ExternalSorter(sortMemory);
  }

  /** The size at which a data file of this table is closed and the next one begun. */
  public static long targetFileSize(Table table, WriteOptions options) {
    return FileSettings.forData(table.properties(), options).targetSize();
  }

  /** Adds a row. After a {@code BadRecord} the writer can go on; after any other failure, abort. */
  public void write(Record row) {
    write(row, 0);
  }

  /** Adds a row, with a tag that is passed to the {@link Tracker} when the row reaches a file. */
  public void write(Record row, long tag) {
    Preconditions.checkState(!ended, "The writer has ended");
    appenders.check(row);
    partitioner.check(row);

    accepted++;
    RollingWriter stream = order.isSorted() ? null : streamFor(partitioner.partition(row));
    if (stream != null) {
      write(stream, row, tag);
    } else {
      byte[] value = codec.encode(row);
      sorter.add(
          keys.encode(row), tracker == null ? value : Bytes.concat(value, Longs.toByteArray(tag)));
    }
  }

  /** Closes the files and returns them. If this throws, call {@link #abort}. */
  public List<DataFile> finish() {
    Preconditions.checkState(!ended, "The writer has ended");
    ended = true;
    closeOpen();
    for (Iterator<ExternalSorter.Entry> rows = sorter.sorted(); rows.hasNext(); ) {
      byte[] value = rows.next().value();
      Record row = codec.decode(value);
      StructLike partition = partitioner.partition(row);
      RollingWriter files = open.get(partition);
      if (files == null) {
        closeOpen();
        files = begin(partition, memory - sortMemory);
      }
      write(
          files,
          row,
          tracker == null ? 0 : ByteBuffer.wrap(value).getLong(value.length - Long.BYTES));
    }
    closeOpen();
    sorter.close();
    long stored = written.stream().mapToLong(DataFile::recordCount).sum();
    Preconditions.checkState(
        stored == accepted, "The new files hold %s of %s rows", stored, accepted);
    return new ArrayList<>(written);
  }

  /** Deletes every file written, also after {@link #finish}. Never throws. */
  public void abort() {
    ended = true;
    sorter.close();
    open.values().forEach(RollingWriter::abandon);
    open.clear();
    newFiles.deleteAll();
  }

  private @Nullable RollingWriter streamFor(StructLike partition) {
    RollingWriter files = open.get(partition);
    if (files != null || open.size() == STREAM_SHARES.length) {
      return files;
    }
    if (spec.isUnpartitioned()) {
      return begin(partition, memory);
    }
    long share = memory / 16 * STREAM_SHARES[open.size()];
    return share >= appenders.leastUsefulMemory() ? begin(partition, share) : null;
  }

  private RollingWriter begin(StructLike partition, long share) {
    RollingWriter files =
        new RollingWriter(appenders, newFiles, spec, order, partition, share, written::add);
    open.put(partition, files);
    return files;
  }

  private void write(RollingWriter files, Record row, long tag) {
    String file = files.write(row);
    if (tracker != null) {
      tracker.wrote(file, tag);
    }
  }

  private void closeOpen() {
    open.values().forEach(RollingWriter::close);
    open.clear();
  }
}
