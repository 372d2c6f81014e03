package io.icefloe.nifi.write.files;

import io.icefloe.nifi.iceberg11.ParquetUuidRows;
import io.icefloe.nifi.iceberg11.SoundMetrics;
import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.parquet.write.FlatAppender;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;

/** Opens files of one schema and format. */
final class AppenderFactory {
  private final Schema schema;
  private final FileSettings settings;
  private final BufferSizes buffers;
  private final SoundMetrics metrics;
  private final UnaryOperator<Record> preparation;
  private final boolean hasOrcTimestamps;

  AppenderFactory(Schema schema, FileSettings settings, MetricsConfig metrics) {
    this.schema = schema;
    this.settings = settings;
    this.buffers = new BufferSizes(settings, schema);
    this.metrics = new SoundMetrics(schema, metrics);
    this.preparation =
        settings.format() == FileFormat.PARQUET ? ParquetUuidRows.toBytes(schema) : row -> row;
    this.hasOrcTimestamps = settings.format() == FileFormat.ORC && OrcTimestamps.occurIn(schema);
  }

  /** Rejects, as a bad record, a row that the format would not give back as it is. */
  void check(Record row) {
    if (hasOrcTimestamps) {
      OrcTimestamps.check(row);
    }
  }

  FileFormat format() {
    return settings.format();
  }

  long leastUsefulMemory() {
    return buffers.leastUseful();
  }

  OpenFile open(OutputFile file, long memory) {
    settings.checkCodec();
    try {
      FileAppender<Record> appender = appender(file, buffers.within(memory));
      return new OpenFile(file.location(), appender, preparation, metrics, settings.targetSize());
    } catch (IOException e) {
      throw new UncheckedIOException("Could not create " + file.location(), e);
    }
  }

  private FileAppender<Record> appender(OutputFile file, Map<String, String> properties)
      throws IOException {
    switch (settings.format()) {
      case PARQUET:
        if (FastPaths.areOn() && FlatAppender.serves(schema, properties)) {
          return new FlatAppender(file, schema, properties);
        }
        return Parquet.write(file)
            .schema(schema)
            .setAll(properties)
            .metricsConfig(SoundMetrics.FULL)
            .createWriterFunc(GenericParquetWriter::buildWriter)
            .build();
      case ORC:
        return ORC.write(file)
            .schema(schema)
            .setAll(properties)
            .metricsConfig(SoundMetrics.FULL)
            .createWriterFunc(GenericOrcWriter::buildWriter)
            .build();
      case AVRO:
        return Avro.write(file)
            .schema(schema)
            .setAll(properties)
            .metricsConfig(SoundMetrics.FULL)
            .createWriterFunc(DataWriter::create)
            .build();
      default:
        throw new IllegalArgumentException("Not a format for rows: " + settings.format());
    }
  }
}
