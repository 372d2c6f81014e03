package io.icefloe.nifi.sandbox.spark;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore.HMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.TProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive 2.3.10's metastore on loopback. It has no lock tables, and it does check an alter's
 * condition.
 */
public final class LocklessMetastoreMain {
  private LocklessMetastoreMain() {}

  /** Takes the port. */
  public static void main(String[] args) throws Exception {
    HiveConf conf = new HiveConf();
    conf.set("datanucleus.schema.autoCreateAll", "true");
    conf.set("hive.metastore.schema.verification", "false");

    TProcessor processor =
        new TUGIBasedProcessor<>(
            RetryingHMSHandler.getProxy(conf, new HMSHandler("sandbox", conf, false), false));
    TServerSocket socket =
        new TServerSocket(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(socket)
                .processor(processor)
                .transportFactory(new TUGIContainingTransport.Factory()))
        .serve();
  }
}
