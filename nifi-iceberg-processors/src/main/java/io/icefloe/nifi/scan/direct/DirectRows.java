package io.icefloe.nifi.scan.direct;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.fault.Fault;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.parquet.column.page.PageReadStore;

/** A cursor over the live rows of a Parquet file that pass the filter. For one thread. */
public final class DirectRows implements Closeable {
  /** Enough to make values a column at a time, and few enough to keep them in the cache. */
  private static final int RECORDS_AT_ONCE = 32;

  private final RowGroups file;
  private final Batch batch;
  private final Survivors survivors;
  private final Runnable checkpoint;

  private long position;
  private long groupEnd;
  private int count;
  private int next;
  private int row;

  DirectRows(RowGroups file, Batch batch, Survivors survivors, Runnable checkpoint) {
    this.file = file;
    this.batch = batch;
    this.survivors = survivors;
    this.checkpoint = checkpoint;
  }

  /** Moves to the next row, if there is one. */
  public boolean next() throws IOException {
    while (next == count) {
      if (!nextBatch()) {
        return false;
      }
    }
    row = survivors.row(next++);
    return true;
  }

  private boolean nextBatch() throws IOException {
    checkpoint.run();
    PageReadStore pages = null;
    if (position == groupEnd) {
      pages = file.next();
      if (pages == null) {
        return false;
      }
      position = file.firstPosition();
      groupEnd = position + pages.getRowCount();
    }
    int size = decode(pages);
    count = survivors.select(position, size);
    position += size;
    next = 0;
    return true;
  }

  /** The pages are in memory by now, so a failure is the file's and not the storage's. */
  private int decode(@Nullable PageReadStore newGroup) {
    try {
      if (newGroup != null) {
        batch.start(newGroup);
      }
      return batch.read(groupEnd - position);
    } catch (Fault e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw Fault.permanent(
          String.format(
              "the data file %s cannot be decoded from row %d on (%s). Restore it, or roll the"
                  + " table back to before it was added.",
              file, position, e),
          e);
    }
  }

  /** Gives a column's generic value in whichever row is current. */
  public Supplier<Object> column(int fieldId) {
    Cells cells = batch.cells(fieldId);
    return () -> cells.generic(row);
  }

  /** Writes whichever row is current. */
  public EncodedRow avro(AvroFormat format) {
    return new AvroRow(batch, format, () -> row);
  }

  /** Moves past the next few rows, and returns them as records; none at the end. */
  public List<Record> nextRecords(Schema projection) throws IOException {
    if (!next()) {
      return ImmutableList.of();
    }
    int first = next - 1;
    next = Math.min(count, first + RECORDS_AT_ONCE);
    GenericRecord empty = GenericRecord.create(projection);
    GenericRecord[] records = new GenericRecord[next - first];
    Arrays.setAll(records, i -> empty.copy());
    for (int column = 0; column < empty.size(); column++) {
      Cells cells = batch.cells(projection.columns().get(column).fieldId());
      for (int i = 0; i < records.length; i++) {
        records[i].set(column, cells.generic(survivors.row(first + i)));
      }
    }
    return Arrays.asList(records);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
