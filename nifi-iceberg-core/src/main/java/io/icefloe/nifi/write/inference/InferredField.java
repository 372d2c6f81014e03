package io.icefloe.nifi.write.inference;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.PrimitiveType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;

/**
 * Infers the type of one field, at any depth. The source's schema decides if there is one, and
 * otherwise the values that are observed do.
 */
final class InferredField {
  private static final int MAX_FIELDS = 10_000;

  private final @Nullable Type column;
  private final TimeConverters times;
  private final boolean text;
  private final boolean xml;
  private final int depth;
  private final ValueStats stats = new ValueStats();
  private final Map<String, InferredField> fields = new LinkedHashMap<>();
  private final Map<String, InferredField> bySpelling = new HashMap<>();
  private final Map<String, InferredField> ignoringCase =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable InferredField item;
  private @Nullable Type declared;
  private boolean sawStruct;
  private boolean sawList;
  private boolean sawPrimitive;
  private boolean repeats;
  private @Nullable String clash;

  /**
   * Starts with nothing known.
   *
   * @param column the type that the table has for the field, if any
   * @param text whether values are CSV or XML text, in which to recognize numbers and booleans
   * @param xml whether a list is an element that repeats, and may also occur just once
   */
  InferredField(@Nullable Type column, TimeConverters times, boolean text, boolean xml, int depth) {
    RawValues.checkDepth(depth);
    this.column = column;
    this.times = times;
    this.text = text;
    this.xml = xml;
    this.depth = depth;
  }

  /** The fields of a struct by name, in order of appearance. */
  Map<String, InferredField> fields() {
    return fields;
  }

  /** The elements of a list, or the values of a map. */
  @Nullable
  InferredField item() {
    return item;
  }

  /** Whether a schema or a value has shown its type. */
  boolean isKnown() {
    return declared != null || sawStruct || sawList || sawPrimitive;
  }

  void declare(Type type) {
    declared = type;
    if (type.isStructType()) {
      for (NestedField field : type.asStructType().fields()) {
        field(field.name(), null, true).declare(field.type());
      }
    } else if (type.isListType()) {
      ensureItem().declare(type.asListType().elementType());
    } else if (type.isMapType()) {
      ensureItem().declare(type.asMapType().valueType());
    }
  }

  /** Registers a schema's fields, so that even those that never have a value are known. */
  void expect(RawSchema rawSchema) {
    rawSchema.names().forEach(name -> field(name, rawSchema.pattern(name), false));
  }

  void observe(@Nullable Object value) {
    if (value == null || (declared != null && !declared.isNestedType())) {
      return;
    }
    if (column != null && !column.isNestedType()) {
      sawPrimitive = true;
      if (SchemaEvolution.canWiden(column)) {
        stats.measure(value);
      }
      return;
    }
    Type known = column == null ? declared : column;
    List<?> repeated = xml && known == null ? RawValues.list(value) : null;
    if (repeated != null) {
      repeats = true;
      repeated.forEach(this::observe);
      return;
    }
    Object whole =
        xml && known != null && known.isListType()
            ? RawValues.loneElementAsList(value, known.asListType())
            : value;
    observeParsed(
        column != null && whole instanceof String ? JsonValues.read((String) whole) : whole);
  }

  private void observeParsed(@Nullable Object parsed) {
    Map<?, ?> map = RawValues.map(parsed);
    List<?> list = RawValues.bytes(parsed) == null ? RawValues.list(parsed) : null;
    if (map != null && isMap()) {
      map.values().forEach(ensureItem()::observe);
    } else if (map != null) {
      sawStruct = true;
      map.forEach((name, child) -> field(String.valueOf(name), null, false).observe(child));
      if (bySpelling.size() > fields.size()) {
        noteClashes(map);
      }
    } else if (list != null && !isMap()) {
      sawList = true;
      list.forEach(ensureItem()::observe);
    } else if (parsed != null) {
      sawPrimitive = true;
      stats.add(parsed, text, times);
    }
  }

  /** The type for a new column. Where values disagree it is a string, which holds them as JSON. */
  Type type() {
    if (clash != null) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          String.format(
              "a record has both the fields %s, whose names differ only in case or spaces. Hive"
                  + " cannot tell such columns apart, so rename one.",
              clash));
    }
    return repeats ? ListType.ofOptional(0, typeOfEach()) : typeOfEach();
  }

  private Type typeOfEach() {
    if (declared != null && !declared.isNestedType()) {
      return declared;
    }
    if (declared != null && declared.isMapType()) {
      return MapType.ofOptional(0, 1, declared.asMapType().keyType(), ensureItem().type());
    }
    boolean struct = declared == null ? sawStruct && !sawList : declared.isStructType();
    boolean list = declared == null ? sawList && !sawStruct : declared.isListType();
    if (declared == null && sawPrimitive) {
      return sawStruct || sawList ? StringType.get() : stats.type();
    }
    if (struct && !fields.isEmpty()) {
      return StructType.of(columns(fields));
    }
    return list ? ListType.ofOptional(0, ensureItem().type()) : StringType.get();
  }

  /** The type that the values need, to be compared with that of their column. */
  Type needed(PrimitiveType existing) {
    return declared == null ? stats.needed(existing) : declared;
  }

  static List<NestedField> columns(Map<String, InferredField> fields) {
    List<NestedField> columns = new ArrayList<>();
    fields.forEach(
        (name, inferred) ->
            columns.add(NestedField.optional(columns.size(), named(name), inferred.type())));
    return columns;
  }

  static String named(String name) {
    if (name.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS, "a field has no name, so it cannot become a column. Name it.");
    }
    return name;
  }

  /**
   * Detects a record with values for two fields whose names differ only in case or spaces. Such
   * fields share one column, which cannot hold both values.
   */
  private void noteClashes(Map<?, ?> record) {
    Map<InferredField, Object> spellings = new HashMap<>();
    record.forEach(
        (name, value) -> {
          InferredField field = field(String.valueOf(name), null, false);
          Object other = value == null ? null : spellings.put(field, name);
          if (other != null) {
            field.clash = RawValues.show(other) + " and " + RawValues.show(name);
          }
        });
  }

  private boolean isMap() {
    return (declared != null && declared.isMapType()) || (column != null && column.isMapType());
  }

  /**
   * Finds or adds a child field. Names that differ only in case are the same field, unless {@code
   * distinct} is set.
   */
  private InferredField field(String spelling, @Nullable String pattern, boolean distinct) {
    InferredField known = bySpelling.get(spelling);
    if (known != null) {
      return known;
    }
    String name = RawSchema.clean(spelling);
    InferredField field = (distinct ? fields : ignoringCase).get(name);
    if (field == null) {
      if (fields.size() == MAX_FIELDS) {
        throw Fault.permanent(
            ErrorCode.TOO_LARGE,
            "the records have more than 10,000 field names in one place. Give that field a map"
                + " column in the table.");
      }
      NestedField existing =
          column != null && column.isStructType()
              ? RawSchema.column(column.asStructType(), spelling)
              : null;
      Type type = existing == null ? null : existing.type();
      field = new InferredField(type, times.orPattern(pattern), text, xml, depth + 1);
      fields.put(name, field);
      ignoringCase.putIfAbsent(name, field);
    }
    bySpelling.put(spelling, field);
    return field;
  }

  private InferredField ensureItem() {
    if (item == null) {
      Type type =
          column == null || !column.isNestedType() || column.isStructType()
              ? null
              : Iterables.getLast(column.asNestedType().fields()).type();
      item = new InferredField(type, times, text, xml, depth + 1);
    }
    return item;
  }
}
