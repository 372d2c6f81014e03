package io.icefloe.nifi.testing;

import io.icefloe.nifi.table.IcebergLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.parquet.schema.MessageType;

/** What the tests need from Iceberg itself, on either of the releases that they run on. */
public final class StockIceberg {
  /** The tag of tests that are about Iceberg 1.1.0 or the default NAR alone. */
  public static final String ONLY_1_1 = "iceberg-1.1";

  /** Whether the tests run on 1.1.0, whose own mistakes some of them show beside our result. */
  public static final boolean IS_1_1 = IcebergBuild.version().equals("1.1.0");

  private static final DynMethods.StaticMethod PARQUET_WRITER =
      DynMethods.builder("parquetWriter")
          .impl(GenericParquetWriter.class, "create", Schema.class, MessageType.class)
          .impl(GenericParquetWriter.class, "buildWriter", MessageType.class)
          .buildStatic();

  private StockIceberg() {}

  public static Function<MessageType, ParquetValueWriter<?>> parquetWriter(Schema schema) {
    return type -> IS_1_1 ? PARQUET_WRITER.invoke(type) : PARQUET_WRITER.invoke(schema, type);
  }

  /** Iceberg's generic writer, with the metrics that the properties ask for. */
  @SuppressWarnings("deprecation")
  public static FileAppender<Record> appender(
      OutputFile file, FileFormat format, Schema schema, Map<String, String> properties) {
    MetricsConfig metrics = MetricsConfig.fromProperties(properties);
    try {
      return switch (format) {
        case PARQUET ->
            Parquet.write(file)
                .schema(schema)
                .setAll(properties)
                .metricsConfig(metrics)
                .createWriterFunc(parquetWriter(schema))
                .build();
        case ORC ->
            ORC.write(file)
                .schema(schema)
                .setAll(properties)
                .metricsConfig(metrics)
                .createWriterFunc(GenericOrcWriter::buildWriter)
                .build();
        default ->
            Avro.write(file)
                .schema(schema)
                .setAll(properties)
                .metricsConfig(metrics)
                .createWriterFunc(DataWriter::create)
                .build();
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Turns a row into what that writer takes. */
  public static UnaryOperator<Record> storable(FileFormat format, Schema schema) {
    return IcebergLibrary.INSTANCE.rowsForAppender(format, schema);
  }
}
