package io.icefloe.nifi.sandbox.crash;

import io.icefloe.nifi.sandbox.Metastore;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.TException;

/** Sees commits and locks in the metastore itself, sooner than a table's reader would. */
final class MetastoreWatch implements CommitWatch {

  private final HiveMetaStoreClient client;

  MetastoreWatch(Metastore metastore) throws TException {
    HiveConf conf = new HiveConf();
    conf.setVar(HiveConf.ConfVars.METASTOREURIS, metastore.uri());
    client = new HiveMetaStoreClient(conf);
  }

  @Override
  public String metadataLocation(TableIdentifier table) throws TException {
    return client
        .getTable(table.namespace().toString(), table.name())
        .getParameters()
        .get("metadata_location");
  }

  @Override
  public boolean holdsLock() throws TException {
    return client.showLocks(new ShowLocksRequest()).getLocksSize() > 0;
  }

  @Override
  public void close() {
    client.close();
  }
}
