package io.icefloe.nifi.write.files;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.table.types.TypeKind;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Collection;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;

/**
 * Rejects timestamps in the last second of 1969. ORC encodes such a value the same way as the value
 * one second later, so it would read back changed.
 */
final class OrcTimestamps {
  private OrcTimestamps() {}

  static boolean occurIn(Schema schema) {
    return TypeUtil.indexById(schema.asStruct()).values().stream()
        .anyMatch(field -> TypeKind.of(field.type()) == TypeKind.TIMESTAMP);
  }

  static void check(Record row) {
    for (int i = 0; i < row.size(); i++) {
      if (isUnstorable(row.get(i))) {
        throw new BadRecord(
            row.struct().fields().get(i).name(),
            "ORC cannot store a time between 1969-12-31T23:59:59.001 UTC and the end of that"
                + " second; use Parquet or Avro files");
      }
    }
  }

  private static boolean isUnstorable(@Nullable Object value) {
    if (value instanceof OffsetDateTime) {
      OffsetDateTime time = (OffsetDateTime) value;
      return time.toEpochSecond() == -1 && time.get(ChronoField.MILLI_OF_SECOND) > 0;
    } else if (value instanceof LocalDateTime) {
      return isUnstorable(((LocalDateTime) value).atOffset(ZoneOffset.UTC));
    } else if (value instanceof Record) {
      Record struct = (Record) value;
      for (int i = 0; i < struct.size(); i++) {
        if (isUnstorable(struct.get(i))) {
          return true;
        }
      }
    } else if (value instanceof Collection) {
      return ((Collection<?>) value).stream().anyMatch(OrcTimestamps::isUnstorable);
    } else if (value instanceof Map) {
      Map<?, ?> map = (Map<?, ?>) value;
      return isUnstorable(map.keySet()) || isUnstorable(map.values());
    }
    return false;
  }
}
