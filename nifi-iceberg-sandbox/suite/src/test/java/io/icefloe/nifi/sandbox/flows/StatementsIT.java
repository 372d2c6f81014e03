package io.icefloe.nifi.sandbox.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** ExecuteIcebergStatement in a real NiFi that is not on UTC, on the metastore. */
@Tag("full")
@Tag(Nar.EACH)
class StatementsIT {
  private static final TableIdentifier ORDERS = TableIdentifier.of("shop", "orders");
  private static final TableIdentifier KEPT = TableIdentifier.of("archive", "kept");

  private final Flow flow = new Flow("Statements");
  private final Map<String, Inbox> inboxes = new HashMap<>();
  private Sandbox sandbox;
  private Service catalog;
  private Group group;

  @BeforeEach
  void start() throws IOException {
    sandbox =
        Sandbox.start(Scratch.folder("statements"), Platform.DEFAULT, ZoneId.of("Asia/Shanghai"));
    catalog = sandbox.lake().catalogService(flow);
  }

  @AfterEach
  void stop() {
    sandbox.close();
  }

  @Test
  void aTableIsCreatedChangedRenamedAndPurged() throws IOException {
    String create =
        "CREATE TABLE iceberg.shop.orders (id BIGINT NOT NULL, seen TIMESTAMP, ship STRUCT<city: STRING, tags: ARRAY<STRING>>) USING iceberg PARTITIONED BY (days(seen))";
    String elsewhere = "file:" + sandbox.folder().toAbsolutePath().resolve("elsewhere");
    script(
        "create",
        """
    CREATE NAMESPACE shop;
    CREATE NAMESPACE archive LOCATION '%s';
    CREATE TABLE archive.inside (id INT);
    CREATE TABLE archive.placed (id INT) LOCATION '%1$s-too';"""
                .formatted(elsewhere)
            + create);
    script(
        "change",
        """
        USE shop;
        ALTER TABLE orders CREATE BRANCH audit;
        DELETE FROM shop.orders.branch_audit WHERE ship.city = :filename;
        UPDATE shop.orders.branch_audit SET seen = '2024-03-05 08:00', ship.city = 'Pune' WHERE id = 2;
        CALL system.fast_forward('shop.orders', 'main', 'audit');
        ALTER TABLE orders RENAME COLUMN ship TO address;
        ALTER TABLE orders RENAME TO archive.kept;"""
            + create);
    script("purge", "DROP TABLE shop.orders PURGE; DROP NAMESPACE shop");
    feed(
        "put",
        Sandbox.onTable(flow, "put", Kind.PUT_ICEBERG, catalog, ORDERS, cell(1))
            .set("content-format", "JSON"));
    group = sandbox.nifi().upload(flow).enable().start();
    String rows =
        """
        {"id":1,"seen":"2024-03-01T00:00:00Z","ship":{"city":"it's Oslo","tags":["a"]}}
        {"id":2,"seen":"2024-03-01T00:00:00Z","ship":{"city":"Lima","tags":["b"]}}""";

    run("create", "go", "");
    run("put", "rows", rows);
    assertThat(run("change", "it's Oslo", ""))
        .containsEntry("iceberg.deleted.count", "1")
        .containsEntry("iceberg.updated.count", "1");
    run("put", "rows", rows);
    Catalog icebergs = sandbox.lake().catalog();
    assertThat(icebergs.loadTable(TableIdentifier.of("archive", "inside")).location())
        .isEqualTo(elsewhere + "/inside");
    assertThat(icebergs.loadTable(TableIdentifier.of("archive", "placed")).location())
        .isEqualTo(elsewhere + "-too");
    Table purged = icebergs.loadTable(ORDERS);
    assertThat(purged.location()).isEqualTo(icebergs.loadTable(KEPT).location());
    String file =
        purged.currentSnapshot().addedDataFiles(purged.io()).iterator().next().path().toString();
    run("purge", "go", "");

    assertThat(Rows.of(icebergs.loadTable(KEPT)))
        .singleElement()
        .asString()
        .contains("[2, 2024-03-05T00:00Z", "city=Pune", "tags=[b]");
    assertThat(purged.io().newInputFile(file).exists()).isFalse();
    assertThat(((SupportsNamespaces) icebergs).namespaceExists(ORDERS.namespace())).isFalse();
    assertThat(sandbox.nifi().loggedFaults()).isEmpty();
  }

  private void script(String step, String statements) throws IOException {
    Processor processor =
        flow.processor(step, Kind.EXECUTE_ICEBERG_STATEMENT, cell(1))
            .set("catalog-service", catalog)
            .set("statement", statements)
            .terminate("original");
    flow.collect(processor, "failure", cell(1).beside());
    feed(step, processor);
  }

  private void feed(String step, Processor processor) throws IOException {
    Inbox inbox = Inbox.create(sandbox.folder().resolve(step));
    flow.connect(inbox.pickUp(flow, "Get " + step, cell(0)), "success", processor);
    flow.collect(processor, "success", cell(2));
    inboxes.put(step, inbox);
  }

  private Cell cell(int row) {
    return Cell.at(2 * inboxes.size(), row);
  }

  /** Sends in a file, and returns the attributes of a FlowFile that has succeeded. */
  private Map<String, String> run(String step, String filename, String content) throws IOException {
    int before = group.queued(step, "success");
    inboxes.get(step).deliver(filename, content.getBytes(UTF_8));
    group.await(step + " is done", () -> group.queued(step, "success") > before);
    return group.flowFiles(step, "success").get(0);
  }
}
