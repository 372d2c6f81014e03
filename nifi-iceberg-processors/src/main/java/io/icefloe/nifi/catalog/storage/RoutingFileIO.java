package io.icefloe.nifi.catalog.storage;

import io.icefloe.nifi.catalog.s3.S3Store;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Sends each location to S3 or to Hadoop by its scheme, since one catalog can have tables on both,
 * and so can one table.
 */
public final class RoutingFileIO
    implements FileIO, SupportsPrefixOperations, SupportsBulkOperations {
  private static final long serialVersionUID = 1L;

  private final DoAsFileIO hadoop;
  private final S3Store s3;

  public RoutingFileIO(DoAsFileIO hadoop, S3Store s3) {
    this.hadoop = hadoop;
    this.s3 = s3;
  }

  private FileIO files(String location) {
    return S3Store.serves(location) ? s3 : hadoop;
  }

  private SupportsPrefixOperations folders(String location) {
    return S3Store.serves(location) ? s3 : hadoop;
  }

  @Override
  public InputFile newInputFile(String location) {
    return files(location).newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return files(location).newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return files(location).newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    files(location).deleteFile(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    List<String> objects = new ArrayList<>();
    for (String location : locations) {
      if (S3Store.serves(location)) {
        objects.add(location);
      } else {
        hadoop.deleteFile(location);
      }
    }
    if (!objects.isEmpty()) {
      s3.deleteFiles(objects);
    }
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return folders(prefix).listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    folders(prefix).deletePrefix(prefix);
  }
}
