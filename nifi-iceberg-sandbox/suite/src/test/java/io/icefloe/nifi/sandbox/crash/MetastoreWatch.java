package io.icefloe.nifi.sandbox.crash;

import io.icefloe.nifi.sandbox.Metastore;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.TException;

/** Sees commits and locks in the metastore itself, sooner than a table's reader would. */
final class MetastoreWatch implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final HiveMetaStoreClient client;

  MetastoreWatch(Metastore metastore) throws TException {
    HiveConf conf = new HiveConf();
    conf.setVar(HiveConf.ConfVars.METASTOREURIS, metastore.uri());
    client = new HiveMetaStoreClient(conf);
  }

  /** Each commit writes a metadata file whose name starts with the next number. */
  int version(TableIdentifier table) throws TException {
    String location =
        client
            .getTable(table.namespace().toString(), table.name())
            .getParameters()
            .get("metadata_location");
    return Integer.parseInt(location.replaceFirst(".*/(\\d+)-[^/]*", "$1"));
  }

  /** Polls without a pause: NiFi records its side of a commit within milliseconds. */
  void awaitVersion(TableIdentifier table, int version) throws TException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (version(table) < version) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException(table + " never reached version " + version);
      }
    }
  }

  boolean holdsLock() throws TException {
    return client.showLocks(new ShowLocksRequest()).getLocksSize() > 0;
  }

  @Override
  public void close() {
    client.close();
  }
}
