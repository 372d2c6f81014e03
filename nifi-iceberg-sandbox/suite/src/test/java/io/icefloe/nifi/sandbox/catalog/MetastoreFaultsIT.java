package io.icefloe.nifi.sandbox.catalog;

import static io.icefloe.nifi.sandbox.catalog.MetastoreProxy.ALTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.SharedMetastore;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.hive.HiveCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits while the network, the metastore or another writer misbehaves. */
class MetastoreFaultsIT {
  private static final String DATABASE = "metastore_faults";
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static Metastore metastore;

  @RegisterExtension final Services services = new Services();
  private final TableIdentifier name = TableIdentifier.of(DATABASE, "t" + TABLES.incrementAndGet());
  private final MetastoreProxy proxy = new MetastoreProxy(metastore);

  @BeforeAll
  static void createDatabase() {
    metastore = SharedMetastore.get();
    metastore.catalog().createNamespace(Namespace.of(DATABASE));
  }

  @BeforeEach
  void createTable() {
    metastore.catalog().createTable(name, Orders.SCHEMA);
  }

  @AfterEach
  void closeProxy() {
    proxy.close();
  }

  private Catalog catalog(Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(more);
    properties.putIfAbsent("hive-metastore-uri", proxy.uri());
    properties.putIfAbsent("iceberg.hive.lock-timeout-ms", "500");
    properties.put("iceberg.hive.lost-reply-wait-ms", "300");
    return services.enable(new HiveCatalogService(), properties);
  }

  private Table table() {
    return catalog(Map.of()).loadTable(name);
  }

  private List<Long> stored() {
    return Orders.ids(metastore.catalog().loadTable(name));
  }

  private List<ShowLocksResponseElement> locks() {
    return Hive.locks(metastore, name);
  }

  @Test
  void aCommitWhoseReplyIsLostSucceedsWithoutBeingSentAgain() {
    proxy.loseReply(ALTER);

    Orders.append(table(), 1);

    assertThat(proxy.alters()).isEqualTo(1);
    assertThat(stored()).containsExactly(1L);
    assertThat(locks()).isEmpty();
  }

  @Test
  void aCreationWhoseReplyIsLostSucceeds() {
    TableIdentifier created = TableIdentifier.of(DATABASE, "created");
    proxy.loseReply("create_table");

    Orders.append(catalog(Map.of()).createTable(created, Orders.SCHEMA), 1);

    assertThat(Orders.ids(metastore.catalog().loadTable(created))).containsExactly(1L);
  }

  @Test
  void aCommitThatCannotBeLookedUpIsUnknownAndKeepsItsFiles() {
    Table table = table();
    proxy.beforeReply(
        ALTER,
        () -> {
          proxy.down();
          return false;
        });

    assertThatThrownBy(() -> Orders.append(table, 1))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThat(stored()).containsExactly(1L);
    assertThat(locks()).hasSize(1);

    proxy.up();
    Orders.append(table, 2);
    assertThat(stored()).containsExactly(1L, 2L);
    assertThat(locks()).isEmpty();
  }

  @Test
  void aCommitWhoseRequestIsLostIsUnknownSinceItMayStillArrive() {
    Table table = table();
    proxy.loseRequest(ALTER);

    assertThatThrownBy(() -> Orders.append(table, 1))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThat(stored()).isEmpty();
  }

  @Test
  void aCommitNamesTheMetadataFileThatItExpectsToReplace() {
    Table table = table();
    String base = ((HasTableOperations) table).operations().current().metadataFileLocation();

    Orders.append(table, 1);

    assertThat(proxy.lastAlter())
        .containsPattern("(?s)expected_parameter_key.{4}metadata_location")
        .containsPattern("(?s)expected_parameter_value.{4}\\Q" + base);
  }

  @Test
  void aLockWhoseReplyIsLostIsNotLeftBehind() {
    Table table = table();
    proxy.loseReply("lock");

    assertThat(Fault.of(catchThrowable(() -> Orders.append(table, 1))).isTemporary()).isTrue();
    assertThat(locks()).isEmpty();
    assertThat(stored()).isEmpty();
  }

