package io.icefloe.nifi.compat;

import java.io.IOException;
import java.io.UncheckedIOException;
import javax.annotation.Nullable;
import org.apache.iceberg.io.InputFile;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Parquet files below the level of Iceberg's reader, whose row group filters take every time for
 * microseconds and, before 1.5.0, throw on INT96.
 */
public final class ParquetFiles {
  private ParquetFiles() {}

  public static ParquetFileReader open(InputFile file) throws IOException {
    return ParquetFileReader.open(new ParquetInput(file), options().build());
  }

  /** Opens only the row groups that belong to a range of bytes. */
  public static ParquetFileReader open(InputFile file, long start, long length) throws IOException {
    return ParquetFileReader.open(
        new ParquetInput(file), options().withRange(start, start + length).build());
  }

  /** The default options would parse Hadoop's XML files for each file opened. */
  private static ParquetReadOptions.Builder options() {
    ParquetConfiguration conf = new PlainParquetConfiguration();
    return ParquetReadOptions.builder(conf).withCodecFactory(new PageCodecs(conf));
  }

  /** Reads the footer, to tell whether a filter on times can use the file's statistics. */
  public static boolean keepsTimesInMicros(InputFile file) {
    try (ParquetFileReader reader = open(file)) {
      return reader.getFileMetaData().getSchema().getColumns().stream()
          .noneMatch(column -> hasForeignUnit(column.getPrimitiveType()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the column is a time or timestamp that is not in microseconds. */
  public static boolean hasForeignUnit(PrimitiveType stored) {
    TimeUnit unit = unit(stored);
    return stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96
        || (unit != null && unit != TimeUnit.MICROS);
  }

  public static @Nullable TimeUnit unit(PrimitiveType stored) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (logical instanceof TimeLogicalTypeAnnotation) {
      return ((TimeLogicalTypeAnnotation) logical).getUnit();
    }
    return logical instanceof TimestampLogicalTypeAnnotation
        ? ((TimestampLogicalTypeAnnotation) logical).getUnit()
        : null;
  }
}
