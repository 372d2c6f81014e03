package io.icefloe.nifi.convert.in.change;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.StructType;

/** Reads Debezium's events, in their envelopes or unwrapped. */
final class DebeziumDecoder implements ChangeDecoder {
  private final boolean describedByAvro;
  private final @Nullable StructType declaredEvent;
  private final DebeziumValues values;
  private final UnwrappedRows unwrapped;
  private @Nullable EventSchema last;

  DebeziumDecoder(SourceSchema schema, DebeziumValues values, UnwrappedRows unwrapped) {
    this.describedByAvro = schema.isFromConnect();
    StructType payload = child(schema.types(), "payload");
    this.declaredEvent = payload == null || !isWrapper(schema) ? schema.types() : payload;
    this.values = values;
    this.unwrapped = unwrapped;
  }

  @Override
  public boolean decode(RawRecord record, RawChangeSink changes) {
    boolean wrapped = !hasOperation(record) && record.get("payload") != null;
    RawRecord event = wrapped ? struct(record, "payload") : record;
    EventSchema schema = schemaOf(wrapped ? record.get("schema") : null);
    Object operation = UnwrappedRows.operation(event);
    if (operation != null) {
      applyUnwrapped(event, operation, schema, changes);
      return true;
    }
    if (event.get("op") == null && isTombstone(event)) {
      if (ConnectSchema.isRow(event.get("schema"))) {
        throw new BadRecord(
            null,
            "the event is a delete that ExtractNewRecordState has emptied, so its key is gone; set"
                + " delete.tombstone.handling.mode to rewrite");
      }
      return false;
    }
    return applyEnvelope(event, schema, changes);
  }

  /** Each event carries its whole schema, which is nearly always that of the event before. */
  private EventSchema schemaOf(@Nullable Object schema) {
    if (last == null || !RawValues.areSame(last.json, schema, 0)) {
      last = new EventSchema(schema);
    }
    return last;
  }

  private void applyUnwrapped(
      RawRecord event, Object operation, EventSchema schema, RawChangeSink changes) {
    Object connector = event.get(event.has("__connector") ? "__connector" : "__source_connector");
    Rows rows = new Rows(schema.unwrapped.get(), declaredEvent, connector);
    if (rows.types != null) {
      changes.declare(unwrapped.types(rows.types));
    }
    RawRecord row = unwrapped.row(event);
    Object lsn = event.get(event.has("__lsn") ? "__lsn" : "__source_lsn");
    if (FieldDecoder.isDelete(operation, UnwrappedRows.OPERATION)) {
      changes.deleteEvent(rows.deleted(row, changes.key()), null, Objects.toString(lsn, null));
    } else {
      // An event with only __deleted does not say whether it is a create.
      Object said = event.get(UnwrappedRows.OPERATION);
      changes.putEvent(
          new EventRow(row, rows::decode, linkOfRow(said == null ? "c" : said, lsn)), null, null);
    }
  }

  private boolean applyEnvelope(RawRecord event, EventSchema schema, RawChangeSink changes) {
    RawRecord source = RawRecord.of(event.get("source"));
    Rows rows =
        new Rows(
            schema.inEnvelope.get(),
            child(declaredEvent, "after"),
            source == null ? null : source.get("connector"));
    if (rows.types != null) {
      changes.declare(rows.types);
    }
    Object operation = event.get("op");
    Object lsn = source == null ? null : source.get("lsn");
    switch (String.valueOf(operation).toLowerCase(Locale.ROOT)) {
      case "c":
      case "r":
      case "u":
        EventRow after =
            new EventRow(struct(event, "after"), rows::decode, linkOfRow(operation, lsn));
        RawRecord before =
            event.get("before") == null
                ? null
                : rows.replaced(struct(event, "before"), after.fields, changes.key());
        changes.putEvent(after, before, null);
        return true;
      case "d":
        changes.deleteEvent(
            rows.deleted(struct(event, "before"), changes.key()),
            null,
            Objects.toString(lsn, null));
        return true;
      case "m":
        // A message in Postgres's log, which changes no row.
        return false;
      case "t":
        throw new BadRecord(
            null,
            "the source table was truncated; empty this table too, then drop this event"
                + " from the flow");
      default:
        throw operation == null
            ? new BadRecord(
                null,
                "the record has no op, __op or __deleted, so it is not a Debezium change event")
            : RawValues.reject(operation, "is not a Debezium operation").within("op");
    }
  }

