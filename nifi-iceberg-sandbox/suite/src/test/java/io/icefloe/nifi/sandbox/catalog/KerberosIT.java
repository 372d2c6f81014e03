package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.catalog.HadoopCatalogService;
import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.io.IOException;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.security.krb.KerberosKeytabUser;
import org.apache.nifi.security.krb.KerberosUser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A metastore and HDFS behind a real KDC. */
@Tag("full")
class KerberosIT {
  private static final String KRB5 = "java.security.krb5.conf";
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static Kdc kdc;
  private static HadoopCluster secured;

  @RegisterExtension final Services services = new Services();
  private final TableIdentifier name =
      TableIdentifier.of("default", "k" + TABLES.incrementAndGet());

  /** What NiFi's keytab service does, which is not published as a library. */
  private static final class Keytab extends AbstractControllerService
      implements KerberosUserService {
    private final String principal;
    private final String file;
    private volatile KerberosUser last;

    Keytab(String user, String keytabOf) {
      principal = user + "@" + Kdc.REALM;
      file = kdc.keytab(keytabOf);
    }

    @Override
    public KerberosUser createKerberosUser() {
      last = new KerberosKeytabUser(principal, file);
      return last;
    }

    @SuppressWarnings("removal")
    Instant lastTicketEnds() {
      Subject subject =
          last.doAs(
              (PrivilegedAction<Subject>) () -> Subject.getSubject(AccessController.getContext()));
      return subject.getPrivateCredentials(KerberosTicket.class).stream()
          .filter(ticket -> ticket.getServer().getName().startsWith("krbtgt/"))
          .map(ticket -> ticket.getEndTime().toInstant())
          .findFirst()
          .orElseThrow();
    }
  }

  @BeforeAll
  static void start() {
    kdc = new Kdc();
    secured = HadoopCluster.secured(kdc);
  }

  @AfterAll
  static void stop() {
    secured.close();
    kdc.close();
    System.clearProperty(KRB5);
  }

  @BeforeEach
  void askForLongTickets() {
    System.setProperty(KRB5, kdc.configuration(Duration.ofHours(1)));
  }

  /** Each test starts like a NiFi in which nobody has logged in yet. */
  @AfterEach
  void forgetLogins() {
    UserGroupInformation.reset();
  }

  private static CsvFlow as(Keytab user, CsvFlow flow, Map<String, String> properties) {
    properties.put("kerberos-user-service", "keytab");
    return flow.add("keytab", user, Map.of()).on(properties);
  }

  private static CsvFlow as(String user, CsvFlow flow) {
    return as(new Keytab(user, user), flow, secured.bySiteFiles());
  }

  @Test
  void twoPrincipalsEachActAsThemselves() {
    TableIdentifier own = TableIdentifier.of("alices", "orders");
    TableIdentifier other = TableIdentifier.of("default", "bobs");
    try (CsvFlow alice = as("alice", CsvFlow.put(own));
        CsvFlow bob = as("bob", CsvFlow.put(other));
        CsvFlow intruder = as("bob", CsvFlow.put(own))) {
      // The metastore makes this folder as its caller, writable by nobody else.
      ((SupportsNamespaces) alice.catalog()).createNamespace(own.namespace());
      Table hers = alice.catalog().createTable(own, Orders.SCHEMA);
      Table his = bob.catalog().createTable(other, Orders.SCHEMA);
      alice.send(CsvFlow.csv(0, 10));
      bob.send(CsvFlow.csv(10, 20));
      intruder.runner.enqueue(CsvFlow.csv(20, 30));
      intruder.runner.run();

      assertThat(owners(hers)).containsOnly("alice");
      assertThat(owners(his)).containsOnly("bob");
      assertThat(intruder.errors())
          .singleElement()
          .asString()
          .contains(own + ": permission was denied", "user=bob");
      assertThat(Orders.ids(hers)).isEqualTo(CsvFlow.ids(0, 10));
    }
  }

  private static List<String> owners(Table table) {
    var files = ((SupportsPrefixOperations) table.io()).listPrefix(table.location());
    return StreamSupport.stream(files.spliterator(), false)
        .map(file -> ((HadoopInputFile) table.io().newInputFile(file.location())).getStat())
        .map(status -> status.getOwner())
        .toList();
  }

