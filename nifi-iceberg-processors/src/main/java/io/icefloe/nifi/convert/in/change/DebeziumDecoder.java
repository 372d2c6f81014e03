package io.icefloe.nifi.convert.in.change;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.Encoding;
import io.icefloe.nifi.convert.in.Fields;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.StructType;

/** Reads Debezium's envelopes. */
final class DebeziumDecoder implements ChangeDecoder {
  private final boolean describedByAvro;
  private final @Nullable StructType declaredRow;
  private final DebeziumValues undescribed;

  DebeziumDecoder(SourceSchema schema, DebeziumValues undescribed) {
    this.describedByAvro = schema.isFromConnect();
    StructType payload = child(schema.types(), "payload");
    this.declaredRow = child(payload == null ? schema.types() : payload, "after");
    this.undescribed = undescribed;
  }

  @Override
  public boolean decode(Fields record, RawChangeSink changes) {
    Fields event = record;
    Encoding encoding = null;
    if (record.get("op") == null && record.get("payload") != null) {
      event = struct(record, "payload");
      encoding = ConnectSchema.row(record.get("schema"));
    }
    Object operation = event.get("op");
    if (operation == null && isTombstone(event)) {
      return false;
    }
    if (encoding != null) {
      changes.declare(encoding.type().asStructType());
    } else if (declaredRow != null) {
      changes.declare(declaredRow);
    }
    switch (String.valueOf(operation).toLowerCase(Locale.ROOT)) {
      case "c":
      case "r":
      case "u":
        DebeziumPlaceholder.requireAbsent(struct(event, "after"));
        Fields before = event.get("before") == null ? null : row(event, "before", encoding);
        changes.put(row(event, "after", encoding), before, null);
        return true;
      case "d":
        changes.delete(row(event, "before", encoding), null);
        return true;
      case "m":
        // A message in Postgres's log, which changes no row.
        return false;
      case "t":
        throw new BadRecord(
            null, "the source table was truncated; empty this table too, then pass over the event");
      default:
        throw operation == null
            ? new BadRecord(null, "the record has no op, so it is not a Debezium change event")
            : RawValues.reject(operation, "is not a Debezium operation").within("op");
    }
  }

  private Fields row(Fields event, String name, @Nullable Encoding encoding) {
    Fields row = struct(event, name);
    if (encoding != null) {
      return (Fields) requireNonNull(encoding.decode(row));
    }
    return describedByAvro ? row : undescribed.decode(row);
  }

  /** Has no value, or none but the schema beside a null payload. */
  private static boolean isTombstone(Fields record) {
    return IntStream.range(0, record.size())
        .allMatch(i -> record.get(i) == null || record.name(i).equals("schema"));
  }

  private static Fields struct(Fields event, String name) {
    Fields struct = Fields.of(event.get(name));
    if (struct == null) {
      throw new BadRecord(null, "the event has no record in \"" + name + "\"");
    }
    return struct;
  }

  private static @Nullable StructType child(@Nullable StructType struct, String name) {
    Type type = struct == null ? null : struct.fieldType(name);
    return type != null && type.isStructType() ? type.asStructType() : null;
  }
}
