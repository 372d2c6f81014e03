package io.icefloe.nifi.parquet.read;

import io.icefloe.nifi.convert.RowPacker;
import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.scan.read.parquet.RowGroups;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.parquet.column.page.PageReadStore;

/** A cursor over the live rows of a Parquet file that pass the filter. For one thread. */
public final class VectorizedRows implements Closeable {
  private final CheckedFile file;
  private final RowGroups groups;
  private final ColumnBatch batch;
  private final SelectionVector selection;
  private final Runnable cancelCheck;
  private final AvroBuffer text = new AvroBuffer();

  private @Nullable BatchPacker packer;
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
      if (packer != null) {
        packer.pack(selection.rows(), count);
      }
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

  /**
   * Returns a supplier of the current row as a new object, which is a {@code PackedRow} where it
   * can be. Call this before the first {@link #next}.
   */
  public Supplier<Record> packed(Schema projection) {
    AvroColumnVector[] vectors =
        projection.columns().stream()
            .map(c -> batch.vector(c.fieldId()))
            .toArray(AvroColumnVector[]::new);
    Record template = GenericRecord.create(projection);
    Supplier<Record> unpacked = () -> unpacked(vectors, template.copy());
    if (!RowPacker.serves(projection.asStruct())) {
      return unpacked;
    }
    SlotRule[] rules =
        projection.columns().stream().map(c -> SlotRule.of(c.type())).toArray(SlotRule[]::new);
    BatchPacker rows = new BatchPacker(projection.asStruct(), vectors, rules);
    packer = rows;
    return () -> {
      Record packed = rows.row(next - 1);
      return packed == null ? unpacked.get() : packed;
    };
  }

  /**
   * Text is decoded as in the general path, which refuses a rewrite of bytes that are not UTF-8.
   */
  private Record unpacked(AvroColumnVector[] vectors, Record record) {
    for (int i = 0; i < vectors.length; i++) {
      if (!vectors[i].isNull(row) && TypeKind.of(vectors[i].field().type()) == TypeKind.STRING) {
        text.clear();
        int length = vectors[i].copyBytes(row, text);
        record.set(i, groups.columns().text(text.array(), 0, length));
      } else {
        record.set(i, vectors[i].generic(row));
      }
    }
    return record;
  }

  @Override
  public void close() throws IOException {
    groups.close();
  }
}
