package io.icefloe.nifi.convert.in.value;

import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;

/** Chooses the converter for a type, and builds those of lists and maps. */
final class Converters {
  private Converters() {}

  /** {@code path} names the column in faults. */
  static Converter of(Type type, String path, ConversionRules rules, TimeConverters times) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return ScalarConverters::toBoolean;
      case INTEGER:
        return NumberConverters::toInt;
      case LONG:
        return NumberConverters::toLong;
      case FLOAT:
        return rules.roundsFloats ? NumberConverters::toFloat : NumberConverters::toUnroundedFloat;
      case DOUBLE:
        return NumberConverters::toDouble;
      case DECIMAL:
        return value -> NumberConverters.toDecimal(value, (DecimalType) type);
      case DATE:
        return times::toDate;
      case TIME:
        return times::toTime;
      case TIMESTAMP:
        TimestampCodec column = TimestampCodec.of(type);
        return value -> times.toTimestamp(value, column);
      case STRING:
        return value -> ScalarConverters.toText(value, times);
      case UUID:
        return ScalarConverters::toUuid;
      case FIXED:
        return value -> ScalarConverters.toFixed(value, ((FixedType) type).length());
      case BINARY:
        return ScalarConverters::toBinary;
      case GEOSPATIAL:
        return ScalarConverters::toWkb;
      case VARIANT:
        return new VariantConverter(rules);
      case UNKNOWN:
        return ScalarConverters::toUnknown;
      case STRUCT:
        return orJson(StructConverter.nested(type.asStructType(), path, rules));
      case LIST:
        Converter list = orJson(list(type.asListType(), path, rules.partial(false), times));
        // XML does not mark an element that occurs once as a list.
        return rules.syntax == ContentSyntax.XML
            ? value -> list.convert(RawValues.loneElementAsList(value, type.asListType()))
            : list;
      case MAP:
        return orJson(map(type.asMapType(), path, rules.partial(false), times));
      default:
        throw new IllegalArgumentException("Unknown type " + type);
    }
  }

  private static Converter orJson(Converter nested) {
    return value -> {
      Object parsed = value instanceof String ? JsonValues.read((String) value) : value;
      return parsed == null ? null : nested.convert(parsed);
    };
  }

  private static Converter list(
      ListType type, String path, ConversionRules rules, TimeConverters times) {
    Converter element = of(type.elementType(), path, rules, times);
    return value -> {
      List<?> elements = RawValues.list(value);
      if (elements == null) {
        throw RawValues.reject(value, "is not a list");
      }
      List<Object> list = new ArrayList<>(elements.size());
      for (Object raw : elements) {
        try {
          list.add(member(element, raw, type.isElementRequired()));
        } catch (BadRecord bad) {
          throw bad.within("[" + list.size() + "]");
        }
      }
      return list;
    };
  }

  private static Converter map(
      MapType type, String path, ConversionRules rules, TimeConverters times) {
    Converter keys = of(type.keyType(), path, rules, times);
    Converter values = of(type.valueType(), path, rules, times);
    return value -> {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : entries(value)) {
        try {
          Object key = member(keys, entry.getKey(), true);
          if (map.containsKey(key)) {
            throw new BadRecord(null, "the map has this key twice");
          }
          map.put(key, member(values, entry.getValue(), type.isValueRequired()));
        } catch (BadRecord bad) {
          throw bad.within("[" + RawValues.show(entry.getKey()) + "]");
        }
      }
      return map;
    };
  }

  private static Collection<? extends Map.Entry<?, ?>> entries(Object value) {
    Map<?, ?> map = RawValues.map(value);
    if (map != null) {
      return map.entrySet();
    }
    List<?> pairs = RawValues.list(value);
    if (pairs == null) {
      throw RawValues.reject(value, "is not a map");
    }
    // Avro and Kafka Connect write a map whose keys are not text as a list of pairs.
    return pairs.stream().map(Converters::entry).collect(toList());
  }

  private static Map.Entry<?, ?> entry(@Nullable Object pair) {
    RawRecord named = RawRecord.of(pair);
    if (named != null && named.size() == 2 && named.has("key") && named.has("value")) {
      return new SimpleImmutableEntry<>(named.get("key"), named.get("value"));
    }
    List<?> ordered = RawValues.list(pair);
    if (ordered != null && ordered.size() == 2) {
      return new SimpleImmutableEntry<>(ordered.get(0), ordered.get(1));
    }
    throw RawValues.reject(pair, "is not the key and value of a map entry");
  }

  private static @Nullable Object member(
      Converter converter, @Nullable Object raw, boolean required) {
    Object value = raw == null ? null : converter.convert(raw);
    if (value == null && required) {
      throw new BadRecord(null, "null is not allowed here");
    }
    return value;
  }
}
