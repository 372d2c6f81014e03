package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.fault.Fault;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.parquet.column.page.PageReadStore;

/** A cursor over the live rows of a Parquet file that pass the filter. For one thread. */
public final class DirectRows implements Closeable {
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

  /** Gives whichever row is current, in a record that it uses again for the next. */
  public Supplier<Record> record(Schema projection) {
    IntFunction<Record> records = batch.records(projection);
    return () -> records.apply(row);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
