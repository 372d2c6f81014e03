package io.icefloe.nifi.catalog.hive;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.error.Fault;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.hadoop.security.SaslPropertiesResolver;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.http.ssl.SSLContextBuilder;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.transport.TFramedTransport;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;

/**
 * Opens Thrift connections to a metastore as one user.
 *
 * <p>Hive's own client is not used. It repeats a commit whose reply was lost (see {@link
 * MetastoreClient}), reads any hive-site.xml that it finds, and takes its user from static state.
 * {@code KerberosIT.twoPrincipalsEachActAsThemselves} checks that two services keep their own
 * users.
 */
public final class MetastoreConnector {
  private static final int CONNECT_MILLIS = 10_000;

  /**
   * The limit on a Thrift string or container, the same as Hive's. Without it, the reply of a
   * server that is not a metastore could be read as a huge length and allocated.
   */
  private static final int LONGEST_VALUE = 100 << 20;

  private final MetastoreSettings settings;
  private final Configuration conf;
  private final HadoopUser hadoopUser;

  public MetastoreConnector(MetastoreSettings settings, HadoopUser hadoopUser) {
    this.settings = settings;
    this.conf = settings.conf;
    this.hadoopUser = hadoopUser;
  }

  /** Throws a fault unless a metastore answers there. */
  public void probe(HostAndPort address) {
    try (MetastoreConnection connection = open(address)) {
      connection.client.get_all_databases();
    } catch (TException e) {
      throw MetastoreConnection.isBroken(e) ? explain(address, e) : Fault.of(e);
    }
  }

  MetastoreConnection open(HostAndPort address) {
    String userName = hadoopUser.user().getUserName();
    Socket socket = new Socket();
    try {
      socket.setTcpNoDelay(true);
      socket.setKeepAlive(true);
      socket.setSoTimeout(settings.timeoutMillis);
      socket.connect(
          new InetSocketAddress(address.getHost(), address.getPort()),
          Math.min(CONNECT_MILLIS, settings.timeoutMillis));
      TTransport transport = new TSocket(is("use.SSL") ? secure(socket, address) : socket);
      if (is("sasl.enabled")) {
        return new MetastoreConnection(address, socket, client(authenticate(transport, address)));
      }
      Client client =
          client(
              is("thrift.framed.transport.enabled") ? new TFramedTransport(transport) : transport);
      client.set_ugi(userName, new ArrayList<>());
      return new MetastoreConnection(address, socket, client);
    } catch (IOException | TException | GeneralSecurityException | RuntimeException e) {
      IOUtils.closeQuietly(socket);
      throw explain(address, e);
    }
  }

  private boolean is(String flag) {
    return conf.getBoolean("hive.metastore." + flag, false);
  }

  private Client client(TTransport transport) {
    return new Client(
        is("thrift.compact.protocol.enabled")
            ? new TCompactProtocol(transport, LONGEST_VALUE, LONGEST_VALUE)
            : new TBinaryProtocol(transport, LONGEST_VALUE, LONGEST_VALUE, true, true));
  }

  private Socket secure(Socket plain, HostAndPort address)
      throws IOException, GeneralSecurityException {
    SSLContextBuilder context = SSLContextBuilder.create();
    String truststore = conf.getTrimmed("hive.metastore.truststore.path", "");
    if (!truststore.isEmpty()) {
      context.loadTrustMaterial(
          new File(truststore), conf.getPassword("hive.metastore.truststore.password"));
    }
    SSLSocket socket =
        (SSLSocket)
            context
                .build()
                .getSocketFactory()
                .createSocket(plain, address.getHost(), address.getPort(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  private TTransport authenticate(TTransport plain, HostAndPort address) throws IOException {
    // Only the service and host are used below. Kerberos finds the realm from the host and
    // krb5.conf, so the default pattern has a placeholder for it.
    String pattern = conf.getTrimmed(MetastoreSettings.PRINCIPAL, "hive/_HOST@REALM");
    List<String> principal =
        Splitter.onPattern("[/@]")
            .splitToList(SecurityUtil.getServerPrincipal(pattern, address.getHost()));
    if (principal.size() != 3) {
      throw new IOException(MetastoreSettings.PRINCIPAL + " is not like hive/_HOST@EXAMPLE.COM");
    }
    return hadoopUser.act(
        () -> {
          TTransport sasl =
              new TSaslClientTransport(
                  "GSSAPI",
                  null,
                  principal.get(0),
                  principal.get(1),
                  SaslPropertiesResolver.getInstance(conf).getDefaultProperties(),
                  null,
                  plain);
          sasl.open();
          return sasl;
        });
  }

  /**
   * Describes a failed connection. The fault is always temporary, because it is a problem of the
   * service and not of any FlowFile.
   */
  Fault explain(HostAndPort address, Exception e) {
    Throwable root = Throwables.getRootCause(e);
    return Fault.temporary(
        String.format(
            "the metastore at thrift://%s did not answer (%s). %s",
            address, Fault.describe(root), advice(address, root)),
        e);
  }

  private String advice(HostAndPort address, Throwable root) {
    if (MetastoreConnection.isInternalError(root)) {
      return "See its log. Its database may be down, or lack Hive's lock tables, such as"
          + " HIVE_LOCKS, which schematool creates.";
    }
    if (address.getPort() == 10_000
        || address.getPort() == 10_001
        || root instanceof TApplicationException) {
      return "That looks like HiveServer2 or another service. The metastore, which must be Hive"
          + " 2.3 or later, usually has port 9083: see hive.metastore.uris in hive-site.xml.";
    }
    if (root instanceof UnknownHostException) {
      return "Check the host's spelling, and DNS or /etc/hosts on the NiFi nodes.";
    }
    if (root instanceof ConnectException || root instanceof SocketTimeoutException) {
      return "Check that it is up and that NiFi can reach that port.";
    }
    if (is("use.SSL") && !is("sasl.enabled")) {
      return "Check that it is up and uses TLS, and that hive.metastore.truststore.path and"
          + " hive.metastore.truststore.password open a store that trusts its certificate.";
    }
    return is("sasl.enabled")
        ? "Check that it is up and uses Kerberos, and that "
            + MetastoreSettings.PRINCIPAL
            + " and hadoop.rpc.protection are as in the cluster's hive-site.xml and core-site.xml."
        : "Check that it is up and that this is its port, usually 9083, and not HiveServer2's. If"
            + " it uses Kerberos, set Kerberos User Service.";
  }
}
