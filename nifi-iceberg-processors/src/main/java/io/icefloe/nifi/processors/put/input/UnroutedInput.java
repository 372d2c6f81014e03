package io.icefloe.nifi.processors.put.input;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.change.ChangeFormat;
import io.icefloe.nifi.convert.in.change.RawChangeSink;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import io.icefloe.nifi.convert.in.value.TimeFormat;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.support.PropertyValues;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** Reads a FlowFile before it is known which tables its records go to. Thread-safe. */
public final class UnroutedInput {
  /** No value is converted here, so the zones and formats do not matter. */
  private static final TimeConverters ANY_TIMES =
      new TimeConverters(
          ZoneOffset.UTC,
          ZoneOffset.UTC,
          TimeFormat.of(null),
          TimeFormat.of(null),
          TimeFormat.of(null));

  /** The fields by which change events say what they do. */
  private static final Set<String> OF_EVENTS = ImmutableSet.of("op", "type", "__op", "__deleted");

  private static final RawChangeSink NOWHERE =
      new RawChangeSink() {
        @Override
        public void put(RawRecord row, @Nullable RawRecord before, @Nullable Long ordinal) {}

        @Override
        public void delete(RawRecord row, @Nullable Long ordinal) {}
      };

  private final ComponentLog log;
  private final ContentSources sources;
  private final ChangeFormat format;
  private final String operationField;
  private final @Nullable RecordSetWriterFactory invalidWriter;

  public UnroutedInput(ProcessContext context, ComponentLog log) {
    this.log = log;
    this.sources = new ContentSources(context, log);
    this.format =
        WriteMode.of(context) == WriteMode.UPSERT
            ? PropertyValues.choice(context, InputProperties.CHANGE_FORMAT, ChangeFormat.class)
            : ChangeFormat.NONE;
    this.operationField =
        PropertyValues.evaluate(context, InputProperties.OPERATION_FIELD, ImmutableMap.of());
    this.invalidWriter =
        context
            .getProperty(InputProperties.INVALID_WRITER)
            .asControllerService(RecordSetWriterFactory.class);
  }

  public RecordSource open(ProcessSession session, FlowFile flowFile) {
    return sources.open(session, flowFile, StructType.of(), names -> true);
  }

  public InvalidRecords invalidRecords(ProcessSession session, FlowFile flowFile) {
    return new InvalidRecords(session, flowFile, invalidWriter, log);
  }

  public boolean readsEvents() {
    return format.isEnvelope(operationField);
  }

  /** Whether a field must stay in the records, because it is part of what describes a change. */
  public boolean isReadByDecoder(String field) {
    return readsEvents()
        ? field.contains(".") || OF_EVENTS.contains(field.toLowerCase(Locale.ROOT))
        : format.consumed(operationField).stream().anyMatch(field::equalsIgnoreCase);
  }

  /**
   * Whether a record is an event that changes no row, such as a tombstone or the start of a
   * transaction.
   */
  public boolean changesNothing(RawRecord record, RecordSource source) {
    return readsEvents()
        && !format
            .decoder(operationField, source.schema(), StructType.of(), ANY_TIMES)
            .decode(record, NOWHERE);
  }
}
