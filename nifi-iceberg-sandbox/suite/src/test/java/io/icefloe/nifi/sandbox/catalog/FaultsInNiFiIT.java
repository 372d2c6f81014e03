package io.icefloe.nifi.sandbox.catalog;

import static io.icefloe.nifi.sandbox.Sandbox.onTable;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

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
import io.icefloe.nifi.sandbox.nifi.Bulletin;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What nifi-mock cannot show of a fault: the order of a queue that swaps, and bulletins' text. */
@Tag("full")
@Tag(Nar.EACH)
class FaultsInNiFiIT {
  private static final int SWAP_THRESHOLD = 20_000;

  /** Each key is queued twice, which is more than NiFi keeps in a queue's active part. */
  private static final int KEYS = SWAP_THRESHOLD / 2 + 250;

  private static final String CLASS_NAME =
      "\\w(Exception|Error|FlowFileRecord)\\b|\\b(java|org|com|io)\\.\\w+\\.";

  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), required(2, "age", Types.StringType.get()));

  private static Sandbox sandbox;

  @BeforeAll
  static void start() throws IOException {
    Map<String, String> settings =
        Map.of(
            "nifi.queue.swap.threshold",
            Integer.toString(SWAP_THRESHOLD),
            "nifi.provenance.repository.implementation",
            "org.apache.nifi.provenance.VolatileProvenanceRepository");
    sandbox = Sandbox.start(Scratch.folder("faults"), Platform.DEFAULT.withSettings(settings));
  }

  @AfterAll
  static void stop() {
    if (sandbox != null) {
      sandbox.close();
    }
  }

  @ParameterizedTest(name = "PutIceberg is stopped and started meanwhile: {0}")
  @ValueSource(booleans = {false, true})
  void upsertsKeepTheirOrderThroughAnOutageWhileTheQueueSwaps(boolean restarted)
      throws IOException {
    TableIdentifier name = TableIdentifier.of("default", "restarted_" + restarted);
    Table table = Tables.create(sandbox.metastore().catalog(), name, SCHEMA, List.of());
    Inbox inbox = Inbox.create(sandbox.folder().resolve(name.name()));
    try (MetastoreProxy proxy = new MetastoreProxy(sandbox.metastore())) {
      Group group = sandbox.nifi().upload(upserts(name, inbox, proxy)).enable();
      group.start("Get");
      group.start("Split");
      queue(group, inbox, rows(0, KEYS, "old"));
      queue(group, inbox, rows(0, KEYS, "new"));
      drainThroughOutage(group, proxy, restarted);
      Rows.requireSame("The table", rows(0, KEYS, "new"), Rows.of(table));

      // A connection that has swapped goes on putting a rollback last, however short it is now.
      group.set("Put", "batch-max-flowfiles", "1");
      queue(group, inbox, rows(KEYS, KEYS + 4, "old"));
      queue(group, inbox, rows(KEYS, KEYS + 4, "new"));
      drainThroughOutage(group, proxy, restarted);
      Rows.requireSame("The table, later", rows(0, KEYS + 4, "new"), Rows.of(table));

      assertThat(group.bulletins())
          .allSatisfy(b -> assertThat(b.message()).doesNotContainPattern(CLASS_NAME));
      group.stop();
    }
  }

  private static Flow upserts(TableIdentifier table, Inbox inbox, MetastoreProxy proxy) {
    Flow flow = new Flow(table.name());
    Service catalog =
        sandbox.metastore().catalogService(flow).set("hive-metastore-uri", proxy.uri());
    Processor split =
        flow.processor("Split", Extension.standardProcessor("SplitText"), Cell.at(0, 1))
            .set("Line Split Count", "1")
            .set("Header Line Count", "1")
            .terminate("original", "failure");
    Processor put =
        onTable(flow, "Put", Kind.PUT_ICEBERG, catalog, table, Cell.at(0, 2))
            .set("record-reader", Inbox.reader(flow, "CSV"))
            .set("write-mode", "UPSERT")
            .set("key-columns", "id")
            .terminate("success");
    flow.connect(inbox.pickUp(flow, "Get", Cell.at(0, 0)), "success", split);
    flow.connect(split, "splits", put).firstInFirstOut().backPressureAt(0);
    return flow;
  }

  /** Queues a FlowFile for each row, behind those that are waiting. */
  private static void queue(Group group, Inbox inbox, List<List<Object>> rows) throws IOException {
    int total = group.queued("Split", "splits") + rows.size();
    inbox.deliver(total + ".csv", List.of("id", "age"), rows);
    sandbox.nifi().await("the rows are queued", () -> group.queued("Split", "splits") == total);
  }

  private static List<List<Object>> rows(int fromKey, int toKey, String age) {
    return LongStream.range(fromKey, toKey).mapToObj(id -> List.<Object>of(id, age)).toList();
  }

  private static void drainThroughOutage(Group group, MetastoreProxy proxy, boolean restarted) {
    proxy.down();
    startIntoOutage(group);
    if (restarted) {
      group.stop("Put");
      startIntoOutage(group);
    }
    proxy.up();
    sandbox.nifi().await("the queue is empty", () -> group.queued("Split", "splits") == 0);
    assertThat(group.queued("Put", "failure")).isZero();
  }

  private static void startIntoOutage(Group group) {
    List<Bulletin> earlier = group.bulletins();
    group.start("Put");
    sandbox.nifi().await("a try has failed", () -> !earlier.containsAll(group.bulletins()));
  }

  @Test
  void failureSaysItsMessageOnceAndNamesNoClass() throws IOException {
    TableIdentifier table = TableIdentifier.of("default", "refusing");
    TableIdentifier missing = TableIdentifier.of("default", "missing");
    Tables.create(sandbox.metastore().catalog(), table, SCHEMA, List.of());
    Flow flow = new Flow("Failures");
    Service catalog = sandbox.metastore().catalogService(flow);
    Service json = flow.service("JSON", Kind.JSON_READER);
    List<Failing> cases =
        List.of(
            new Failing("Bad value", Kind.PUT_ICEBERG, table, "{\"id\":\"x\",\"age\":\"new\"}"),
            new Failing("Cut-off JSON", Kind.PUT_ICEBERG, table, "{\"id\":1,\"age\":"),
            new Failing("Not Avro", Kind.PUT_ICEBERG, table, "id,age"),
            new Failing("Put, no table", Kind.PUT_ICEBERG, missing, "{\"id\":1}"),
            new Failing("Scan, no table", Kind.SCAN_ICEBERG, missing, "go"),
            new Failing("List, no table", Kind.LIST_ICEBERG_SPLITS, missing, "go"),
            new Failing("Maintain, no table", Kind.MAINTAIN_ICEBERG, missing, "go"));
    for (Failing failing : cases) {
      int column = 2 * cases.indexOf(failing);
      Processor feed =
          flow.processor("Feed " + failing.name(), Kind.GENERATE_FLOW_FILE, Cell.at(column, 0))
              .set("generate-ff-custom-text", failing.content())
              .every("1 day");
      Processor processor =
          onTable(
                  flow,
                  failing.name(),
                  failing.kind(),
                  catalog,
                  failing.table(),
                  Cell.at(column, 1))
              .terminate("success");
      if (failing.content().startsWith("{")) {
        processor.set("record-reader", json);
      }
      flow.connect(feed, "success", processor);
    }

    Group group = sandbox.nifi().upload(flow).enable().start();

    assertThat(cases).allSatisfy(failing -> requireOnePlainMessage(group, failing.name()));
  }

  private static void requireOnePlainMessage(Group group, String processor) {
    sandbox.nifi().await(processor + " has failed", () -> group.queued(processor, "failure") == 1);
    String error = group.flowFiles(processor, "failure").get(0).get("iceberg.error");
    assertThat(error).isNotBlank().doesNotContainPattern(CLASS_NAME);
    assertThat(group.bulletins())
        .filteredOn(bulletin -> bulletin.source().equals(processor))
        .extracting(Bulletin::message)
        .singleElement()
        .satisfies(
            text -> assertThat(text).containsOnlyOnce(error).doesNotContainPattern(CLASS_NAME));
  }

  /** A processor that fails on a FlowFile with this content. JSON is given a reader. */
  private record Failing(String name, Kind kind, TableIdentifier table, String content) {}
}
