package io.icefloe.nifi.scan.metadata;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.collect.Iterables;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** The rows of the properties table. Iceberg has no such table, so its columns are Trino's. */
public final class PropertyListing {
  static final Schema PROPERTIES =
      new Schema(
          required(1, "key", Types.StringType.get()), optional(2, "value", Types.StringType.get()));

  /** Some writers keep a storage's keys among a table's properties. */
  private static final Pattern SECRET =
      Pattern.compile("(?i)secret|password|token|credential|(access|account|private|api|sse).?key");

  private PropertyListing() {}

  /** The table's properties in the order of their keys, with secrets hidden. */
  public static Map<String, String> shown(Table table) {
    Map<String, String> properties = new TreeMap<>(table.properties());
    properties.replaceAll((key, value) -> SECRET.matcher(key).find() ? "(redacted)" : value);
    return properties;
  }

  static Iterable<Record> properties(Table table) {
    return Iterables.transform(
        shown(table).entrySet(),
        property ->
            GenericRecord.create(PROPERTIES)
                .copy("key", property.getKey(), "value", property.getValue()));
  }
}
