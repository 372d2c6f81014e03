package io.icefloe.nifi.iceberg11;

import io.icefloe.nifi.table.types.LeafMapper;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Prepares rows for a Parquet writer that takes a UUID only as bytes, while everything else wants
 * {@link UUID}.
 */
final class ParquetUuidRows {
  private ParquetUuidRows() {}

  static UnaryOperator<Record> toBytes(Schema schema) {
    return LeafMapper.of(schema, TypeKind.UUID, value -> UUIDUtil.convert((UUID) value));
  }
}
