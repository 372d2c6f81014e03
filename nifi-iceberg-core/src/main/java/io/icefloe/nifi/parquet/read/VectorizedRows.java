package io.icefloe.nifi.parquet.read;

import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.scan.read.parquet.RowGroups;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.parquet.column.page.PageReadStore;

/** A cursor over the live rows of a Parquet file that pass the filter. For one thread. */
public final class VectorizedRows implements Closeable {
  private final CheckedFile file;
  private final RowGroups groups;
  private final ColumnBatch batch;
  private final SelectionVector selection;
  private final Runnable cancelCheck;

  private long position;
  private long groupEnd;
  private int count;
  private int next;
  private int row;

  VectorizedRows(
      CheckedFile file,
      RowGroups groups,
      ColumnBatch batch,
      SelectionVector selection,
      Runnable cancelCheck) {
    this.groups = groups;
    this.file = file;
    this.batch = batch;
    this.selection = selection;
    this.cancelCheck = cancelCheck;
  }

  /** Moves to the next row, if there is one. */
  public boolean next() throws IOException {
    while (next == count) {
      if (!nextBatch()) {
        return false;
      }
    }
    row = selection.row(next++);
    return true;
  }

  private boolean nextBatch() {
    cancelCheck.run();
    try {
      if (position == groupEnd) {
        PageReadStore pages = groups.next();
        if (pages == null) {
          return false;
        }
        position = groups.firstPosition();
        groupEnd = position + pages.getRowCount();
        batch.start(pages);
      }
      int size = batch.read(position, groupEnd - position);
      count = selection.select(position, size);
      position += size;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      throw file.explain(e);
    }
    next = 0;
    return true;
  }

  /** Returns a supplier of one column's generic value in the current row. */
  public Supplier<Object> column(int fieldId) {
    AvroColumnVector vector = batch.vector(fieldId);
    return () -> vector.generic(row);
  }

  /** Returns a view that writes the current row as Avro. */
  public EncodedRow avro(AvroFormat format) {
    return new AvroRow(batch, format, () -> row);
  }

  /** Returns a supplier of the current row, which reuses one record for all rows. */
  public Supplier<Record> record(Schema projection) {
    IntFunction<Record> records = batch.records(projection);
    return () -> records.apply(row);
  }

  @Override
  public void close() throws IOException {
    groups.close();
  }
}
