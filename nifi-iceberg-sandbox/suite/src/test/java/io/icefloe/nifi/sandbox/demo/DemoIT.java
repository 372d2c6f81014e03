package io.icefloe.nifi.sandbox.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Refused;
import io.icefloe.nifi.sandbox.Components;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The built NAR in a real NiFi. A scenario checks every row itself, and throws if one is wrong. */
@Tag(Nar.EACH)
class DemoIT {
  private static final Console CONSOLE = new Console(System.out);

  private static Sandbox sandbox;

  @BeforeAll
  static void start() throws IOException {
    sandbox = Sandbox.start(Scratch.folder("demo-test"), Platform.DEFAULT);
  }

  @AfterEach
  void logHasNoErrorOrClassLoadingFault() throws IOException {
    assertThat(sandbox.nifi().loggedFaults()).as("%s", sandbox.nifi().log()).isEmpty();
  }

  @AfterAll
  static void stop() {
    sandbox.close();
  }

  @Test
  void everyComponentIsOnOfferWithItsUsagePage() throws IOException {
    assertThat(Components.offeredBy(sandbox.nifi())).hasSameElementsAs(Components.declared());
    for (String className : Components.declared()) {
      assertThat(sandbox.nifi().usagePage(className))
          .as(className)
          .contains("Properties", "additionalDetails.html");
    }
  }

  @Test
  void ordersAreLoadedUpsertedAndCopiedWithOneSnapshotEach() throws IOException {
    new OrdersDemo().play(sandbox, CONSOLE);

    Table orders = sandbox.metastore().catalog().loadTable(OrdersDemo.ORDERS);
    Table copy = sandbox.metastore().catalog().loadTable(OrdersDemo.COPY);
    assertThat(orders.spec().isPartitioned()).isTrue();
    assertThat(orders.snapshots()).extracting(Snapshot::operation).hasSize(2).startsWith("append");
    assertThat(copy.snapshots()).hasSize(2);
  }

  @Test
  void nestedJsonBecomesStructsAndLists() throws IOException {
    new NestedJsonDemo().play(sandbox, CONSOLE);

    assertThat(sandbox.metastore().catalog().loadTable(NestedJsonDemo.SHIPMENTS).schema().columns())
        .map(column -> column.name() + " " + column.type().typeId())
        .containsExactly("order_key LONG", "delivery STRUCT", "modes LIST", "items LIST");
  }

  @Test
  void usersFileComesBackAsItWent() throws IOException {
    String text =
        """
        id;Post Code;amount;day;seen at;paid;note
        1;007;12345678.91;2024-02-29;2024-03-10 02:30:00.123456;TRUE;"semi;colon, ""quoted""\"
        ;;;;;;
        2;10115;0.5;;;false;"two
        lines, größer"
        """;

    new FileDemo(CsvFile.parse(text)).play(sandbox, CONSOLE);

    assertThat(Rows.of(sandbox.metastore().catalog().loadTable(FileDemo.TABLE)))
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "[1, 007, 12345678.91, 2024-02-29, 2024-03-10T02:30:00.123456, true,"
                + " semi;colon, \"quoted\"]",
            "[2, 10115, 0.50, null, null, false, two\nlines, größer]");
  }

  @Test
  void firstFlowOfTheManualKeepsCodesAndAmountsWithDefaultSettings() throws IOException {
    Path folder = sandbox.folder().resolve("first-flow");
    Inbox inbox = Inbox.create(folder.resolve("inbox"));
    Flow flow = new Flow("First flow");
    Service catalog =
        flow.service("Catalog", Kind.HADOOP_CATALOG).set("warehouse-path", folder.toString());
    TableIdentifier table = TableIdentifier.of(Warehouse.NAMESPACE, "orders");
    var put =
        Sandbox.onTable(flow, "Put", Kind.PUT_ICEBERG, catalog, table, Cell.at(0, 1))
            .set("content-format", "CSV")
            .set("create-table", "true");
    flow.connect(inbox.pickUp(flow, "Get", Cell.at(0, 0)), "success", put);
    flow.collect(put, "success", Cell.at(0, 2));
    Group group = sandbox.nifi().upload(flow).enable().start();

    inbox.deliver(
        "o.csv", List.of("id", "code", "total"), List.of(List.of("1", "007", "1234567.89")));
    group.await("the file is committed", () -> group.queued("Put", "success") == 1);

    assertThat(Rows.of(new Warehouse(folder).load("orders")))
        .containsExactly(List.of(1L, "007", 1234567.89));
  }

  /** Parquet needs the content opened more than once, which only NiFi's own session can refuse. */
  @Test
  void nestedRowsPassThroughEveryBuiltInFormat() throws IOException {
    Path folder = sandbox.folder().resolve("formats");
    Warehouse warehouse = new Warehouse(folder);
    List<Record> rows = new RandomRows(1).rows(RandomRows.EVERY_TYPE, 300);
    Table first =
        warehouse.create("t0", RandomRows.EVERY_TYPE, PartitionSpec.unpartitioned(), Map.of());
    new Writers(first, FileFormat.PARQUET).append(rows);
    Flow flow = new Flow("Formats");
    Service catalog =
        flow.service("Catalog", Kind.HADOOP_CATALOG).set("warehouse-path", folder.toString());
    List<String> formats = List.of("CSV", "JSON", "PARQUET");
    Processor put = null;
    for (int i = 0; i < formats.size(); i++) {
      String format = formats.get(i);
      warehouse.create(
          "t" + (i + 1), RandomRows.EVERY_TYPE, PartitionSpec.unpartitioned(), Map.of());
      Processor scan =
          Sandbox.onTable(
                  flow,
                  "Scan to " + format,
                  Kind.SCAN_ICEBERG,
                  catalog,
                  TableIdentifier.of(Warehouse.NAMESPACE, "t" + i),
                  Cell.at(0, 2 * i))
              .set("output-format", format);
      if (put == null) {
        scan.set("min-run-interval", "1 day");
      } else {
        flow.connect(put, "success", scan);
      }
      put =
          Sandbox.onTable(
                  flow,
                  "Put " + format,
                  Kind.PUT_ICEBERG,
                  catalog,
                  TableIdentifier.of(Warehouse.NAMESPACE, "t" + (i + 1)),
                  Cell.at(0, 2 * i + 1))
              .set("content-format", format);
      flow.connect(scan, "success", put);
    }
    flow.collect(put, "success", Cell.at(0, 6));
    Group group = sandbox.nifi().upload(flow).enable().start();

    group.await("the last copy is committed", () -> group.queued("Put PARQUET", "success") == 1);

    assertThat(Warehouse.rows(warehouse.load("t3")))
        .map(RandomRows::comparable)
        .containsExactlyInAnyOrderElementsOf(rows.stream().map(RandomRows::comparable).toList());
  }

  @Test
  void jobScriptUpsertsWhatItsFilterPassesInOneSnapshot() throws IOException, Refused {
    new JobDemo(Job.read(JobDemoTest.EXAMPLE)).play(sandbox, CONSOLE);

    TableIdentifier target = TableIdentifier.of("reports", "watched_shipments");
    assertThat(sandbox.metastore().catalog().loadTable(target).snapshots()).hasSize(2);
  }
}
