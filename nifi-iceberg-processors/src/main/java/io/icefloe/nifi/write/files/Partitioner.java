package io.icefloe.nifi.write.files;

import io.icefloe.nifi.spill.ColumnValue;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;

/** Tells which partition a row belongs to. Thread-safe. */
public final class Partitioner {
  private final ColumnValue[] fields;
  private final GenericRecord empty;

  /** {@code rowSchema} may be any projection that holds the spec's source columns. */
  public Partitioner(PartitionSpec spec, Schema rowSchema) {
    this.fields =
        spec.fields().stream()
            .map(field -> ColumnValue.of(rowSchema, field.sourceId(), field.transform()))
            .toArray(ColumnValue[]::new);
    this.empty = GenericRecord.create(spec.partitionType());
  }

  /** A new tuple, which equals those that this partitioner returns for the same partition. */
  public StructLike partition(Record row) {
    Record partition = empty.copy();
    for (int i = 0; i < fields.length; i++) {
      partition.set(i, fields[i].in(row));
    }
    return partition;
  }
}