  @Test
  void keepsWorkingPastTheTicketsLifetime() throws IOException {
    System.setProperty(KRB5, kdc.configuration(Duration.ofSeconds(10)));
    Keytab alice = new Keytab("alice", "alice");
    Map<String, String> reconnecting = secured.bySiteFiles();
    reconnecting.put("ipc.client.connection.maxidletime", "200");
    try (MetastoreProxy proxy = new MetastoreProxy(secured.metastore())) {
      reconnecting.put("hive-metastore-uri", proxy.uri());
      try (CsvFlow put = as(alice, CsvFlow.put(name), reconnecting);
          CsvFlow scan = as(new Keytab("alice", "alice"), CsvFlow.scan(name), reconnecting)) {
        Table table = put.catalog().createTable(name, Orders.SCHEMA);
        put.send(CsvFlow.csv(0, 10));
        assertThat(scan.scanIds()).isEqualTo(CsvFlow.ids(0, 10));
        PositionOutputStream open = table.io().newOutputFile(table.location() + "/open").create();
        Instant end = alice.lastTicketEnds();
        assertThat(end).isBefore(Instant.now().plusSeconds(11));

        Wait.until("the tickets have expired", () -> Instant.now().isAfter(end.plusSeconds(2)));
        proxy.down();
        proxy.up();

        open.write(1);
        open.close();
        put.send(CsvFlow.csv(10, 20));
        assertThat(scan.set("split-size", "1 KB").set("read-threads", "2").scanIds())
            .isEqualTo(CsvFlow.ids(0, 20));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void copiesBetweenTwoClustersOfOneNameWhicheverComesFirst(boolean securedFirst) {
    Map<String, String> plain = Clusters.plain().byShortcut();
    Keytab alice = new Keytab("alice", "alice");
    Map<String, String> kerberos = secured.byShortcut();
    kerberos.put("hive.metastore.kerberos.principal", Kdc.HIVE + "@" + Kdc.REALM);
    kerberos.put("dfs.namenode.kerberos.principal", Kdc.HDFS + "@" + Kdc.REALM);
    kerberos.put("dfs.data.transfer.protection", "authentication");

    try (CsvFlow scan =
        securedFirst ? as(alice, CsvFlow.scan(name), kerberos) : CsvFlow.scan(name).on(plain)) {
      Table source = scan.catalog().createTable(name, Orders.SCHEMA);
      Orders.append(source, 1);
      try (CsvFlow put =
          securedFirst ? CsvFlow.put(name).on(plain) : as(alice, CsvFlow.put(name), kerberos)) {
        Table target = put.catalog().createTable(name, Orders.SCHEMA);
        Orders.append(target, 2);

        put.send(scan.send("").get(0).getContent());

        assertThat(target.location()).isEqualTo(source.location());
        assertThat(Orders.ids(source)).containsExactly(1L);
        assertThat(Orders.ids(target)).containsExactly(1L, 2L);
      }
    }
  }

  @Test
  void aServiceWithoutKerberosIsToldToSetIt() {
    var steps = services.verify(new HiveCatalogService(), secured.byShortcut());
    Map<String, String> folders = secured.byShortcut();
    folders.remove("hive-metastore-uri");
    folders.put("warehouse-path", HadoopCluster.WAREHOUSE);

    assertThat(steps.get(0)).startsWith("FAILED Metastore").contains("set Kerberos User Service");
    assertThat(services.verify(new HadoopCatalogService(), folders).get(0))
        .startsWith("FAILED Warehouse: The cluster demands Kerberos");
  }

  @Test
  void verifyLogsInAndOutAgain() {
    Keytab alice = new Keytab("alice", "alice");
    try (CsvFlow flow = as(alice, CsvFlow.put(name), secured.bySiteFiles())) {
      List<ConfigVerificationResult> steps = flow.verifyCatalog();

      assertThat(steps).hasSize(4).allMatch(step -> step.getOutcome() == Outcome.SUCCESSFUL);
      assertThat(steps.get(0).getExplanation()).contains("alice@EXAMPLE.COM");
      assertThat(alice.last.isLoggedIn()).isFalse();
    }
  }

  @Test
  void aWrongKeytabIsNamedAndFailsNoFlowFile() {
    try (CsvFlow flow = as(new Keytab("alice", "bob"), CsvFlow.put(name), secured.bySiteFiles())) {
      assertThat(flow.verifyCatalog())
          .singleElement()
          .matches(step -> step.getExplanation().contains("login of alice@EXAMPLE.COM failed"));
      assertThat(Fault.of(catchThrowable(() -> flow.catalog().loadTable(name))))
          .matches(Fault::isTemporary);
    }
  }
}
