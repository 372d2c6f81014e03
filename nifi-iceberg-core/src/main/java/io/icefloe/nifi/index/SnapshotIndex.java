package io.icefloe.nifi.index;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.out.EncodedRecords;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.ReadAhead;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The rows of one snapshot in memory, by key. It never changes once it is constructed, so any
 * number of threads may use it without a lock.
 */
public final class SnapshotIndex {
  private final IndexKey key;
  private final EncodedRecords records;
  private final KeyedRows rows = new KeyedRows();
  private final String source;
  private long withoutKey;

  /** Reads the scan's rows. It stops at the first repeated key, or once memory is used up. */
  SnapshotIndex(BoundScan scan, RowKey rowKey, IndexRequest request, RateLimiter limiter) {
    Iterable<NestedField> needed =
        Iterables.concat(scan.columns.projection().columns(), rowKey.columns());
    Schema projection = new Schema(ImmutableList.copyOf(ImmutableSet.copyOf(needed)));
    this.key = new IndexKey(rowKey, projection, scan.request.zone());
    this.records = new EncodedRecords(scan.columns, request.mapping, scan.request.zone());
    this.source =
        scan.snapshot.snapshotId == null
            ? "the empty table"
            : "snapshot " + scan.snapshot.snapshotId;
    load(scan, projection, request.maxBytes, limiter);
  }

  /**
   * Returns a new record for the row with these key values, or null. As in SQL, a null matches
   * nothing.
   *
   * @throws io.icefloe.nifi.convert.BadRecord if a value does not fit its key column
   */
  public @Nullable org.apache.nifi.serialization.record.Record find(Object[] coordinates) {
    byte[] wanted = key.ofCoordinates(coordinates);
    byte[] entry = rows.find(wanted);
    return entry == null ? null : records.decode(entry, wanted.length);
  }

  /** The rows, their snapshot and their size, in words. */
  public String describe() {
    return String.format(
        Locale.ROOT,
        "%,d rows of %s, in %d MB%s",
        rows.size(),
        source,
        MemoryLimit.megabytes(rows.heapBytes()),
        withoutKey == 0 ? "" : " (and left out " + withoutKey + " with a null key)");
  }

  private void load(BoundScan scan, Schema projection, long maxBytes, RateLimiter limiter) {
    List<DataFileTask> tasks =
        ScanPlan.of(scan, limiter).splits().stream()
            .flatMap(split -> split.tasks().stream())
            .flatMap(task -> task.files().stream())
            .collect(toList());
    long stored =
        tasks.stream().filter(task -> task.start() == 0).mapToLong(DataFileTask::recordCount).sum();
    MemoryLimit memory = new MemoryLimit(maxBytes, stored);
    try (RowReader reader = new RowReader(scan.table, scan.schema, projection, scan.filter)) {
      for (DataFileTask task :
          ReadAhead.of(tasks, DataFileTask::bytesToFetch, file -> fetch(file, scan))) {
        try (CloseableIterable<Record> found = reader.read(task)) {
          for (Record row : found) {
            limiter.throwIfStopped();
            add(row);
            memory.check(rows);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DataFileTask fetch(DataFileTask task, BoundScan scan) {
    return task.bytesToFetch() > 0 ? task.fetch(scan.table) : task;
  }

  private void add(Record row) {
    if (key.hasNull(row)) {
      withoutKey++;
    } else if (!rows.add(key.ofRow(row), records.encode(row))) {
      // Files have no order, so keeping either row would give answers that change by chance.
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          String.format(
              "more than one row of %s has the key %s. Add a column to Key Columns, keep one row"
                  + " for each key with Filter, or remove the duplicates.",
              source, key.describe(row)));
    }
  }
}
