package io.icefloe.nifi.sql.statement;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.icefloe.nifi.filter.syntax.ParsedFilter;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.table.IcebergLibrary;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Parses Spark's names of types, and Iceberg's own names for the types that Spark lacks. */
final class SparkTypes {
  private static final int MAX_PRECISION = 38;
  private static final Map<String, String> ICEBERG_NAMES =
      ImmutableMap.<String, String>builder()
          .putAll(meaning("int", "TINYINT BYTE SMALLINT SHORT INT INTEGER"))
          .putAll(meaning("long", "BIGINT LONG"))
          .putAll(meaning("float", "FLOAT REAL"))
          .putAll(meaning("string", "STRING VARCHAR CHAR CHARACTER"))
          .putAll(meaning("timestamptz", "TIMESTAMP TIMESTAMP_LTZ TIMESTAMPTZ"))
          .putAll(meaning("timestamp", "TIMESTAMP_NTZ"))
          .putAll(
              Maps.toMap(
                  Splitter.on(' ').split("BOOLEAN DOUBLE DATE TIME BINARY UUID"),
                  Ascii::toLowerCase))
          .build();
  private static final Set<String> OF_FORMAT_3 =
      ImmutableSet.of("VARIANT", "TIMESTAMP_NS", "TIMESTAMPTZ_NS");

  private final Clauses clauses;
  private final ScriptCursor in;
  private int lastId;

  SparkTypes(Clauses clauses) {
    this.clauses = clauses;
    this.in = clauses.in;
  }

  private static Map<String, String> meaning(String icebergName, String sparkNames) {
    return Maps.toMap(Splitter.on(' ').split(sparkNames), name -> icebergName);
  }

  /** Reads what follows a column's name: its type, NOT NULL and COMMENT. */
  NestedField column(String name) {
    return field(name, 0);
  }

  Type type() {
    return type(0);
  }

  private NestedField field(String name, int depth) {
    Type type = type(depth);
    boolean required = in.accept("NOT NULL");
    String comment = in.accept("COMMENT") ? in.text() : null;
    required |= in.accept("NOT NULL");
    clauses.refuse("Leave it out", "DEFAULT", "GENERATED", "PRIMARY KEY");
    return required
        ? NestedField.required(++lastId, name, type, comment)
        : NestedField.optional(++lastId, name, type, comment);
  }

  private Type type(int depth) {
    if (depth > ParsedFilter.MAX_DEPTH) {
      throw in.error("a type is nested at most " + ParsedFilter.MAX_DEPTH + " levels deep");
    }
    Type nested;
    if (in.accept("ARRAY <")) {
      nested = Types.ListType.ofOptional(++lastId, type(depth + 1));
    } else if (in.accept("MAP <")) {
      Type key = type(depth + 1);
      in.expect(",");
      int keyId = ++lastId;
      nested = Types.MapType.ofOptional(keyId, ++lastId, key, type(depth + 1));
    } else if (in.accept("STRUCT <")) {
      int start = in.offset();
      nested = struct(in.list(() -> structField(depth + 1)), start);
    } else {
      return primitive();
    }
    in.expect(">");
    return nested;
  }

  private NestedField structField(int depth) {
    String name = in.name();
    in.accept(":");
    return field(name, depth);
  }

  /** Refuses names that differ only in case, which most engines cannot tell apart. */
  Types.StructType struct(List<NestedField> fields, int offset) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (NestedField field : fields) {
      if (!names.add(field.name()) && !in.isUnknown(field.name())) {
        throw in.error(offset, "the name " + field.name() + " is given twice");
      }
    }
    return Types.StructType.of(fields);
  }

  private Type primitive() {
    int start = in.offset();
    String word = in.word();
    if (in.acceptAny("DECIMAL", "DEC", "NUMERIC")) {
      return decimal();
    }
    if (in.accept("FIXED (")) {
      return Types.FixedType.ofLength(length());
    }
    if (OF_FORMAT_3.contains(word)) {
      if (!IcebergLibrary.INSTANCE.hasFormat3()) {
        throw in.unsupported(
            start, "the type " + word, "Use another, or " + IcebergLibrary.USE_LATEST_NAR);
      }
      in.expect(word);
      return word.equals("VARIANT")
          ? IcebergLibrary.INSTANCE.format3().variantType()
          : Types.fromPrimitiveString(Ascii.toLowerCase(word));
    }
    String name = ICEBERG_NAMES.get(word);
    if (name == null) {
      throw in.error(
          "expected a type, such as STRING, INT, BIGINT, DOUBLE, DECIMAL(10, 2), BOOLEAN, DATE or TIMESTAMP");
    }
    in.expect(word);
    if (name.equals("string") && in.accept("(")) {
      // Iceberg's strings have no length.
      length();
    }
    return Types.fromPrimitiveString(name);
  }

  private int length() {
    int length = (int) in.number(1, Integer.MAX_VALUE);
    in.expect(")");
    return length;
  }

  private Type decimal() {
    if (!in.accept("(")) {
      return Types.DecimalType.of(10, 0);
    }
    int precision = (int) in.number(1, MAX_PRECISION);
    int scale = in.accept(",") ? (int) in.number(0, precision) : 0;
    in.expect(")");
    return Types.DecimalType.of(precision, scale);
  }
}
