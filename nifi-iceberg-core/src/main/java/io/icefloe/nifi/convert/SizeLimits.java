package io.icefloe.nifi.convert;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Arrays;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.StructType;

/**
 * Refuses a FlowFile that has a cell, record or key too large to write safely. A value is copied
 * several times on its way into a file, so the limits grow with the heap.
 */
public final class SizeLimits implements ChangeSink {
  private static final long MB = 1 << 20;

  /** 16 MB, or a thirty-second of the heap if that is more. */
  public static final long CELL =
      Math.max(16, Math.min(512, Runtime.getRuntime().maxMemory() / 32 / MB)) * MB;

  public static final long RECORD = 2 * CELL;
  public static final long KEY = CELL / 16;

  private final ChangeSink sink;
  private final StructType table;
  private final RowSizes sizes;
  private final int[] keyColumns;

  /** Passes on to {@code sink} what is within the limits; {@code key} is null outside an upsert. */
  public SizeLimits(ChangeSink sink, StructType table, @Nullable RowKey key) {
    this.sink = sink;
    this.table = table;
    this.sizes = new RowSizes(table);
    this.keyColumns =
        key == null
            ? new int[0]
            : key.columns().stream().mapToInt(table.fields()::indexOf).toArray();
  }

  /** The fault for {@code what}, such as "a record", which is past its limit. */
  public static Fault exceeded(String what, long limit) {
    return Fault.permanent(
        ErrorCode.TOO_LARGE,
        String.format(
            "%s is larger than the limit of %d MB. Store such content outside the table, or give NiFi"
                + " more heap, with which the limit grows.",
            what, limit / MB));
  }

  @Override
  public void put(Record row, @Nullable Long ordinal) {
    check(row);
    sink.put(row, ordinal);
  }

  @Override
  public void delete(Record key, @Nullable Long ordinal) {
    check(key);
    sink.delete(key, ordinal);
  }

  @Override
  public void move(Record oldKey, Record row, @Nullable Long ordinal) {
    check(oldKey);
    check(row);
    sink.move(oldKey, row, ordinal);
  }

  @Override
  public void merge(List<PartialChange> changes) {
    changes.forEach(change -> check(change.row()));
    sink.merge(changes);
  }

  private void check(Record row) {
    long size = sizes.ofRowAbove(KEY, row);
    if (size <= KEY) {
      return;
    }
    for (int i = 0; i < table.fields().size(); i++) {
      if (sizes.ofCell(row, i) > CELL) {
        throw exceeded("a value of the column " + table.fields().get(i).name(), CELL);
      }
    }
    if (size > RECORD) {
      throw exceeded("a record", RECORD);
    }
    if (Arrays.stream(keyColumns).mapToLong(column -> sizes.ofCell(row, column)).sum() > KEY) {
      throw exceeded("a key", KEY);
    }
  }
}
