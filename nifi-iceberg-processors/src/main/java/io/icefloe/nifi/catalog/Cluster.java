package io.icefloe.nifi.catalog;

import io.icefloe.nifi.catalog.storage.ActingFileIO;
import io.icefloe.nifi.catalog.storage.Identity;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.io.CloseableGroup;

/** Everything that one enabled service holds: its settings, its user and its connections. */
final class Cluster implements Closeable {
  private final Configuration conf;
  private final Identity identity;
  private final ActingFileIO storage;
  private final CloseableGroup owned = new CloseableGroup();

  Cluster(Configuration conf, Identity identity) {
    this.conf = conf;
    this.identity = identity;
    this.storage = new ActingFileIO(conf, identity);
    owned.setSuppressCloseFailure(true);
    own(storage::release);
  }

  Configuration conf() {
    return conf;
  }

  Identity identity() {
    return identity;
  }

  ActingFileIO storage() {
    return storage;
  }

  /** Closes {@code resource} with the rest, while the user is still logged in. */
  void own(Closeable resource) {
    owned.addCloseable(resource);
  }

  @Override
  public void close() throws IOException {
    owned.addCloseable(identity);
    owned.close();
  }
}