  /**
   * Debezium sends an update of the primary key as a delete and a create. Both have that update's
   * position in PostgreSQL's log, and nothing else in the events ties them together.
   */
  private static @Nullable String linkOfRow(@Nullable Object operation, @Nullable Object lsn) {
    return String.valueOf(operation).equalsIgnoreCase("c")
        ? Objects.toString(lsn, PartialChange.UNKNOWN)
        : null;
  }

  /**
   * Whether a field named payload is Kafka Connect's wrapper around the event. In an unwrapped
   * event, which has an operation field at its top level, it is an ordinary column.
   */
  private static boolean isWrapper(SourceSchema schema) {
    return schema.rawSchema().names().stream().noneMatch(UnwrappedRows::isOperationField);
  }

  private static boolean hasOperation(RawRecord record) {
    return record.get("op") != null || UnwrappedRows.operation(record) != null;
  }

  /** Whether the record is a tombstone: every field is null, except perhaps its schema. */
  private static boolean isTombstone(RawRecord record) {
    return IntStream.range(0, record.size())
        .allMatch(i -> record.get(i) == null || record.name(i).equals("schema"));
  }

  private static RawRecord struct(RawRecord event, String name) {
    RawRecord struct = RawRecord.of(event.get(name));
    if (struct == null) {
      throw new BadRecord(null, "the event has no record in \"" + name + "\"");
    }
    return struct;
  }

  private static @Nullable StructType child(@Nullable StructType struct, String name) {
    Type type = struct == null ? null : struct.fieldType(name);
    return type != null && type.isStructType() ? type.asStructType() : null;
  }

  /**
   * The schema that Kafka Connect put beside an event, if any, and what it says of the event's
   * rows.
   */
  private static final class EventSchema {
    final @Nullable Object json;
    final Supplier<RowSchema> unwrapped;
    final Supplier<RowSchema> inEnvelope;

    EventSchema(@Nullable Object json) {
      this.json = json;
      this.unwrapped = Suppliers.memoize(() -> new RowSchema(json));
      this.inEnvelope = Suppliers.memoize(() -> new RowSchema(ConnectSchema.after(json)));
    }
  }

  private static final class RowSchema {
    final @Nullable FieldEncoding encoding;
    final RawRecord defaults;

    RowSchema(@Nullable Object json) {
      this.encoding = ConnectSchema.row(json);
      this.defaults = ConnectSchema.defaults(json);
    }
  }

  /** Decodes the rows of one event. */
  private final class Rows {
    final @Nullable StructType types;
    private final RowSchema schema;
    private final @Nullable FieldEncoding encoding;
    private final boolean mayBePostgres;

    /**
     * Chooses how to decode rows, from whichever schema is available.
     *
     * @param schema what the schema in a JSON event says, if the event has one
     * @param declared the types that the FlowFile's own schema gives the row, if any
     * @param connector the name of the kind of source, if the event has it
     */
    Rows(RowSchema schema, @Nullable StructType declared, @Nullable Object connector) {
      this.schema = schema;
      this.encoding = schema.encoding;
      this.types = encoding == null ? declared : encoding.type().asStructType();
      this.mayBePostgres = connector == null || connector.equals("postgresql");
    }

    RawRecord decode(RawRecord raw) {
      return encoding == null
          ? values.decode(raw, types, describedByAvro)
          : values.decode((RawRecord) requireNonNull(encoding.decode(raw)), types, true);
    }

    /** Decodes the row of a delete. {@code key} is null during schema inference. */
    RawRecord deleted(RawRecord raw, @Nullable RowKey key) {
      return key == null || !mayBePostgres ? decode(raw) : old(raw, key).forDelete();
    }

    RawRecord replaced(RawRecord raw, RawRecord after, @Nullable RowKey key) {
      return key == null || !mayBePostgres ? decode(raw) : old(raw, key).forUpdate(after);
    }

    private OldRow old(RawRecord raw, RowKey key) {
      StructType fromDebezium = encoding != null || describedByAvro ? types : null;
      return new OldRow(decode(raw), key, fromDebezium, decode(schema.defaults));
    }
  }
}
