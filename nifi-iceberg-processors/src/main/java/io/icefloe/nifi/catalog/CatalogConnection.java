package io.icefloe.nifi.catalog;

import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.io.CloseableGroup;

/** Everything that one enabled service holds: its settings, its user and its connections. */
final class CatalogConnection implements Closeable {
  private final Configuration conf;
  private final HadoopUser user;
  private final DoAsFileIO storage;
  private final CloseableGroup owned = new CloseableGroup();

  CatalogConnection(Configuration conf, HadoopUser user) {
    this.conf = conf;
    this.user = user;
    this.storage = new DoAsFileIO(conf, user);
    owned.setSuppressCloseFailure(true);
    own(storage::release);
  }

  Configuration conf() {
    return conf;
  }

  HadoopUser hadoopUser() {
    return user;
  }

  DoAsFileIO storage() {
    return storage;
  }

  /** Registers a resource to be closed with this connection, before the user is logged out. */
  void own(Closeable resource) {
    owned.addCloseable(resource);
  }

  @Override
  public void close() throws IOException {
    owned.addCloseable(user);
    owned.close();
  }
}
