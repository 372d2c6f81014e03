package io.icefloe.nifi.convert.out;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The Avro schema of an output. */
final class AvroSchemas {
  private static final CharMatcher LEGAL_IN_NAME =
      CharMatcher.forPredicate(c -> c == '_' || Character.isLetterOrDigit(c));

  private final boolean exact;
  private int records;

  private AvroSchemas(boolean exact) {
    this.exact = exact;
  }

  /**
   * The schema of the built-in output, which keeps every digit of a time, timestamps without a
   * zone, and the bytes of a variant.
   */
  static Schema exact(StructType row) {
    return new AvroSchemas(true).record(row);
  }

  /** The schema for Record Writers, which support only instants, and only to the millisecond. */
  static Schema inMillis(StructType row) {
    return new AvroSchemas(false).record(row);
  }

  /** The keys of an Avro or NiFi map are strings; any other map becomes a list of entries. */
  static boolean hasStringKeys(MapType map) {
    return TypeKind.of(map.keyType()) == TypeKind.STRING;
  }

  /** A distinct legal name for each field; a legal name stays as it is. */
  static List<String> names(StructType struct) {
    Set<String> taken = new HashSet<>();
    struct.fields().forEach(field -> taken.add(field.name()));
    List<String> names = new ArrayList<>();
    for (NestedField field : struct.fields()) {
      String legal = LEGAL_IN_NAME.negate().replaceFrom(field.name(), '_');
      legal = legal.isEmpty() || Character.isDigit(legal.charAt(0)) ? "_" + legal : legal;
      String name = legal;
      for (int n = 2; !name.equals(field.name()) && !taken.add(name); n++) {
        name = legal + "_" + n;
      }
      names.add(name);
    }
    return names;
  }

  private Schema record(StructType struct) {
    String recordName = records++ == 0 ? "row" : "struct" + (records - 1);
    List<String> names = names(struct);
    List<Schema.Field> fields = new ArrayList<>();
    for (NestedField field : struct.fields()) {
      String name = names.get(fields.size());
      Object fallback = field.isOptional() ? JsonProperties.NULL_VALUE : null;
      Schema.Field avro = new Schema.Field(name, member(field), field.doc(), fallback);
      if (!name.equals(field.name())) {
        avro.addProp("iceberg-field-name", field.name());
      }
      fields.add(avro);
    }
    return Schema.createRecord(recordName, null, "iceberg", false, fields);
  }

  private Schema member(NestedField field) {
    Schema schema = of(field.type());
    return field.isOptional()
        ? Schema.createUnion(ImmutableList.of(Schema.create(Schema.Type.NULL), schema))
        : schema;
  }

  private Schema of(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return Schema.create(Schema.Type.BOOLEAN);
      case INTEGER:
        return Schema.create(Schema.Type.INT);
      case LONG:
        return Schema.create(Schema.Type.LONG);
      case FLOAT:
        return Schema.create(Schema.Type.FLOAT);
      case DOUBLE:
        return Schema.create(Schema.Type.DOUBLE);
      case DATE:
        return logical(Schema.Type.INT, LogicalTypes.date());
      case TIME:
        return exact
            ? logical(Schema.Type.LONG, LogicalTypes.timeMicros())
            : logical(Schema.Type.INT, LogicalTypes.timeMillis());
      case TIMESTAMP:
        return timestamp(TimestampCodec.of(type));
      case VARIANT:
        return exact ? variant() : Schema.create(Schema.Type.STRING);
      case STRING:
      case UNKNOWN:
        return Schema.create(Schema.Type.STRING);
      case UUID:
        return logical(Schema.Type.STRING, LogicalTypes.uuid());
      case DECIMAL:
        Types.DecimalType decimal = (Types.DecimalType) type;
        return logical(
            Schema.Type.BYTES, LogicalTypes.decimal(decimal.precision(), decimal.scale()));
      case STRUCT:
        return record(type.asStructType());
      case LIST:
        return Schema.createArray(member(type.asListType().fields().get(0)));
      case MAP:
        return map(type.asMapType());
      default:
        // Fixed too: NiFi's Avro writer fails on Avro's own fixed type.
        return Schema.create(Schema.Type.BYTES);
    }
  }

  private Schema timestamp(TimestampCodec type) {
    if (!exact) {
      return logical(Schema.Type.LONG, LogicalTypes.timestampMillis());
    }
    if (!type.hasNanos()) {
      return logical(
          Schema.Type.LONG,
          type.isZoned() ? LogicalTypes.timestampMicros() : LogicalTypes.localTimestampMicros());
    }
    // Avro has classes for these two types only from 1.12.
    Schema nanos = Schema.create(Schema.Type.LONG);
    nanos.addProp(
        LogicalType.LOGICAL_TYPE_PROP,
        type.isZoned() ? "timestamp-nanos" : "local-timestamp-nanos");
    return nanos;
  }

  /** The record in which Iceberg's own Avro files hold a variant. */
  private Schema variant() {
    Schema variant =
        record(
            StructType.of(
                NestedField.required(0, EncodedVariant.METADATA, Types.BinaryType.get()),
                NestedField.required(1, EncodedVariant.VALUE, Types.BinaryType.get())));
    variant.addProp(LogicalType.LOGICAL_TYPE_PROP, "variant");
    return variant;
  }

  private Schema map(MapType map) {
    if (hasStringKeys(map)) {
      return Schema.createMap(member(map.fields().get(1)));
    }
    Schema entries = Schema.createArray(record(StructType.of(map.fields())));
    entries.addProp(LogicalType.LOGICAL_TYPE_PROP, "map");
    return entries;
  }

  private static Schema logical(Schema.Type stored, LogicalType logical) {
    return logical.addToSchema(Schema.create(stored));
  }
}
