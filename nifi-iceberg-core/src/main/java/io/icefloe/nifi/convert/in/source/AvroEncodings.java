package io.icefloe.nifi.convert.in.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawValues;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.TimestampType;

/** Derives Iceberg types and {@link FieldEncoding}s from an Avro schema. */
final class AvroEncodings {
  static final String CONNECT_NAME = "connect.name";

  private static final ImmutableSet<String> KNOWN_TO_NIFI =
      ImmutableSet.of(
          "decimal", "date", "time-millis", "time-micros", "timestamp-millis", "timestamp-micros");

  /** The record schemas that are still being visited, to detect a recursive one. */
  private final Set<Schema> open = Sets.newIdentityHashSet();

  private final IdentityHashMap<Schema, FieldEncoding> records = new IdentityHashMap<>();

  private final boolean countsInUtc;

  private AvroEncodings(boolean countsInUtc) {
    this.countsInUtc = countsInUtc;
  }

  /**
   * Returns the Iceberg type of a schema's values, with the decoding that is still needed after a
   * Record Reader has read them.
   *
   * @param countsInUtc whether the reader builds timestamps from numbers, as it does for Avro and
   *     Parquet, instead of parsing text
   */
  static FieldEncoding of(Schema schema, boolean countsInUtc) {
    return new AvroEncodings(countsInUtc).describe(schema, 0);
  }

  /** The encoding that a logical type or a Kafka Connect name gives, else null. */
  static @Nullable FieldEncoding named(Schema schema) {
    String logical = Strings.nullToEmpty(schema.getProp("logicalType"));
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal) {
      LogicalTypes.Decimal decimal = (LogicalTypes.Decimal) schema.getLogicalType();
      return FieldEncoding.decimal(decimal.getPrecision(), decimal.getScale());
    }

    FieldEncoding connect = FieldEncoding.named(schema.getProp(CONNECT_NAME));
    return connect != null
        ? connect
        : FieldEncoding.named(isZoneless(schema) ? "local-" + logical : logical);
  }

  /** Whether a record, or the type of one of its fields, has a Kafka Connect name. */
  static boolean isFromConnect(Schema record) {
    return record.getProp(CONNECT_NAME) != null
        || (record.getType() == Schema.Type.RECORD
            && record.getFields().stream()
                .map(Schema.Field::schema)
                .flatMap(type -> type.isUnion() ? type.getTypes().stream() : Stream.of(type))
                .anyMatch(type -> type.getProp(CONNECT_NAME) != null));
  }

  /** Whether a timestamp has the property with which Iceberg marks one that has no zone. */
  static boolean isZoneless(Schema schema) {
    return Objects.equals(schema.getObjectProp("adjust-to-utc"), false);
  }

  static List<Schema> nonNull(Schema union) {
    return union.getTypes().stream().filter(s -> s.getType() != Schema.Type.NULL).collect(toList());
  }

  private FieldEncoding describe(Schema schema, int depth) {
    RawValues.checkDepth(depth);
    FieldEncoding named = named(schema);
    if (named != null) {
      String logical = Strings.nullToEmpty(schema.getProp("logicalType"));
      return KNOWN_TO_NIFI.contains(logical) ? afterReader(schema, named) : named;
    }
    switch (schema.getType()) {
      case RECORD:
        return record(schema, depth);
      case ARRAY:
        return array(schema, depth);
      case MAP:
        return FieldEncoding.map(describe(schema.getValueType(), depth + 1));
      case UNION:
        return union(nonNull(schema), depth);
      case FIXED:
        return FieldEncoding.plain(FixedType.ofLength(schema.getFixedSize()));
      case BYTES:
        // NiFi represents bytes as an Object[], so an empty value would be mistaken for an empty
        // list.
        return FieldEncoding.of(
            BinaryType.get(),
            raw -> raw instanceof Object[] && ((Object[]) raw).length == 0 ? new byte[0] : raw);
      case BOOLEAN:
      case INT:
      case LONG:
      case FLOAT:
      case DOUBLE:
        return FieldEncoding.plain(Types.fromPrimitiveString(schema.getType().getName()));
      default:
        return FieldEncoding.plain(StringType.get());
    }
  }

  /**
   * The encoding for a logical type that NiFi knows. The Record Reader has either decoded the value
   * already, or left it as the text or number that the content had.
   */
  private FieldEncoding afterReader(Schema schema, FieldEncoding named) {
    if (named.type().equals(TimestampType.withoutZone())) {
      // NiFi reads every numeric timestamp as an instant, even if the schema says that it has no
      // zone.
      return FieldEncoding.of(
          named.type(),
          raw ->
              countsInUtc && raw instanceof Timestamp
                  ? LocalDateTime.ofInstant(((Timestamp) raw).toInstant(), ZoneOffset.UTC)
                  : requireNonNull(named.decode(raw)));
    }
    // A Kafka Connect name fixes the unit of a number, whether the content is JSON or Avro.
    boolean connect = FieldEncoding.named(schema.getProp(CONNECT_NAME)) != null;
    return connect ? named : FieldEncoding.plain(named.type());
  }

  private FieldEncoding record(Schema schema, int depth) {
    FieldEncoding known = records.get(schema);
    if (known != null) {
      return known;
    }
    if (!open.add(schema)) {
      // Iceberg has no recursive type; such a value is kept as JSON text.
      return FieldEncoding.plain(StringType.get());
    }
    Map<String, FieldEncoding> fields = new LinkedHashMap<>();
    Set<String> required = new HashSet<>();
    for (Schema.Field field : schema.getFields()) {
      fields.put(field.name(), describe(field.schema(), depth + 1));
      if (!field.schema().isNullable()) {
        required.add(field.name());
      }
    }
    open.remove(schema);
    FieldEncoding encoding = FieldEncoding.struct(fields, required);
    records.put(schema, encoding);
    return encoding;
  }

  private FieldEncoding array(Schema schema, int depth) {
    FieldEncoding element = describe(schema.getElementType(), depth + 1);
    FieldEncoding list = FieldEncoding.list(element);
    if (!"map".equals(schema.getProp("logicalType")) || !element.type().isStructType()) {
      return list;
    }
    List<NestedField> pair = element.type().asStructType().fields();
    return pair.size() != 2
        ? list
        : list.as(MapType.ofOptional(0, 1, pair.get(0).type(), pair.get(1).type()));
  }

  private FieldEncoding union(List<Schema> branches, int depth) {
    if (branches.size() == 1) {
      return describe(branches.get(0), depth);
    }
    Set<Type> types = new HashSet<>();
    branches.forEach(branch -> types.add(describe(branch, depth).type()));
    if (types.equals(ImmutableSet.of(IntegerType.get(), LongType.get()))) {
      return FieldEncoding.plain(LongType.get());
    }
    Set<Type> doubles = ImmutableSet.of(IntegerType.get(), FloatType.get(), DoubleType.get());
    return FieldEncoding.plain(
        !types.isEmpty() && doubles.containsAll(types) ? DoubleType.get() : StringType.get());
  }
}
