package io.icefloe.nifi.convert.in.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.BooleanType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;

/** Reads the schema that Kafka Connect's JSON converter puts beside a payload. */
final class ConnectSchema {
  private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";

  private ConnectSchema() {}

  /** The schema of the rows in an envelope with this schema; null if it does not say. */
  static @Nullable Object after(@Nullable Object envelope) {
    for (Object field : fields(envelope)) {
      if (text(field, "field").equals("after")) {
        return field;
      }
    }
    return null;
  }

  /** Whether this is the schema of a table's row, and not of an envelope. */
  static boolean isRow(@Nullable Object schema) {
    return !fields(schema).isEmpty() && after(schema) == null;
  }

  /** The encoding of rows with this schema; null if it is not that of a struct. */
  static @Nullable FieldEncoding row(@Nullable Object schema) {
    return text(schema, "type").equals("struct") ? struct(schema, 0) : null;
  }

  /** A row of the defaults that a schema gives, encoded as its values are. */
  static RawRecord defaults(@Nullable Object schema) {
    Map<String, Object> defaults = new LinkedHashMap<>();
    for (Object field : fields(schema)) {
      Object value = member(field, "default");
      if (value != null) {
        defaults.put(text(field, "field"), value);
      }
    }
    return requireNonNull(RawRecord.of(defaults));
  }

  private static FieldEncoding describe(@Nullable Object schema, int depth) {
    RawValues.checkDepth(depth);
    String name = text(schema, "name");
    if (name.equals(DECIMAL)) {
      return decimal(member(schema, "parameters"));
    }
    FieldEncoding named = FieldEncoding.named(name);
    if (named != null) {
      return named;
    }
    switch (text(schema, "type")) {
      case "struct":
        return struct(schema, depth);
      case "array":
        return FieldEncoding.list(describe(member(schema, "items"), depth + 1));
      case "map":
        return FieldEncoding.map(describe(member(schema, "values"), depth + 1));
      case "bytes":
        return FieldEncoding.base64();
      case "boolean":
        return FieldEncoding.plain(BooleanType.get());
      case "int8":
      case "int16":
      case "int32":
        return FieldEncoding.plain(IntegerType.get());
      case "int64":
        return FieldEncoding.plain(LongType.get());
      case "float":
      case "float32":
        return FieldEncoding.plain(FloatType.get());
      case "double":
      case "float64":
        return FieldEncoding.plain(DoubleType.get());
      default:
        return FieldEncoding.plain(StringType.get());
    }
  }

  private static FieldEncoding struct(@Nullable Object schema, int depth) {
    Map<String, FieldEncoding> fields = new LinkedHashMap<>();
    Set<String> required = new HashSet<>();
    for (Object field : fields(schema)) {
      fields.put(text(field, "field"), describe(field, depth + 1));
      if (text(field, "optional").equals("false")) {
        required.add(text(field, "field"));
      }
    }
    return FieldEncoding.struct(fields, required);
  }

  private static FieldEncoding decimal(@Nullable Object parameters) {
    Integer scale = Ints.tryParse(text(parameters, "scale"));
    if (scale == null) {
      throw new BadRecord(null, "the event's schema has a decimal without a scale");
    }
    Integer precision = Ints.tryParse(text(parameters, "connect.decimal.precision"));
    return FieldEncoding.decimal(
        precision == null ? FieldEncoding.MAX_PRECISION : precision, scale);
  }

  private static List<?> fields(@Nullable Object schema) {
    List<?> fields = RawValues.list(member(schema, "fields"));
    return fields == null ? ImmutableList.of() : fields;
  }

  private static String text(@Nullable Object node, String name) {
    return Objects.toString(member(node, name), "");
  }

  private static @Nullable Object member(@Nullable Object node, String name) {
    Map<?, ?> members = RawValues.map(node);
    return members == null ? null : members.get(name);
  }
}
