package io.icefloe.nifi.sandbox;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * Reaches an {@link S3Server}'s objects on its disk, so that what was stored can be judged without
 * any S3 client.
 */
public final class BucketDisk implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final String FOLDER = "buckets";

  private String folder = "";

  /** The settings that make one of Iceberg's catalogs use this class. */
  static Map<String, String> settings(Path buckets) {
    return Map.of(
        CatalogProperties.FILE_IO_IMPL, BucketDisk.class.getName(), FOLDER, buckets.toString());
  }

  @Override
  public void initialize(Map<String, String> settings) {
    folder = requireNonNull(settings.get(FOLDER));
  }

  private String local(String location) {
    return location.replaceFirst("^file:", "").replace("s3:/", folder);
  }

  /** Iceberg 1.1.0 reads ORC only from Hadoop's files. */
  @Override
  public InputFile newInputFile(String location) {
    return HadoopInputFile.fromLocation("file:" + local(location), new Configuration(false));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    OutputFile file = org.apache.iceberg.Files.localOutput(local(location));
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        return file.create();
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return file.createOrOverwrite();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return file.toInputFile();
      }
    };
  }

  @Override
  public void deleteFile(String location) {
    FileUtils.deleteQuietly(new File(local(location)));
  }
}
