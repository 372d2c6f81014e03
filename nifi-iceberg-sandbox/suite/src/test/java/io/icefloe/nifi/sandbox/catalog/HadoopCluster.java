package io.icefloe.nifi.sandbox.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Real HDFS with two NameNodes, always called mycluster, and a metastore whose warehouse it is. */
public final class HadoopCluster implements AutoCloseable {
  public static final String WAREHOUSE = "hdfs://mycluster/warehouse";

  private final Path folder = Scratch.folder("hdfs");
  private final int control = Loopback.freePort();
  private final int first = Loopback.freePort();
  private final int second = Loopback.freePort();
  private final Map<String, String> clientSettings = new HashMap<>();
  private final Map<String, String> serverSettings = new HashMap<>();
  private final Map<String, String> hiveSettings = new HashMap<>();
  private final ServerJvm hdfs =
      new ServerJvm(folder, Checkout.classPath("hdfs"), "io.icefloe.nifi.sandbox.hdfs.HdfsMain")
          .options("-Xmx768m", "--add-opens=java.base/java.lang=ALL-UNNAMED")
          .arguments("" + control, "" + first, "" + second);
  private Metastore metastore;

  public static HadoopCluster plain() {
    return new HadoopCluster().start();
  }

  static HadoopCluster plain(Kms kms) {
    HadoopCluster cluster = new HadoopCluster();
    cluster.serverSettings.put("hadoop.security.key.provider.path", kms.uri());
    return cluster.start();
  }

  static HadoopCluster secured(Kdc kdc) {
    HadoopCluster cluster = new HadoopCluster();
    String realm = "@" + Kdc.REALM;
    String krb5 = kdc.configuration(Duration.ofDays(1));
    cluster.hdfs.property("java.security.krb5.conf", krb5);
    cluster.clientSettings.putAll(
        Map.of(
            "hadoop.security.authentication", "kerberos",
            "dfs.namenode.kerberos.principal", Kdc.HDFS + realm,
            "dfs.data.transfer.protection", "authentication"));
    cluster.serverSettings.putAll(
        Map.of(
            "dfs.namenode.keytab.file",
            kdc.keytab(Kdc.HDFS),
            "dfs.datanode.kerberos.principal",
            Kdc.HDFS + realm,
            "dfs.datanode.keytab.file",
            kdc.keytab(Kdc.HDFS),
            "dfs.web.authentication.kerberos.principal",
            Kdc.HTTP + realm,
            "dfs.web.authentication.kerberos.keytab",
            kdc.keytab(Kdc.HTTP),
            "dfs.block.access.token.enable",
            "true",
            "ignore.secure.ports.for.testing",
            "true",
            "hadoop.proxyuser.hive.hosts",
            "*",
            "hadoop.proxyuser.hive.users",
            "*"));
    cluster.hiveSettings.putAll(
        Map.of(
            "java.security.krb5.conf",
            krb5,
            "hive.metastore.sasl.enabled",
            "true",
            "hive.metastore.kerberos.principal",
            Kdc.HIVE + realm,
            "hive.metastore.kerberos.keytab.file",
            kdc.keytab(Kdc.HIVE)));
    return cluster.start();
  }

  private HadoopCluster start() {
    serverSettings.putAll(clientSettings);
    serverSettings.put("dfs.heartbeat.interval", "1");
    serverSettings.put("dfs.replication", "1");
    SiteFile.write(folder.resolve("server-site.xml"), serverSettings);
    hdfs.start().awaitPort(control);
    clientSettings.putAll(
        Map.of(
            "fs.defaultFS", "hdfs://mycluster",
            "dfs.nameservices", "mycluster",
            "dfs.ha.namenodes.mycluster", "nn1,nn2",
            "dfs.namenode.rpc-address.mycluster.nn1", Loopback.HOST + ":" + first,
            "dfs.namenode.rpc-address.mycluster.nn2", Loopback.HOST + ":" + second,
            "dfs.client.failover.proxy.provider.mycluster",
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"));
    Path metastoreFolder = Scratch.folder("metastore");
    SiteFile.write(metastoreFolder.resolve("core-site.xml"), clientSettings);
    metastore = new Metastore(metastoreFolder, WAREHOUSE, hiveSettings).start();
    return this;
  }

  public Metastore metastore() {
    return metastore;
  }

  /** A catalog service's properties, with HDFS in the two fields. */
  public Map<String, String> byShortcut() {
    return new HashMap<>(
        Map.of(
            "hive-metastore-uri",
            metastore.uri(),
            "hdfs-nameservice",
            "mycluster",
            "hdfs-namenodes",
            Loopback.HOST + ":" + first + ", " + Loopback.HOST + ":" + second));
  }

  /** The same, with HDFS in dynamic properties. */
  public Map<String, String> byDynamicProperties() {
    Map<String, String> properties = new HashMap<>(clientSettings);
    properties.put("hive-metastore-uri", metastore.uri());
    return properties;
  }

  /** The same, with everything in site files. */
  public Map<String, String> bySiteFiles() {
    Map<String, String> hive = new HashMap<>(hiveSettings);
    hive.put("hive.metastore.uris", metastore.uri());
    Path hdfsSite = SiteFile.write(folder.resolve("hdfs-site.xml"), clientSettings);
    Path hiveSite = SiteFile.write(folder.resolve("hive-site.xml"), hive);
    return new HashMap<>(Map.of("hadoop-config-resources", hdfsSite + "," + hiveSite));
  }

  /** Leaves only a standby. */
  void stopActiveNameNode() {
    command("stop-active");
  }

  void promoteStandby() {
    command("promote-standby");
  }

  void restartStoppedNameNode() {
    command("restart-standby");
  }

  private void command(String command) {
    try (Socket socket = new Socket(Loopback.HOST, control)) {
      socket.getOutputStream().write(command.getBytes(UTF_8));
      socket.shutdownOutput();
      if (socket.getInputStream().read() < 0) {
        throw new IllegalStateException(command + " failed; see " + hdfs.log());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    metastore.close();
    hdfs.close();
  }
}
