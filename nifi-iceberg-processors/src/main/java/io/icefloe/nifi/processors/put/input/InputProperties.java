package io.icefloe.nifi.processors.put.input;

import static io.icefloe.nifi.processors.support.Descriptors.choice;
import static io.icefloe.nifi.processors.support.Descriptors.expression;
import static io.icefloe.nifi.processors.support.Descriptors.flag;
import static io.icefloe.nifi.processors.support.Descriptors.invalid;
import static io.icefloe.nifi.processors.support.Descriptors.property;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.UpdateColumns;
import io.icefloe.nifi.convert.in.change.ChangeFormat;
import io.icefloe.nifi.convert.in.value.ConversionRules.UnmatchedColumn;
import io.icefloe.nifi.convert.in.value.ConversionRules.UnmatchedField;
import io.icefloe.nifi.convert.in.value.TimeFormat;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.write.inference.TableCreator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** PutIceberg's properties for reading records, and for creating and evolving tables. */
public final class InputProperties {
  public static final String TABLE_PROPERTY = "table-property.";

  public static final PropertyDescriptor READER =
      property("record-reader", "Record Reader")
          .description(
              "Reads content that Content Format does not cover, such as XML, or Avro from a schema registry. When set, it takes the place of Content Format, which is several times faster and keeps every digit.")
          .identifiesControllerService(RecordReaderFactory.class)
          .build();

