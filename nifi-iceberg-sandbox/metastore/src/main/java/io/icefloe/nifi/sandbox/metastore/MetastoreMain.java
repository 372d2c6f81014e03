package io.icefloe.nifi.sandbox.metastore;

import java.net.InetAddress;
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
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.hadoop.hive.metastore.events.EventCleanerTask;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.hadoop.hive.metastore.utils.MetaStoreUtils;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportFactory;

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
    conf.set("fs.s3.impl", BucketFolders.class.getName());
    if (!Files.exists(Path.of(DATABASE))) {
      TxnDbUtil.prepDb(conf);
    }
    if (MetastoreConf.getBoolVar(conf, ConfVars.USE_THRIFT_SASL)) {
      serveWithKerberos(conf, args[0]);
    } else {
      serve(
          new TUGIBasedProcessor<>(handler(conf)), new TUGIContainingTransport.Factory(), args[0]);
    }
  }

  private static void serveWithKerberos(Configuration conf, String port) throws Exception {
    HadoopThriftAuthBridge.Server sasl =
        HadoopThriftAuthBridge.getBridge()
            .createServer(
                MetastoreConf.getVar(conf, ConfVars.KERBEROS_KEYTAB_FILE),
                MetastoreConf.getVar(conf, ConfVars.KERBEROS_PRINCIPAL),
                "");
    serve(
        sasl.wrapProcessor(new ThriftHiveMetastore.Processor<>(handler(conf))),
        sasl.createTransportFactory(MetaStoreUtils.getMetaStoreSaslProperties(conf, false)),
        port);
  }

  private static IHMSHandler handler(Configuration conf) throws TException {
    return RetryingHMSHandler.getProxy(conf, new HMSHandler("sandbox", conf, false), false);
  }

  private static void serve(TProcessor processor, TTransportFactory transport, String port)
      throws TException {
    TServerSocket socket =
        new TServerSocket(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(socket).processor(processor).transportFactory(transport))
        .serve();
  }
}
