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
              "Reads content that Content Format does not cover, such as XML, or Avro from a"
                  + " schema registry. When set, it takes the place of Content Format. Leave it"
                  + " unset where you can: Content Format is several times faster and keeps every"
                  + " digit.")
          .identifiesControllerService(RecordReaderFactory.class)
          .build();

  public static final PropertyDescriptor KEY_COLUMNS =
      expression("key-columns", "Key Columns", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "The columns that identify a row, like a primary key, separated by commas. If"
                  + " several records have the same key, the last one wins, unless there is a"
                  + " Sequence Column. If not set, the key that the table declares (its identifier"
                  + " fields) is used.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name(), WriteMode.DELETE.name())
          .build();

  public static final PropertyDescriptor UPDATE_COLUMNS =
      choice("update-columns", "Update Columns", UpdateColumns.ALL)
          .description(
              "Which columns of a stored row a record replaces. Choose Present for records that have only the key and what changed, and for Debezium's events that leave large values out.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor SEQUENCE_COLUMN =
      expression("sequence-column", "Sequence Column", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "A column that tells which of two rows with the same key is newer, such as a"
                  + " version number or an update time. The highest value wins, so a record that"
                  + " arrives late does not replace a newer row in the table.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor CHANGE_FORMAT =
      choice("change-format", "Change Format", ChangeFormat.NONE)
          .description("How the records say whether they insert, update or delete.")
          .dependsOn(WriteMode.PROPERTY, WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor OPERATION_FIELD =
      property("operation-field", "Operation Field", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "The field that says what to do with a record. It holds INSERT, UPDATE,"
                  + " UPDATE_BEFORE, UPDATE_AFTER or DELETE; +I, -U, +U or -D; or c, r, u or d."
                  + " Upper and lower case are the same.")
          .defaultValue("_change_type")
          .required(true)
          .dependsOn(CHANGE_FORMAT, ChangeFormat.FIELD.name())
          .build();

  public static final PropertyDescriptor CREATE_TABLE =
      flag("create-table", "Create Table")
          .description(
              "Whether to create the table, and its namespace, if it does not exist. The"
                  + " columns come from the first FlowFile's records. That FlowFile gets a trial"
                  + " run first, and if it fails no table is created.")
          .dependsOn(
              WriteMode.PROPERTY,
              WriteMode.APPEND.name(),
              WriteMode.OVERWRITE.name(),
              WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor PARTITION_BY =
      expression(
              "partition-by",
              "Partition By",
              PropertyValues.validator(text -> new TableCreator(text, null, ImmutableMap.of())))
          .description(
              "How a new table's rows are divided among files (partitions), so that queries"
                  + " can skip some. List columns or functions of them, such as: region, day(ts),"
                  + " bucket(16, id). The other functions (transforms) are year, month, hour and"
                  + " truncate. An existing table keeps its own partitioning.")
          .dependsOn(CREATE_TABLE, "true")
          .build();

  public static final PropertyDescriptor SORT_BY =
      expression(
              "sort-by",
              "Sort By",
              PropertyValues.validator(text -> new TableCreator(null, text, ImmutableMap.of())))
          .description(
              "The order of the rows within a new table's files, such as: ts DESC, id."
                  + " Filters on these columns can then skip more. An existing table keeps its own"
                  + " order.")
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
              "What happens when the table has an optional column (one that allows null) that"
                  + " the records lack. If not set, the column gets null in an append or overwrite,"
                  + " but an upsert goes to failure, because writing null would erase the stored"
                  + " value. Choose Write null for JSON that leaves out its nulls. To keep the"
                  + " stored values instead, set Update Columns to Present, and this property is"
                  + " then ignored.")
          .allowableValues(UnmatchedColumn.class)
          .dependsOn(
              WriteMode.PROPERTY,
              WriteMode.APPEND.name(),
              WriteMode.OVERWRITE.name(),
              WriteMode.UPSERT.name())
          .build();

  public static final PropertyDescriptor MAX_INVALID_RECORDS =
      property(
              "max-invalid-records",
              "Max Invalid Records",
              PropertyValues.validator(InvalidLimit::parseCount))
          .description(
              "How many records of a FlowFile, or of a group of fragments, may be bad, such"
                  + " as one with abc for a number. With more, none of its records is written."
                  + " Above 0, the processor gains the relationship invalid, where the bad records"
                  + " go.")
          .defaultValue("0")
          .required(true)
          .build();

  public static final PropertyDescriptor MAX_INVALID_PERCENT =
      property(
              "max-invalid-percent",
              "Max Invalid Percent",
              PropertyValues.validator(InvalidLimit::parsePercent))
          .description(
              "The percentage of records that may be bad, from 0 to 100. When set, it takes"
                  + " the place of Max Invalid Records.")
          .build();

  public static final PropertyDescriptor INVALID_WRITER =
      property("invalid-record-writer", "Invalid Record Writer")
          .description(
              "Writes the bad records that go to invalid, with the fields record (as JSON"
                  + " text), record_number, column and reason, and for CSV and JSON in Content"
                  + " Format also line_number and original_bytes (in Base64). If not set, they are"
                  + " written as JSON Lines.")
          .identifiesControllerService(RecordSetWriterFactory.class)
          .build();

  public static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone", PropertyValues.TIME_ZONE)
          .description(
              "The time zone, such as Asia/Shanghai or +08:00, of times without an offset"
                  + " that go into a column with a zone (timestamptz) or are in Overwrite Filter."
                  + " Times with an offset are converted to it for a column without a zone. If not"
                  + " set, NiFi's own time zone is used.")
          .build();

  public static final PropertyDescriptor DATE_FORMAT =
      format("date-format", "Date Format", "dd/MM/yyyy");
  public static final PropertyDescriptor TIME_FORMAT =
      format("time-format", "Time Format", "HH.mm.ss");
  public static final PropertyDescriptor TIMESTAMP_FORMAT =
      format("timestamp-format", "Timestamp Format", "dd/MM/yyyy HH:mm");

  private InputProperties() {}

  public static PropertyDescriptor tableProperty(String name) {
    return expression(name, name, StandardValidators.NON_BLANK_VALIDATOR)
        .description("Sets " + name.substring(TABLE_PROPERTY.length()) + " on a new table.")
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
                + ". Choose Upsert to use them. For another mode, first choose Upsert to show"
                + " them, and reset them."));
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
    return property(
            name,
            displayName,
            StandardValidators.NON_BLANK_VALIDATOR,
            PropertyValues.validator(TimeFormat::of))
        .description(
            "How to read values that are not ISO-8601. For text, give a java.time pattern"
                + " such as "
                + example
                + ". For numbers, give what they count: EPOCH_DAYS, EPOCH_SECONDS, EPOCH_MILLIS,"
                + " EPOCH_MICROS or EPOCH_NANOS.")
        .build();
  }
}
