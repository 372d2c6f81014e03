package io.icefloe.nifi.convert.out;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.convert.SchemaRegistries;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.RecordSchema;

/** Output through any of NiFi's Record Writers. */
final class RecordWriterFormat implements OutputFormat {
  private static final ImmutableSet<String> AVRO_BASED = ImmutableSet.of(".avro", ".parquet");

  private final RecordSetWriterFactory factory;
  private final ComponentLog log;
  private final ZoneId zone;
  private final Schema schema;
  private final List<Function<Record, Object>> getters;

  RecordWriterFormat(
      RecordSetWriterFactory factory,
      ComponentLog log,
      OutputColumns columns,
      TypeMapping mapping,
      ZoneId zone) {
    this.factory = factory;
    this.log = log;
    this.zone = zone;
    this.schema = columns.schema(mapping);
    this.getters = columns.getters(mapping);
  }

  @Override
  public boolean cutsMicroseconds() {
    return TypeUtil.find(
            schema, t -> TypeKind.of(t) == TypeKind.TIME || TypeKind.of(t) == TypeKind.TIMESTAMP)
        != null;
  }

  @Override
  public RowOutput open(OutputStream out, Map<String, String> attributes) {
    try {
      NifiRecords records = new NifiRecords(zone, writesAvro(attributes));
      RecordSchema recordSchema = records.schema(schema.asStruct());
      RecordSetWriter writer =
          factory.createWriter(
              log,
              factory.getSchema(attributes, recordSchema),
              CloseShieldOutputStream.wrap(out),
              attributes);
      writer.beginRecordSet();
      return new Output(writer, recordSchema, records.converters(schema.asStruct()));
    } catch (SchemaNotFoundException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the Record Writer cannot find its schema ("
              + Fault.describe(e)
              + "). Set its Schema Access Strategy to Inherit Record Schema.",
          e);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * Whether the Record Writer is built on Avro, which needs different records. Only an open writer
   * reveals its format, so this opens one that discards its output.
   */
  private boolean writesAvro(Map<String, String> attributes)
      throws IOException, SchemaNotFoundException {
    RecordSchema legal = new NifiRecords(zone, true).schema(schema.asStruct());
    try (RecordSetWriter probe =
        factory.createWriter(
            log,
            factory.getSchema(attributes, legal),
            ByteStreams.nullOutputStream(),
            attributes)) {
      return AVRO_BASED.contains(Extensions.of(probe.getMimeType()));
    }
  }

  /**
   * A Record Writer throws an IOException for a wrong setting or a value that it cannot write,
   * which no retry cures. Only its schema registry and NiFi's content repository can have an
   * outage.
   */
  private static RuntimeException failure(IOException e) {
    boolean outage =
        SchemaRegistries.didNotAnswer(e)
            || Throwables.getCausalChain(e).stream()
                .anyMatch(FlowFileAccessException.class::isInstance);
    return outage
        ? new UncheckedIOException(e)
        : Fault.permanent(
            ErrorCode.BAD_SETTING,
            "the Record Writer failed (" + Fault.describe(e) + "). Check its settings.",
            e);
  }

  private final class Output implements RowOutput {
    private final RecordSetWriter writer;
    private final RowRecords records;
    private final NifiRecords.Converter[] converters;
    private boolean closed;

    Output(RecordSetWriter writer, RecordSchema recordSchema, NifiRecords.Converter[] converters) {
      this.writer = writer;
      this.records = new RowRecords(recordSchema);
      this.converters = converters;
    }

    @Override
    public void write(Record row) {
      Object[] values = new Object[converters.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = converters[i].orNull(getters.get(i).apply(row));
      }
      try {
        writer.write(records.of(values));
      } catch (IOException e) {
        throw failure(e);
      }
    }

    @Override
    public String mimeType() {
      return writer.getMimeType();
    }

    @Override
    public Map<String, String> finish() {
      try {
        Map<String, String> attributes = writer.finishRecordSet().getAttributes();
        close();
        return attributes;
      } catch (IOException e) {
        throw failure(e);
      }
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        writer.close();
      }
    }
  }
}
