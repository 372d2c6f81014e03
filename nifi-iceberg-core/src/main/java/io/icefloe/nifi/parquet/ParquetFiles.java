package io.icefloe.nifi.parquet;

import java.io.IOException;
import org.apache.iceberg.io.InputFile;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;

/** Opens Parquet files without Hadoop, and with their pages' checksums checked. */
public final class ParquetFiles {
  /** The key of the footer entry in which Iceberg's writers keep the Iceberg schema. */
  public static final String SCHEMA_KEY = "iceberg.schema";

  private ParquetFiles() {}

  public static ParquetFileReader open(InputFile file) throws IOException {
    // The default options would parse Hadoop's XML files for each file opened.
    ParquetConfiguration conf = new PlainParquetConfiguration();
    return ParquetFileReader.open(
        new ParquetInput(file),
        ParquetReadOptions.builder(conf)
            .withCodecFactory(new PageCodecs(conf))
            .usePageChecksumVerification(true)
            .build());
  }
}
