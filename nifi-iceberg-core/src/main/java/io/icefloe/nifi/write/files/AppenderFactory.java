package io.icefloe.nifi.write.files;

import io.icefloe.nifi.convert.RowSizes;
import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.parquet.write.ParquetAppender;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.SoundMetrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.OutputFile;

/**
 * Opens data or delete files of one schema and format. Parquet files get a {@link ParquetAppender}
 * if that serves them, and everything else gets Iceberg's own writer.
 */
final class AppenderFactory {
  private final Schema schema;
  private final RowSizes rowSizes;
  private final FileSettings settings;
  private final BufferSizes buffers;
  private final SoundMetrics metrics;

  private final boolean hasOrcTimestamps;

  AppenderFactory(Schema schema, FileSettings settings, MetricsConfig metrics) {
    this.schema = schema;
    this.rowSizes = new RowSizes(schema.asStruct());
    this.settings = settings;
    this.buffers = new BufferSizes(settings, schema);
    this.metrics = new SoundMetrics(schema, metrics);
    this.hasOrcTimestamps = settings.format() == FileFormat.ORC && OrcTimestamps.occurIn(schema);
  }

  /** Throws {@code BadRecord} for a row that this file format would read back changed. */
  void check(Record row) {
    if (hasOrcTimestamps) {
      OrcTimestamps.check(row);
    }
  }

  /** Measures the rows of this schema. */
  RowSizes rowSizes() {
    return rowSizes;
  }

  FileFormat format() {
    return settings.format();
  }

  long leastUsefulMemory() {
    return buffers.leastUseful();
  }

  OpenFile open(OutputFile file, long memory) {
    settings.checkCodec();
    Map<String, String> properties = buffers.within(memory);
    boolean direct =
        format() == FileFormat.PARQUET
            && FastPaths.areOn()
            && ParquetAppender.serves(schema, properties);
    IcebergLibrary library = IcebergLibrary.INSTANCE;
    try {
      return new OpenFile(
          file.location(),
          direct
              ? new ParquetAppender(file, schema, properties)
              : library.newAppender(file, format(), schema, properties),
          direct ? row -> row : library.rowsForAppender(format(), schema),
          metrics,
          settings.targetSize());
    } catch (IOException e) {
      throw new UncheckedIOException("Could not create " + file.location(), e);
    }
  }
}