  public static final PropertyDescriptor KEY_COLUMNS =
      expression("key-columns", "Key Columns")
          .description(
              "The comma-separated columns that identify a row. Unset: the table's identifier"
                  + " fields. The last record for a key wins.")
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name(), WriteMode.DELETE.name())
          .build();

  public static final PropertyDescriptor UPDATE_COLUMNS =
      choice("update-columns", "Update Columns", UpdateColumns.ALL)
          .description(
              "Which columns of a stored row a record replaces. Choose Present for records that have only the key and what changed, and for Debezium's events that leave large values out.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor SEQUENCE_COLUMN =
      expression("sequence-column", "Sequence Column")
          .description(
              "A column such as a version or an update time. For each key the highest value wins,"
                  + " against stored rows too, whatever the order of arrival.")
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor CHANGE_FORMAT =
      choice("change-format", "Change Format", ChangeFormat.NONE)
          .description("How the records say whether they insert, update or delete.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor OPERATION_FIELD =
      property("operation-field", "Operation Field")
          .description(
              "The field that holds INSERT, UPDATE, UPDATE_BEFORE, UPDATE_AFTER or DELETE; +I, -U,"
                  + " +U or -D; or c, r, u or d; in any case.")
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .defaultValue("_change_type")
          .required(true)
          .dependsOn(CHANGE_FORMAT, ChangeFormat.FIELD.name())
          .build();

  public static final PropertyDescriptor CREATE_TABLE =
      flag("create-table", "Create Table")
          .description(
              "Whether to create a missing table, and its namespace, from the first FlowFile's"
                  + " records. That FlowFile is tried out first, and if it fails the trial no table is made.")
          .dependsOn(
              WriteMode.PROPERTY,
              WriteMode.APPEND.name(),
              WriteMode.OVERWRITE.name(),
              WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor PARTITION_BY =
      expression("partition-by", "Partition By")
          .description(
              "The partitioning of a new table, such as: region, day(ts), bucket(16, id). The other"
                  + " transforms are year, month, hour and truncate. An existing table keeps its own.")
          .addValidator(
              PropertyValues.validator(text -> new TableCreator(text, null, ImmutableMap.of())))
          .dependsOn(CREATE_TABLE, "true")
          .build();

  public static final PropertyDescriptor SORT_BY =
      expression("sort-by", "Sort By")
          .description(
              "The sort order of a new table, such as: ts DESC, id. An existing table keeps its own.")
          .addValidator(
              PropertyValues.validator(text -> new TableCreator(null, text, ImmutableMap.of())))
          .dependsOn(CREATE_TABLE, "true")
          .build();

  public static final PropertyDescriptor UNMATCHED_FIELD =
      choice("unmatched-field-behavior", "Unmatched Field Behavior", UnmatchedField.FAIL)
          .description("What happens when the records have a field that the table lacks.")
          .dependsOn(
              WriteMode.PROPERTY,
              WriteMode.APPEND.name(),
              WriteMode.OVERWRITE.name(),
              WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor UNMATCHED_COLUMN =
      property("unmatched-column-behavior", "Unmatched Column Behavior")
          .description(
              "What happens when the table has an optional column that the records lack. With no"
                  + " choice made, it gets null, except that an upsert fails to protect the values"
                  + " already stored. Choose Write null for JSON that leaves out its nulls. To keep the stored"
                  + " values instead, set Update Columns to Present.")
          .allowableValues(UnmatchedColumn.class)
          .dependsOn(
              WriteMode.PROPERTY,
              WriteMode.APPEND.name(),
              WriteMode.OVERWRITE.name(),
              WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor MAX_INVALID_RECORDS =
      property("max-invalid-records", "Max Invalid Records")
          .description(
              "How many records of a FlowFile, or of a group of fragments, may be bad. With more,"
                  + " nothing of it is written. Above 0, the processor gains the relationship invalid,"
                  + " where the bad records go.")
          .addValidator(PropertyValues.validator(InvalidLimit::parseCount))
          .defaultValue("0")
          .required(true)
          .build();

  public static final PropertyDescriptor MAX_INVALID_PERCENT =
      property("max-invalid-percent", "Max Invalid Percent")
          .description(
              "The share of records that may be bad, from 0 to 100. When set, it takes the place of"
                  + " Max Invalid Records.")
          .addValidator(PropertyValues.validator(InvalidLimit::parsePercent))
          .build();

  public static final PropertyDescriptor INVALID_WRITER =
      property("invalid-record-writer", "Invalid Record Writer")
          .description(
              "Writes the bad records that go to invalid, with the fields record (as JSON text),"
                  + " record_number, column and reason, and for CSV and JSON in Content Format also line_number and original_bytes (in Base64). Unset: JSON Lines.")
          .identifiesControllerService(RecordSetWriterFactory.class)
          .build();

  public static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone")
          .description(
              "Such as Asia/Shanghai or +08:00. The zone of text without an offset that goes into a"
                  + " timestamptz or Overwrite Filter, and of instants that go into a column without a"
                  + " zone. Unset: the JVM's.")
          .addValidator(PropertyValues.TIME_ZONE)
          .build();

  public static final PropertyDescriptor DATE_FORMAT =
      format("date-format", "Date Format", "dd/MM/yyyy");
  public static final PropertyDescriptor TIME_FORMAT =
      format("time-format", "Time Format", "HH.mm.ss");
  public static final PropertyDescriptor TIMESTAMP_FORMAT =
      format("timestamp-format", "Timestamp Format", "dd/MM/yyyy HH:mm");

  private InputProperties() {}

  public static PropertyDescriptor tableProperty(String name) {
    return expression(name, name)
        .description("Sets " + name.substring(TABLE_PROPERTY.length()) + " on a new table.")
        .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
        .dynamic(true)
        .build();
  }

  /** Refuses settings that only an upsert obeys, so that no one appends or deletes by mistake. */
  public static List<ValidationResult> validate(ValidationContext context) {
    String mode = context.getProperty(WriteMode.PROPERTY).getValue();
    String changed =
        Stream.of(KEY_COLUMNS, UPDATE_COLUMNS, SEQUENCE_COLUMN, CHANGE_FORMAT)
            .filter(p -> !(p.equals(KEY_COLUMNS) && WriteMode.DELETE.name().equals(mode)))
            .filter(p -> !Objects.equals(context.getProperty(p).getValue(), p.getDefaultValue()))
            .map(PropertyDescriptor::getDisplayName)
            .collect(joining(", "));
    if (changed.isEmpty() || WriteMode.UPSERT.name().equals(mode)) {
      return ImmutableList.of();
    }
    return ImmutableList.of(
        invalid(
            WriteMode.PROPERTY.getDisplayName(),
            "it would ignore settings that are now hidden: "
                + changed
                + ". Choose Upsert to use them, or to reset them before you change the mode."));
  }

  public static boolean changesInvalidLimit(PropertyDescriptor property) {
    return property.equals(MAX_INVALID_RECORDS) || property.equals(MAX_INVALID_PERCENT);
  }

  /** Whether the limits, as typed so far, let any record be set aside. */
  public static boolean allowsInvalid(Map<PropertyDescriptor, String> values) {
    try {
      return new InvalidLimit(values.get(MAX_INVALID_RECORDS), values.get(MAX_INVALID_PERCENT))
          .allowsAny();
    } catch (Fault unparsable) {
      // The value is a parameter reference or a typing mistake. The relationship is kept, because a
      // connection may already be using it.
      return true;
    }
  }

  private static PropertyDescriptor format(String name, String displayName, String example) {
    return property(name, displayName)
        .description(
            "A java.time pattern for text that is not ISO-8601, such as "
                + example
                + "; or what numbers count: EPOCH_DAYS, EPOCH_SECONDS, EPOCH_MILLIS, EPOCH_MICROS or"
                + " EPOCH_NANOS.")
        .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
        .addValidator(PropertyValues.validator(TimeFormat::of))
        .build();
  }
}
