package io.icefloe.nifi.convert.in.change;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Reads the events of NiFi's CaptureChangeMySQL, in which a row is a list of columns. */
final class MySqlDecoder implements ChangeDecoder {
  private static final Pattern COMMENT = Pattern.compile("/\\*.*?\\*/", Pattern.DOTALL);
  private static final Pattern REMOVES_ROWS =
      Pattern.compile(
          "^\\s*(?:truncate|drop\\s+(?:table|database|schema))\\b|\\b(?:truncate|drop)\\s+partition\\b",
          Pattern.CASE_INSENSITIVE);

  private final StructType table;
  private final MySqlValues values;

  /**
   * The columns known to have MySQL's YEAR type. Only a non-null value reveals that type, so it is
   * remembered for later events in which the column is null.
   */
  private final Set<String> years = new HashSet<>();

  MySqlDecoder(StructType table, MySqlValues values) {
    this.table = table;
    this.values = values;
  }

  @Override
  public boolean decode(RawRecord event, RawChangeSink changes) {
    Object type = event.get("type");
    switch (String.valueOf(type).toLowerCase(Locale.ROOT)) {
      case "insert":
        changes.put(row(event, "value", changes), null, null);
        return true;
      case "update":
        changes.put(row(event, "value", changes), row(event, "last_value", changes), null);
        return true;
      case "delete":
        changes.delete(row(event, "value", changes), null);
        return true;
      case "begin":
      case "commit":
        return false;
      case "ddl":
        String query = COMMENT.matcher(String.valueOf(event.get("query"))).replaceAll(" ");
        if (REMOVES_ROWS.matcher(query).find()) {
          throw RawValues.reject(
              query,
              "removed rows at the source; do the same here, then drop this event from the"
                  + " flow");
        }
        return false;
      default:
        throw RawValues.reject(type, "is not an event type of CaptureChangeMySQL").within("type");
    }
  }

  private RawRecord row(RawRecord event, String valueField, RawChangeSink changes) {
    List<?> columns = RawValues.list(event.get("columns"));
    if (columns == null) {
      throw new BadRecord(null, "the event has no list of columns");
    }
    List<NestedField> declared = new ArrayList<>();
    Map<String, Object> row = new LinkedHashMap<>();
    for (Object element : columns) {
      Map<?, ?> column = RawValues.map(element);
      Object field = column == null ? null : column.get("name");
      if (column == null || field == null) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            "the events do not name their columns. Give CaptureChangeMySQL a Distributed Map Cache"
                + " Client, so that it looks them up.");
      }
      String name = field.toString();
      Object code = column.get("column_type");
      Object value = column.get(valueField);
      if (MySqlValues.isYear(code, value)) {
        years.add(name);
      }
      Type type = years.contains(name) ? IntegerType.get() : MySqlValues.type(code);
      if (type != null) {
        declared.add(NestedField.optional(declared.size(), name, type));
      }
      NestedField target = RawSchema.column(table, name);
      row.put(name, values.decode(value, code, target == null ? null : target.type()));
    }
    changes.declare(StructType.of(declared));
    return requireNonNull(RawRecord.of(row));
  }
}
