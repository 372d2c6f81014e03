package io.icefloe.nifi.sandbox.metastore;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HiveMetaStore.HMSHandler;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.events.EventCleanerTask;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive's metastore with its database in the working folder. Hive's own main class binds every
 * interface, so this one puts Hive's handler behind a Thrift server on loopback. System properties
 * set any other Hive key.
 */
public final class MetastoreMain {
  private static final String DATABASE = "metastore_db";

  private static final Map<String, String> SETTINGS =
      Map.of(
          "javax.jdo.option.ConnectionURL", "jdbc:derby:" + DATABASE + ";create=true",
          "datanucleus.schema.autoCreateAll", "true",
          "hive.metastore.schema.verification", "false",
          "hive.metastore.try.direct.sql", "false",
          "hive.metastore.disallow.incompatible.col.type.changes", "false",
          // The defaults of these two need Hive's query engine.
          "metastore.expression.proxy", DefaultPartitionExpressionProxy.class.getName(),
          "metastore.task.threads.always", EventCleanerTask.class.getName());

  private MetastoreMain() {}

  /** Takes the port. */
  public static void main(String[] args) throws Exception {
    SETTINGS.forEach(System.getProperties()::putIfAbsent);
    Configuration conf = MetastoreConf.newMetastoreConf();
    if (!Files.exists(Path.of(DATABASE))) {
      TxnDbUtil.prepDb(conf);
    }
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(conf, new HMSHandler("sandbox", conf, false), false);
    TServerSocket socket =
        new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(socket)
                .processor(new TUGIBasedProcessor<>(handler))
                .transportFactory(new TUGIContainingTransport.Factory()))
        .serve();
  }
}
