package io.icefloe.nifi.sandbox.metastore;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Stands in for Hadoop's S3 driver, which needs 300 MB of libraries. A metastore only makes the
 * folders of namespaces and tables, and this makes them in its working folder.
 */
public final class BucketFolders extends RawLocalFileSystem {
  private @Nullable URI bucket;

  @Override
  public void initialize(URI location, Configuration conf) throws IOException {
    bucket = location.resolve("/");
    super.initialize(location, conf);
  }

  /** The superclass's constructor asks before there is a bucket. */
  @Override
  public URI getUri() {
    return bucket == null ? super.getUri() : bucket;
  }

  @Override
  public File pathToFile(Path path) {
    return new File(new File("buckets").getAbsoluteFile(), path.toUri().getPath());
  }

  @Override
  public boolean mkdirs(Path path) {
    File folder = pathToFile(path);
    return folder.mkdirs() || folder.isDirectory();
  }
}
