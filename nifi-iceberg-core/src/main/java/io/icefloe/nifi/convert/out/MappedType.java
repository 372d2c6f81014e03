package io.icefloe.nifi.convert.out;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The type that a {@link TypeMapping} gives a column, with the conversion of the column's values.
 */
final class MappedType {
  /** The types that Record Writers neither round nor spell in a way of their own. */
  private static final ImmutableSet<TypeKind> KEPT_BY_WRITERS =
      Sets.immutableEnumSet(
          TypeKind.BOOLEAN,
          TypeKind.INTEGER,
          TypeKind.LONG,
          TypeKind.FLOAT,
          TypeKind.DOUBLE,
          TypeKind.STRING,
          TypeKind.UUID,
          TypeKind.UNKNOWN);

  private final Type type;
  private final @Nullable UnaryOperator<Object> conversion;

  private MappedType(Type type, @Nullable UnaryOperator<Object> conversion) {
    this.type = type;
    this.conversion = conversion;
  }

  static MappedType of(Type source, TypeMapping mapping) {
    if (mapping == TypeMapping.FLAT) {
      return flat(source);
    }
    if (mapping == TypeMapping.TEXT) {
      return KEPT_BY_WRITERS.contains(TypeKind.of(source))
          ? new MappedType(source, null)
          : text(source);
    }
    return mapping == TypeMapping.TEXT_TIMES ? textTimes(source) : new MappedType(source, null);
  }

  Type type() {
    return type;
  }

  @Nullable
  Object convert(@Nullable Object value) {
    return value == null || conversion == null ? value : conversion.apply(value);
  }

  private static MappedType flat(Type source) {
    switch (TypeKind.of(source)) {
      case INTEGER:
        return new MappedType(Types.LongType.get(), value -> ((Integer) value).longValue());
      case FLOAT:
        // Through text, so that 0.1 stays 0.1 rather than 0.10000000149011612.
        return new MappedType(Types.DoubleType.get(), value -> Double.valueOf(value.toString()));
      case DECIMAL:
        return new MappedType(Types.DoubleType.get(), value -> ((BigDecimal) value).doubleValue());
      case BINARY:
      case FIXED:
      case GEOSPATIAL:
      case VARIANT:
      case STRUCT:
      case LIST:
      case MAP:
        return text(source);
      default:
        return new MappedType(source, null);
    }
  }

  private static MappedType textTimes(Type source) {
    switch (TypeKind.of(source)) {
      case DATE:
      case TIME:
      case TIMESTAMP:
        return text(source);
      case STRUCT:
        return textTimes(source.asStructType());
      case LIST:
        return textTimes(source.asListType());
      case MAP:
        return textTimes(source.asMapType());
      default:
        return new MappedType(source, null);
    }
  }

  private static MappedType textTimes(StructType source) {
    List<MappedType> members = new ArrayList<>();
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : source.fields()) {
      MappedType member = textTimes(field.type());
      members.add(member);
      fields.add(
          NestedField.of(
              field.fieldId(), field.isOptional(), field.name(), member.type, field.doc()));
    }
    GenericRecord template = GenericRecord.create(StructType.of(fields));
    return nested(
        source,
        template.struct(),
        value -> {
          Record mapped = template.copy();
          for (int i = 0; i < members.size(); i++) {
            mapped.set(i, members.get(i).convert(((Record) value).get(i)));
          }
          return mapped;
        });
  }

  private static MappedType textTimes(ListType source) {
    MappedType element = textTimes(source.elementType());
    return nested(
        source,
        listOf(source, element.type),
        list -> ((List<?>) list).stream().map(element::convert).collect(toList()));
  }

  private static MappedType textTimes(MapType source) {
    MappedType key = textTimes(source.keyType());
    MappedType value = textTimes(source.valueType());
    return nested(
        source,
        mapOf(source, key.type, value.type),
        map -> {
          Map<Object, Object> mapped = new LinkedHashMap<>();
          ((Map<?, ?>) map).forEach((k, v) -> mapped.put(key.convert(k), value.convert(v)));
          return mapped;
        });
  }

  static ListType listOf(ListType like, Type element) {
    return like.isElementOptional()
        ? ListType.ofOptional(like.elementId(), element)
        : ListType.ofRequired(like.elementId(), element);
  }

  static MapType mapOf(MapType like, Type key, Type value) {
    return like.isValueOptional()
        ? MapType.ofOptional(like.keyId(), like.valueId(), key, value)
        : MapType.ofRequired(like.keyId(), like.valueId(), key, value);
  }

  private static MappedType nested(Type source, Type mapped, UnaryOperator<Object> conversion) {
    return new MappedType(mapped, source.equals(mapped) ? null : conversion);
  }

  private static MappedType text(Type source) {
    return new MappedType(Types.StringType.get(), value -> ValueText.of(source, value));
  }
}
