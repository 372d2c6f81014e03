package io.icefloe.nifi.convert.in.change;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.convert.in.change.DebeziumValues.Inference;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.types.Types.StructType;

/** How records say whether they insert, update or delete. */
public enum ChangeFormat implements Choice {
  @Means("Every record is a row to insert or update.")
  NONE,
  @Means(
      "A field of each record says whether it is an insert, an update or a delete."
          + " Name that field in Operation Field. Choose this for ScanIceberg's changelog.")
  FIELD,
  @Means(
      "Debezium's change events, whole or flattened by ExtractNewRecordState, with or"
          + " without the schema and payload wrapper.")
  DEBEZIUM,
  @Means(
      value =
          "Like Debezium, but for events without a schema it guesses a time's unit from"
              + " the size of the number, and gives a Base64 decimal its column's decimal"
              + " places. Times in early 1970 are misread.",
      label = "Debezium, inferring encodings")
  DEBEZIUM_INFERRED,
  @Means(value = "The JSON that CaptureChangeMySQL emits.", label = "CaptureChangeMySQL")
  NIFI_MYSQL;

  /**
   * Whether records are change events that contain a row, so that their schema is not the row's.
   */
  public boolean isEnvelope(String operationField) {
    return this == FIELD ? UnwrappedRows.isOperationField(operationField) : this != NONE;
  }

  /** The fields that describe the change itself, and therefore need no column. */
  public Set<String> consumed(String operationField) {
    return this == FIELD
        ? ImmutableSet.of(operationField, FieldDecoder.ORDINAL, FieldDecoder.SNAPSHOT)
        : ImmutableSet.of();
  }

  /** A decoder for one FlowFile that is written to an existing table. */
  public ChangeDecoder decoder(
      String operationField, SourceSchema schema, StructType table, TimeConverters times) {
    return decoder(operationField, ImmutableSet.of(), schema, table, times);
  }

  /**
   * A decoder for one FlowFile.
   *
   * @param keyAndSequence the names in Key Columns and Sequence Column
   * @param table has no columns if it is yet to be created
   */
  public ChangeDecoder decoder(
      String operationField,
      Set<String> keyAndSequence,
      SourceSchema schema,
      StructType table,
      TimeConverters times) {
    Function<Inference, ChangeDecoder> debezium =
        inference ->
            new DebeziumDecoder(
                schema,
                new DebeziumValues(table, times, inference),
                new UnwrappedRows(table, keyAndSequence));
    switch (this) {
      case FIELD:
        // Flows that read unwrapped Debezium events with the Field format rely on times being
        // accepted as milliseconds, and decimals as text.
        return UnwrappedRows.isOperationField(operationField)
            ? debezium.apply(Inference.UNITS)
            : described(new FieldDecoder(operationField), schema, table, times);
      case DEBEZIUM:
        return debezium.apply(Inference.NONE);
      case DEBEZIUM_INFERRED:
        return debezium.apply(Inference.UNITS_AND_SCALES);
      case NIFI_MYSQL:
        return new MySqlDecoder(table, new MySqlValues(times.zone()));
      default:
        ChangeDecoder rows =
            (record, changes) -> {
              changes.put(record, null, null);
              return true;
            };
        return described(rows, schema, table, times);
    }
  }

  /** A decoder for one FlowFile, each of whose records is a key to delete. */
  public static ChangeDecoder deletes(SourceSchema schema, StructType table, TimeConverters times) {
    ChangeDecoder keys =
        (record, changes) -> {
          changes.delete(record, null);
          return true;
        };
    return described(keys, schema, table, times);
  }

  /**
   * Adds the decoding of Debezium's types if Kafka Connect wrote the Avro schema, because flat
   * records from Kafka Connect may use those types too.
   */
  private static ChangeDecoder described(
      ChangeDecoder flat, SourceSchema schema, StructType table, TimeConverters times) {
    if (!schema.isFromConnect()) {
      return flat;
    }
    DebeziumValues values = new DebeziumValues(table, times, Inference.NONE);
    return (record, changes) -> flat.decode(values.decode(record, schema.types(), true), changes);
  }
}