  @Test
  void aLockThatExpiresBeforeTheCommitStopsIt() {
    Table table = table();
    proxy.beforeReply("lock", this::expireLocks);

    assertThatThrownBy(() -> Orders.append(table, 1)).hasMessageContaining("lock expired");
    assertThat(proxy.alters()).isZero();
  }

  @Test
  @Tag("full")
  void aLockThatExpiresDuringTheCommitBreaksTheTableOnlyForIcebergsOwnCatalog() {
    proxy.beforeReply(ALTER, this::expireLocks);
    Orders.append(table(), 1);
    assertThat(stored()).containsExactly(1L);

    Configuration conf = new Configuration();
    conf.setInt("iceberg.hive.lock-heartbeat-interval-ms", 100);
    HiveCatalog stock = new HiveCatalog();
    stock.setConf(conf);
    stock.initialize("stock", Map.of("uri", proxy.uri()));
    proxy.beforeReply(ALTER, this::expireLocksUntilAHeartbeatFails);
    assertThatThrownBy(() -> Orders.append(stock.loadTable(name), 2))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThatThrownBy(this::stored).isInstanceOf(NotFoundException.class);
  }

  private boolean expireLocks() {
    locks().forEach(lock -> Hive.unlock(metastore, lock.getLockid()));
    return true;
  }

  private boolean expireLocksUntilAHeartbeatFails() {
    expireLocks();
    Wait.pause(Duration.ofSeconds(3));
    return true;
  }

  @ParameterizedTest
  @ValueSource(strings = {"spark", "nifi-iceberg-1 another-jvm 7"})
  void anotherWritersLockGivesABoundedWaitThatNamesIt(String agent) {
    long lock = Hive.lock(metastore, name, agent);
    Table table = table();

    Fault fault = Fault.of(catchThrowable(() -> Orders.append(table, 1)));

    assertThat(fault.isTemporary()).isTrue();
    assertThat(fault).hasMessageContaining("metastore lock " + lock + ", held by carol on worker9");
    assertThat(locks()).extracting(ShowLocksResponseElement::getLockid).containsExactly(lock);
    Hive.unlock(metastore, lock);
    Orders.append(table, 1);
    assertThat(stored()).containsExactly(1L);
  }

  @Test
  void onlyANiFisLockIsReleasedOnceItHasExpired() {
    Map<String, String> quickExpiry = Map.of("hive.txn.timeout", "1ms");
    long foreign = Hive.lock(metastore, name, "spark");
    assertThatThrownBy(() -> Orders.append(catalog(quickExpiry).loadTable(name), 1))
        .hasMessageContaining("metastore lock " + foreign);
    Hive.unlock(metastore, foreign);

    Hive.lock(metastore, name, "nifi-iceberg-1 another-jvm 7");
    Orders.append(catalog(quickExpiry).loadTable(name), 1);

    assertThat(stored()).containsExactly(1L);
    assertThat(locks()).isEmpty();
  }

  @Test
  void survivesTheLossOfEitherOfTwoUris() {
    try (MetastoreProxy other = new MetastoreProxy(metastore)) {
      Table table =
          catalog(Map.of("hive-metastore-uri", proxy.uri() + "," + other.uri())).loadTable(name);
      Orders.append(table, 1);
      proxy.down();
      Orders.append(table, 2);
      proxy.up();
      other.down();
      Orders.append(table, 3);

      assertThat(List.of(proxy.alters(), other.alters())).containsExactly(2, 1);
      assertThat(stored()).containsExactly(1L, 2L, 3L);
    }
  }

  @Test
  @Tag("full")
  void reconnectsToARestartedMetastore() {
    Table table = catalog(Map.of("hive-metastore-uri", metastore.uri())).loadTable(name);
    metastore.kill();
    Fault fault;
    try {
      fault = Fault.of(catchThrowable(() -> Orders.append(table, 1)));
    } finally {
      metastore.start();
    }
    Orders.append(table, 2);

    assertThat(fault.isTemporary()).isTrue();
    assertThat(fault).hasMessageContaining(metastore.uri());
    assertThat(stored()).containsExactly(2L);
  }
}
