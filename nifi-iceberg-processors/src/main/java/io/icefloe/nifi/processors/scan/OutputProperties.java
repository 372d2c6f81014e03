package io.icefloe.nifi.processors.scan;

import static io.icefloe.nifi.processors.support.Descriptors.choice;
import static io.icefloe.nifi.processors.support.Descriptors.flag;
import static io.icefloe.nifi.processors.support.Descriptors.property;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.convert.out.text.CsvFormat;
import io.icefloe.nifi.convert.out.text.JsonFormat;
import io.icefloe.nifi.processors.support.CsvProperties;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.scan.output.ParquetFormat;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.output.SplitCopier;
import io.icefloe.nifi.scan.output.Throttle;
import io.icefloe.nifi.scan.plan.BoundScan;
import java.time.ZoneId;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** The properties that say how rows become FlowFile content, and how fast. */
public final class OutputProperties {
  static final String FOR_DATABASES =
      "For PutDatabaseRecord, or anything else that reads with AvroReader, set Type Mapping to Text"
          + " times; PostgreSQL then needs stringtype=unspecified in its JDBC URL.";

  public static final PropertyDescriptor FORMAT =
      choice("output-format", "Output Format", ContentFormat.AVRO)
          .description(
              "The format of the outgoing FlowFiles, which are written without a Record"
                  + " Writer. It is ignored if Record Writer is set. Each format keeps every digit,"
                  + " and PutIceberg reads it back without loss. Avro is the fastest. If an"
                  + " AvroReader will read it, see Type Mapping.")
          .build();

  public static final CsvProperties CSV = new CsvProperties(FORMAT);

  public static final PropertyDescriptor FOR_SPREADSHEETS =
      flag("csv-for-spreadsheets", "CSV for Spreadsheets")
          .description(
              "Adds a byte-order mark, so that Excel reads UTF-8, and an apostrophe before text that would run as a formula. That changes such text, so leave this off for files that programs read.")
          .dependsOn(FORMAT, ContentFormat.CSV.name())
          .build();

  public static final PropertyDescriptor WRITER =
      property("record-writer", "Record Writer")
          .description(
              "Writes a format that Output Format does not cover, such as XML. When set, it"
                  + " takes the place of Output Format. Leave it unset where you can: Output Format"
                  + " is several times faster.")
          .identifiesControllerService(RecordSetWriterFactory.class)
          .build();

  public static final PropertyDescriptor TYPE_MAPPING =
      choice("type-mapping", "Type Mapping", TypeMapping.NATIVE)
          .description(
              "How the table's types appear in the output. With a Record Writer for a text"
                  + " format, choose Text, or dates may be written as numbers. Under Native, NiFi's"
                  + " AvroReader misreads times of day and timestamps without a zone. "
                  + FOR_DATABASES)
          .build();

  /** The properties that decide the content, in the order of the dialog. */
  public static final List<PropertyDescriptor> CONTENT =
      ImmutableList.of(FORMAT, CSV.separator, CSV.nullText, FOR_SPREADSHEETS, WRITER, TYPE_MAPPING);

  static final PropertyDescriptor THREADS =
      property("read-threads", "Read Threads", StandardValidators.createLongValidator(1, 256, true))
          .description(
              "How many splits (shares of the table's files) one scan reads at once. If not"
                  + " set, it is one for each core, but at most 8, and at most one for each 256 MB"
                  + " of heap.")
          .build();

  public static final PropertyDescriptor DATA_RATE =
      property(
              "max-data-rate",
              "Max Data Rate",
              StandardValidators.createDataSizeBoundsValidator(1, Long.MAX_VALUE))
          .description(
              "The most output to write in a second, such as 20 MB, over all threads of this"
                  + " processor on one node. If not set, there is no limit.")
          .build();

  public static final PropertyDescriptor RECORD_RATE =
      property("max-record-rate", "Max Record Rate", StandardValidators.POSITIVE_LONG_VALIDATOR)
          .description(
              "The most rows to write in a second, over all threads of this processor on one"
                  + " node. If not set, there is no limit.")
          .build();

  /** These properties do not affect the output, so changing them does not abandon a scan. */
  public static final List<PropertyDescriptor> SPEED =
      ImmutableList.of(THREADS, DATA_RATE, RECORD_RATE);

  static final String LOST_DIGITS =
      "NiFi's Record Writers cut times to milliseconds. To keep microseconds, set Type Mapping to "
          + TypeMapping.TEXT_TIMES.getDisplayName()
          + ", or leave Record Writer unset.";

  private static final int MOST_INFERRED_THREADS = 8;
  private static final long HEAP_PER_THREAD = 256 << 20;

  private OutputProperties() {}

  static TypeMapping mapping(PropertyContext context) {
    return PropertyValues.choice(context, TYPE_MAPPING, TypeMapping.class);
  }

  public static OutputFormat format(PropertyContext context, BoundScan scan, ComponentLog log) {
    return format(context, scan.columns, scan.request.zone(), log);
  }

  static OutputFormat format(
      PropertyContext context, OutputColumns columns, ZoneId zone, ComponentLog log) {
    TypeMapping mapping = mapping(context);
    PropertyValue writer = context.getProperty(WRITER);
    if (writer.isSet()) {
      return OutputFormat.records(
          writer.asControllerService(RecordSetWriterFactory.class), log, columns, mapping, zone);
    }
    switch (PropertyValues.choice(context, FORMAT, ContentFormat.class)) {
      case CSV:
        return new CsvFormat(
            columns,
            mapping,
            CSV.dialect(context),
            context.getProperty(FOR_SPREADSHEETS).asBoolean());
      case JSON:
        return new JsonFormat(columns, mapping);
      case PARQUET:
        return new ParquetFormat(columns, mapping);
      default:
        return OutputFormat.avro(columns, mapping);
    }
  }

  public static void warnOfLostDigits(SplitCopier copier, ComponentLog log) {
    if (copier.format().cutsMicroseconds()) {
      log.warn("{}: {}", copier.scan().request.label(), LOST_DIGITS);
    }
  }

  public static int threads(PropertyContext context) {
    if (context.getProperty(THREADS).isSet()) {
      return context.getProperty(THREADS).asInteger();
    }
    Runtime runtime = Runtime.getRuntime();
    long affordable = Math.max(1, Math.round((double) runtime.maxMemory() / HEAP_PER_THREAD));
    return (int)
        Math.min(affordable, Math.min(runtime.availableProcessors(), MOST_INFERRED_THREADS));
  }

  public static RateLimiter rateLimiter(PropertyContext context, BooleanSupplier running) {
    PropertyValue records = context.getProperty(RECORD_RATE);
    PropertyValue bytes = context.getProperty(DATA_RATE);
    return new RateLimiter(
        running,
        records.isSet() ? new Throttle(records.asLong()) : null,
        bytes.isSet() ? new Throttle(bytes.asDataSize(DataUnit.B)) : null);
  }
}
