package io.icefloe.nifi.processors.put.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.OriginalRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.route.RoutePart;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;

/**
 * Streams the bad records of one FlowFile into a child FlowFile, which is created when the first
 * bad record is found.
 */
public final class InvalidRecords {
  private static final String RECORD = "record";
  private static final String NUMBER = "record_number";
  private static final String COLUMN = "column";
  private static final String REASON = "reason";
  private static final RecordSchema SCHEMA =
      new SimpleRecordSchema(
          ImmutableList.of(
              new RecordField(RECORD, RecordFieldType.STRING.getDataType()),
              new RecordField(NUMBER, RecordFieldType.LONG.getDataType()),
              new RecordField(COLUMN, RecordFieldType.STRING.getDataType()),
              new RecordField(REASON, RecordFieldType.STRING.getDataType())));

  private static final String LINE = "line_number";
  private static final String BYTES = "original_bytes";

  /** For built-in CSV and JSON. The bytes are in Base64, which every Record Writer keeps. */
  private static final RecordSchema WITH_ORIGINAL =
      new SimpleRecordSchema(
          ImmutableList.<RecordField>builder()
              .addAll(SCHEMA.getFields())
              .add(new RecordField(LINE, RecordFieldType.LONG.getDataType()))
              .add(new RecordField(BYTES, RecordFieldType.STRING.getDataType()))
              .build());

  private final ProcessSession session;
  private final FlowFile parent;
  private final @Nullable RecordSetWriterFactory factory;
  private final ComponentLog log;
  private @Nullable FlowFile child;
  private @Nullable OutputStream out;
  private @Nullable RecordSetWriter writer;
  private long count;
  private @Nullable String firstReason;

  InvalidRecords(
      ProcessSession session,
      FlowFile parent,
      @Nullable RecordSetWriterFactory factory,
      ComponentLog log) {
    this.session = session;
    this.parent = parent;
    this.factory = factory;
    this.log = log;
  }

  /**
   * Counts a bad record. This is separate from {@link #write} so that the limit can be checked in
   * between, and the record that exceeds it is not written.
   */
  public void count(long number, @Nullable OriginalRecord original, BadRecord bad) {
    if (count++ == 0) {
      String place = original == null ? "record " + number : "line " + original.line();
      firstReason = place + (bad.column() == null ? ": " : ", ") + bad.getMessage();
    }
  }

  public RecordCounts counts(long goodRecords) {
    return new RecordCounts(goodRecords, count, firstReason);
  }

  public void write(
      RawRecord record, long number, @Nullable OriginalRecord original, BadRecord bad) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put(
        RECORD, factory == null ? record.asReceived() : JsonValues.write(record.asReceived()));
    entry.put(NUMBER, number);
    entry.put(COLUMN, bad.column());
    entry.put(REASON, bad.reason());
    if (original != null) {
      entry.put(LINE, original.line());
      entry.put(BYTES, Base64.getEncoder().encodeToString(original.bytes()));
    }
    RecordSchema schema = original == null ? SCHEMA : WITH_ORIGINAL;
    try {
      OutputStream stream = out == null ? open(schema) : out;
      if (writer == null) {
        stream.write((JsonValues.write(entry) + "\n").getBytes(UTF_8));
      } else {
        writer.write(new MapRecord(schema, entry));
      }

    } catch (IOException | SchemaNotFoundException e) {
      throw unwritable(e);
    }
  }

  /** The finished FlowFile, or null if no record was bad. */
  public @Nullable FlowFile finish() {
    if (child == null) {
      return null;
    }
    Map<String, String> attributes = new HashMap<>();
    try {
      if (writer != null) {
        attributes.putAll(writer.finishRecordSet().getAttributes());
      }
      attributes.put("mime.type", writer == null ? "application/x-ndjson" : writer.getMimeType());
      close();
    } catch (IOException e) {
      throw unwritable(e);
    }
    attributes.put(Attributes.RECORD_COUNT, Long.toString(count));
    return session.putAllAttributes(child, attributes);
  }

  /** Removes the FlowFile, after {@code failure} has ended the reading. */
  public void discard(Throwable failure) {
    try {
      close();
    } catch (IOException | RuntimeException e) {
      failure.addSuppressed(e);
    }
    if (child != null) {
      session.remove(child);
    }
  }

  private OutputStream open(RecordSchema schema) throws IOException, SchemaNotFoundException {
    child = session.create(RoutePart.whole(parent));
    OutputStream stream = new BufferedOutputStream(session.write(child));
    out = stream;
    if (factory != null) {
      Map<String, String> variables = parent.getAttributes();
      RecordSetWriter opened =
          factory.createWriter(log, factory.getSchema(variables, schema), stream, variables);
      writer = opened;
      opened.beginRecordSet();
    }
    return stream;
  }

  private void close() throws IOException {
    try (OutputStream stream = out;
        RecordSetWriter records = writer) {
      out = null;
      writer = null;
    }
  }

  private static Fault unwritable(Exception e) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        "the bad records cannot be written ("
            + Fault.describe(e)
            + "). Check Invalid Record Writer.",
        e);
  }
}
