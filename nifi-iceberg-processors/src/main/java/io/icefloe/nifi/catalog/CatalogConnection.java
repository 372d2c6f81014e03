package io.icefloe.nifi.catalog;

import io.icefloe.nifi.catalog.s3.S3Store;
import io.icefloe.nifi.catalog.storage.AdditionalLibraries;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.catalog.storage.RoutingFileIO;
import java.io.Closeable;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.FileIO;

/** Everything that one enabled service holds: its settings, its user and its connections. */
final class CatalogConnection implements Closeable {
  private final Configuration conf;
  private final HadoopUser user;

  private final DoAsFileIO hadoop;
  private final @Nullable S3Store s3;
  private final FileIO io;
  private final CloseableGroup owned = new CloseableGroup();

  /** Takes over {@code s3}, the store of the Storage Service if one is set. */
  CatalogConnection(
      Configuration conf, List<URL> libraries, HadoopUser user, @Nullable S3Store s3) {
    this.conf = conf;
    this.user = user;
    AdditionalLibraries.install(libraries, conf);
    this.hadoop = new DoAsFileIO(conf, user);
    this.s3 = s3;
    this.io = s3 == null ? hadoop : new RoutingFileIO(hadoop, s3);
    owned.setSuppressCloseFailure(true);
    owned.addCloseable((Closeable) hadoop::release);
    if (s3 != null) {
      owned.addCloseable((Closeable) s3::release);
    }
  }

  Configuration conf() {
    return conf;
  }

  HadoopUser hadoopUser() {
    return user;
  }

  DoAsFileIO hadoop() {
    return hadoop;
  }

  @Nullable
  S3Store s3() {
    return s3;
  }

  /** The storage of the catalog's tables, wherever they are. */
  FileIO io() {
    return io;
  }

  /** Registers a resource to be closed with this connection, before the user is logged out. */
  <T extends Closeable> T own(T resource) {
    owned.addCloseable(resource);
    return resource;
  }

  @Override
  public void close() throws IOException {
    owned.addCloseable(user);

    owned.close();
  }
}
