package io.icefloe.nifi.convert.in.change;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.convert.in.value.Times;
import java.util.Set;
import org.apache.iceberg.types.Types.StructType;

/** How records say whether they insert, update or delete. */
public enum ChangeFormat implements Choice {
  @Means("Every record is a row to insert or update.")
  NONE,
  @Means("A field of each record names the operation, as in ScanIceberg's changelog.")
  FIELD,
  @Means("Debezium envelopes, with or without the payload wrapper.")
  DEBEZIUM,
  @Means(value = "The JSON that CaptureChangeMySQL emits.", label = "CaptureChangeMySQL")
  NIFI_MYSQL,
  @Means(
      value =
          "As Debezium, but in an event without a schema, a time's unit is inferred from its size"
              + " and a Base64 decimal has its column's scale. Times in early 1970 are misread.",
      label = "Debezium, inferring encodings")
  DEBEZIUM_INFERRED;

  /** Whether a record holds its row inside, instead of being it. */
  public boolean isEnvelope() {
    return this == DEBEZIUM || this == DEBEZIUM_INFERRED || this == NIFI_MYSQL;
  }

  /** The fields beside a row's own that are not columns. */
  public Set<String> consumed(String operationField) {
    return this == FIELD
        ? ImmutableSet.of(operationField, FieldDecoder.ORDINAL, FieldDecoder.SNAPSHOT)
        : ImmutableSet.of();
  }

  /** A decoder for one FlowFile; {@code table} has no columns if it is yet to be created. */
  public ChangeDecoder decoder(
      String operationField, SourceSchema schema, StructType table, Times times) {
    switch (this) {
      case FIELD:
        return new FieldDecoder(operationField);
      case DEBEZIUM:
      case DEBEZIUM_INFERRED:
        return new DebeziumDecoder(
            schema, new DebeziumValues(table, times, this == DEBEZIUM_INFERRED));
      case NIFI_MYSQL:
        return new MySqlDecoder(table, new MySqlValues(times.zone()));
      default:
        return (record, changes) -> {
          changes.put(record, null, null);
          return true;
        };
    }
  }
}
