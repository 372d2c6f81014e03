package io.icefloe.nifi.scan.files;

import static java.util.stream.Collectors.toList;

import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Gives Parquet values the Java types that ORC and Avro give. Before 1.11.0, Iceberg reads a UUID
 * as bytes; and it reads an INT96 timestamp with an offset and nanoseconds, whatever the column.
 */
final class ParquetValues {

  private ParquetValues() {}

  /** Returns a function that mends a row in place. */
  static UnaryOperator<Record> mender(Schema schema) {
    UnaryOperator<Object> mender = mender(schema.asStruct());
    return row -> (Record) mender.apply(row);
  }

  private static UnaryOperator<Object> mender(Type type) {
    if (!needsMending(type)) {
      return UnaryOperator.identity();
    }
    switch (type.typeId()) {
      case STRUCT:
        return struct(type.asStructType());
      case LIST:
        return Containers.list(mender(type.asListType().elementType()));
      case MAP:
        return Containers.map(
            mender(type.asMapType().keyType()), mender(type.asMapType().valueType()));
      case UUID:
        return value -> value instanceof byte[] ? UUIDUtil.convert((byte[]) value) : value;
      default:
        return ((Types.TimestampType) type).shouldAdjustToUTC()
            ? value -> micros((OffsetDateTime) value)
            : value ->
                value instanceof OffsetDateTime
                    ? micros((OffsetDateTime) value).toLocalDateTime()
                    : value;
    }
  }

  private static boolean needsMending(Type type) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().anyMatch(field -> needsMending(field.type()))
        : type.typeId() == Type.TypeID.UUID || type.typeId() == Type.TypeID.TIMESTAMP;
  }

  private static OffsetDateTime micros(OffsetDateTime time) {
    return time.withNano(time.getNano() / 1000 * 1000);
  }

  private static UnaryOperator<Object> struct(StructType type) {
    List<NestedField> fields = type.fields();
    int[] positions =
        IntStream.range(0, fields.size()).filter(i -> needsMending(fields.get(i).type())).toArray();
    List<UnaryOperator<Object>> menders =
        Arrays.stream(positions).mapToObj(i -> mender(fields.get(i).type())).collect(toList());
    return struct -> {
      Record record = (Record) struct;
      for (int i = 0; i < positions.length; i++) {
        record.set(positions[i], Containers.apply(menders.get(i), record.get(positions[i])));
      }
      return record;
    };
  }
}
