package io.icefloe.nifi.sandbox.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Extension;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** IcebergLookupService and ListIcebergTables on the metastore, in a NiFi that is not on UTC. */
@Tag("full")
@Tag(Nar.EACH)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LookupIT {
  private static final Schema PLACE =
      new Schema(
          optional(5, "city", Types.StringType.get()), optional(6, "opened", Types.DateType.get()));
  private static final Schema PRICES =
      new Schema(
          List.of(
              required(1, "item", Types.LongType.get()),
              required(2, "day", Types.DateType.get()),
              required(3, "price", Types.DecimalType.of(9, 2)),
              optional(4, "shop", PLACE.asStruct())),
          Set.of(1, 2));
  private static final LocalDate DAY = LocalDate.of(2024, 3, 1);
  private static final ObjectMapper JSON = new ObjectMapper();

  private static Sandbox sandbox;
  private static HiveCatalog catalog;

  @RegisterExtension final Services services = new Services();
  private Inbox inbox;
  private Path outbox;

  @BeforeAll
  static void boot() throws IOException {
    sandbox =
        Sandbox.start(Scratch.folder("lookup"), Platform.DEFAULT, ZoneId.of("America/Denver"));
    catalog = sandbox.metastore().catalog();
  }

  @AfterAll
  static void shutDown() {
    sandbox.close();
  }

  @Test
  @Order(1)
  void oneFlowCompactsEveryIcebergTableAndCountsItsSplits() throws Exception {
    List<Table> tables = List.of(prices("east.many_a"), prices("west.many_b"));
    for (Table table : tables) {
      Tables.append(table, List.of(price(2, "2.00")));
    }
    prices("west.other");
    createPlainCopyOf("west", "other", "many_plain");

    Flow flow = new Flow("Whole catalog");
    Service hive = sandbox.metastore().catalogService(flow);
    Processor list =
        flow.processor("List", Kind.LIST_ICEBERG_TABLES, Cell.at(0, 0))
            .set("catalog-service", hive)
            .set("table-pattern", "MANY_.*");
    flow.collect(list, "failure", Cell.at(1, 0));
    Processor maintain =
        onListedTable(flow, "Maintain", Kind.MAINTAIN_ICEBERG, hive, 1).set("min-input-files", "2");
    Processor scan = onListedTable(flow, "Scan", Kind.SCAN_ICEBERG, hive, 2);
    flow.connect(list, "success", maintain);
    flow.connect(maintain, "success", scan);
    flow.collect(scan, "success", Cell.at(0, 3));
    Group group = sandbox.nifi().upload(flow).enable().start();
    group.await("both tables are scanned", () -> group.queued("Scan", "success") == 2);
    group.stop();

    assertThat(group.queued("List") + group.queued("Maintain")).isZero();
    for (Table table : tables) {
      assertThat(Rows.of(table)).hasSize(2);
      assertThat(table.currentSnapshot().summary()).containsEntry("total-data-files", "1");
    }
    assertThat(sandbox.nifi().rest().get("/counters").findValuesAsText("name"))
        .contains("Splits Planned", "Splits Planned: east.many_a", "Records Read: west.many_b");
    assertThat(sandbox.nifi().loggedFaults()).isEmpty();
  }

  @Test
  @Order(2)
  void typedJsonGetsTheColumnsBesideItsOwn() throws IOException {
    prices("typed.prices");
    Flow flow = new Flow("Typed");
    Service reader = flow.service("In", Kind.JSON_READER).set("Date Format", "dd/MM/yyyy");
    lookUp(flow, "typed", reader)
        .set("result-record-path", "/")
        .set("result-contents", "record-fields");
    Group group = sandbox.nifi().upload(flow).enable().start();

    assertThat(
            enriched(
                """
                {"sku": 9, "sold": "01/03/2024"}
                {"sku": 1, "sold": "01/03/2024"}
                """))
        .map(record -> record.get("price").asText() + " " + record.at("/shop/city").asText())
        .containsExactly("null ", "1.25 Lyon");
    group.stop();
    assertThat(sandbox.nifi().loggedFaults()).isEmpty();
  }

  @Test
  @Order(3)
  void csvIsEnrichedThroughANewSnapshotAnOutageAndARestart() throws IOException {
    Table table = prices("shop.prices");
    Flow flow = new Flow("Text");
    lookUp(flow, "shop", Inbox.reader(flow, "In")).set("result-record-path", "/found");
    Group group = sandbox.nifi().upload(flow).enable().start();
    String csv = "sku,sold\n1,2024-03-01\n 2 ,2024-03-01\n1,2024-03-02\n";
    List<JsonNode> first = enriched(csv);
    assertThat(first.get(0).get("found"))
        .hasToString("{\"price\":1.25,\"shop\":{\"city\":\"Lyon\",\"opened\":\"1969-12-31\"}}");
    assertThat(prices(first)).containsExactly("1.25", "", "");

    Tables.append(table, List.of(price(2, "2.75")));
    List<String> latest = List.of("1.25", "2.75", "");
    group.await("the new row is found", () -> prices(enriched(csv)).equals(latest));
    assertThat(sandbox.nifi().loggedFaults()).isEmpty();

    sandbox.metastore().kill();
    group.await("the outage is reported", () -> hasBulletin(group, "Look-ups still use 2 rows"));
    assertThat(prices(enriched(csv))).isEqualTo(latest);

    // With no rows to answer from, the FlowFile has to wait and must not fail.
    sandbox.nifi().kill();
    sandbox.nifi().launch().awaitReady();
    String waiting = deliver(csv);
    sandbox.nifi().await("the FlowFile is queued", () -> group.queued("Pick up") == 1);
    sandbox.nifi().await("enabling has failed", () -> hasBulletin(group, "shop.prices: "));
    assertThat(group.queued("Look up", "failure")).isZero();
    sandbox.metastore().start();
    assertThat(prices(result(waiting))).isEqualTo(latest);
  }

  /** Lays out files in, LookupRecord and files out, and returns the LookupRecord. */
  private Processor lookUp(Flow flow, String namespace, Service reader) throws IOException {
    inbox = Inbox.create(sandbox.folder().resolve(namespace + "-in"));
    outbox = sandbox.folder().resolve(namespace + "-out");
    Service prices =
        flow.service("Prices", Kind.ICEBERG_LOOKUP)
            .set("catalog-service", sandbox.metastore().catalogService(flow))
            .set("catalog-namespace", namespace)
            .set("table-name", "prices")
            .set("columns", "price, shop")
            .set("type-mapping", "TEXT_TIMES")
            .set("refresh-interval", "1 sec");
    Processor lookUp =
        flow.processor("Look up", Extension.standardProcessor("LookupRecord"), Cell.at(0, 1))
            .set("record-reader", reader)
            .set("record-writer", flow.service("Out", Kind.JSON_WRITER))
            .set("lookup-service", prices)
            .set("item", "/sku")
            .set("day", "/sold");
    Processor store =
        flow.processor("Store", Kind.PUT_FILE, Cell.at(0, 2))
            .set("Directory", outbox.toString())
            .terminate("success", "failure");
    flow.connect(inbox.pickUp(flow, "Pick up", Cell.at(0, 0)), "success", lookUp);
    flow.connect(lookUp, "success", store);
    flow.collect(lookUp, "failure", Cell.at(1, 1));
    return lookUp;
  }

  private List<JsonNode> enriched(String content) {
    try {
      return result(deliver(content));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String deliver(String content) throws IOException {
    String name = UUID.randomUUID().toString();
    inbox.deliver(name, content.getBytes(UTF_8));
    return name;
  }

  private List<JsonNode> result(String name) throws IOException {
    sandbox.nifi().await("the file is enriched", () -> Files.exists(outbox.resolve(name)));
    return List.of(JSON.readValue(outbox.resolve(name).toFile(), JsonNode[].class));
  }

  private static List<String> prices(List<JsonNode> records) {
    return records.stream().map(record -> record.at("/found/price").asText()).toList();
  }

  private static boolean hasBulletin(Group group, String words) {
    return group.bulletins().stream().anyMatch(bulletin -> bulletin.message().contains(words));
  }

  /** Iceberg's own HiveCatalog needs more of Hive than the tests have to register a struct. */
  private Table prices(String name) throws IOException {
    TableIdentifier id = TableIdentifier.parse(name);
    if (!catalog.namespaceExists(id.namespace())) {
      catalog.createNamespace(id.namespace());
    }
    Table table =
        services
            .enable(
                new HiveCatalogService(), Map.of("hive-metastore-uri", sandbox.metastore().uri()))
            .createTable(id, PRICES);
    Tables.append(table, List.of(price(1, "1.25")));
    return table;
  }

  private static List<Object> price(long item, String price) {
    return List.of(
        item, DAY, new BigDecimal(price), Warehouse.row(PLACE, "Lyon", LocalDate.of(1969, 12, 31)));
  }

  private static void createPlainCopyOf(String database, String table, String copy)
      throws Exception {
    HiveConf conf = new HiveConf();
    conf.setVar(HiveConf.ConfVars.METASTOREURIS, sandbox.metastore().uri());
    HiveMetaStoreClient client = new HiveMetaStoreClient(conf);
    try {
      var plain = client.getTable(database, table);
      plain.setTableName(copy);
      plain.setParameters(Map.of("EXTERNAL", "TRUE"));
      client.createTable(plain);
    } finally {
      client.close();
    }
  }

  private static Processor onListedTable(Flow flow, String name, Kind kind, Service hive, int row) {
    TableIdentifier listed = TableIdentifier.of("${iceberg.namespace}", "${iceberg.table}");
    return Sandbox.onTable(flow, name, kind, hive, listed, Cell.at(0, row));
  }
}
