package io.icefloe.nifi.write.files;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.spill.ColumnValue;
import java.math.BigDecimal;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Tells which partition a row belongs to. Thread-safe. */
public final class Partitioner {
  private final ColumnValue[] fields;
  private final GenericRecord empty;
  private final PartitionSpec spec;
  private final int[] truncatedDecimals;

  /** {@code rowSchema} may be any projection that holds the spec's source columns. */
  public Partitioner(PartitionSpec spec, Schema rowSchema) {
    this.fields =
        spec.fields().stream()
            .map(field -> ColumnValue.of(rowSchema, field.sourceId(), field.transform()))
            .toArray(ColumnValue[]::new);
    this.empty = GenericRecord.create(spec.partitionType());
    this.spec = spec;
    this.truncatedDecimals =
        IntStream.range(0, fields.length)
            .filter(
                i ->
                    partitionType(i) instanceof Types.DecimalType
                        && !spec.fields().get(i).transform().isIdentity())
            .toArray();
  }

  /**
   * Rejects a row whose partition value does not fit its type. The truncate transform rounds a
   * negative decimal down, which can give it one digit more than the column's precision.
   */
  void check(Record row) {
    for (int i : truncatedDecimals) {
      BigDecimal value = (BigDecimal) fields[i].in(row);
      if (value != null && value.precision() > ((Types.DecimalType) partitionType(i)).precision()) {
        PartitionField field = spec.fields().get(i);
        throw new BadRecord(
            spec.schema().findColumnName(field.sourceId()),
            String.format(
                "%s puts it in the partition %s, which does not fit %s; widen the column",
                field.transform(), value, partitionType(i)));
      }
    }
  }

  private Type partitionType(int field) {
    return empty.struct().fields().get(field).type();
  }

  /**
   * Returns the row's partition values in a new tuple. Tuples of the same partition are equal, so
   * they can be map keys.
   */
  public StructLike partition(Record row) {
    Record partition = empty.copy();
    for (int i = 0; i < fields.length; i++) {
      partition.set(i, fields[i].in(row));
    }
    return partition;
  }
}
