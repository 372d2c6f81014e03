package io.icefloe.nifi.parquet.read;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.scan.read.parquet.ParquetValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/**
 * Decodes a flat Parquet file that belongs to no table, a batch at a time. Its columns are known by
 * their positions, and their values keep their physical types.
 */
public final class FlatColumns {

  private static final int[] EVERY_ROW = IntStream.range(0, ColumnBatch.MAX_ROWS).toArray();

  private final ColumnBatch batch = new ColumnBatch();
  private final List<AvroColumnVector> vectors = new ArrayList<>();

  private FlatColumns() {}

  /** Returns null if the file is nested, or is stored in a way that only the general path reads. */
  public static @Nullable FlatColumns of(ParquetFileReader file) {
    MessageType schema = file.getFileMetaData().getSchema();
    if (!FastPaths.areOn()
        || schema.getFields().stream()
            .anyMatch(f -> !f.isPrimitive() || f.isRepetition(Repetition.REPEATED))) {
      return null;
    }
    FlatColumns columns = new FlatColumns();
    for (ColumnDescriptor stored : schema.getColumns()) {
      int position = columns.vectors.size();
      ColumnDecoder decoder = physical(position, stored);
      if (!file.getRowGroups().stream()
          .allMatch(
              group ->
                  decoder.canRead(
                      group.getColumns().get(position), file.getFileMetaData().getCreatedBy()))) {
        return null;
      }
      columns.batch.add(decoder);
      columns.vectors.add(decoder.vector());
    }
    return columns;
  }

  public void start(PageReadStore rowGroup) throws IOException {
    batch.start(rowGroup);
  }

  /** Decodes the next batch of the row group, and returns its size. */
  public int read(long rowsLeft) throws IOException {
    return batch.read(0, rowsLeft);
  }

  /** One row of the batch, with a buffer for each value that is bytes. */
  public Object[] values(int row) {
    Object[] values = new Object[vectors.size()];
    Arrays.setAll(values, i -> vectors.get(i).stored(row));
    return values;
  }

  /**
   * Makes a packer of a table's rows. The arrays have an entry for each of the table's columns: the
   * position of the file's column that fills it, and the rule for that, which is null if there is
   * none.
   */
  public BatchPacker packer(StructType table, int[] sources, SlotRule[] rules) {
    AvroColumnVector[] chosen = new AvroColumnVector[sources.length];
    Arrays.setAll(chosen, i -> rules[i] == null ? null : vectors.get(sources[i]));
    return new BatchPacker(table, chosen, rules);
  }

  /** Packs the batch, which has so many rows. */
  public void pack(BatchPacker packer, int size) {
    packer.pack(EVERY_ROW, size);
  }

  /** A decoder that does not see the column's annotation, and so changes no value. */
  private static ColumnDecoder physical(int position, ColumnDescriptor stored) {
    PrimitiveType own = stored.getPrimitiveType();
    boolean int96 = own.getPrimitiveTypeName() == PrimitiveTypeName.INT96;
    PrimitiveType bare =
        new PrimitiveType(
            own.getRepetition(),
            int96 ? PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY : own.getPrimitiveTypeName(),
            int96 ? PlainValues.INT96_LENGTH : own.getTypeLength(),
            own.getName());
    return requireNonNull(
        ColumnDecoder.of(
            NestedField.optional(position, own.getName(), ParquetValues.physicalType(bare)),
            new ColumnDescriptor(stored.getPath(), bare, 0, stored.getMaxDefinitionLevel())));
  }
}
