package io.icefloe.nifi.sandbox.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Partial updates and deletes by key, in a real NiFi that is not on UTC. */
@Tag("full")
@Tag(Nar.EACH)
class UpdatesIT {
  private static final TableIdentifier NAME = TableIdentifier.of("shop", "customers");
  private static final String CUSTOMERS =
      """
      {"id": 1, "region": "eu", "seen": "2024-03-01T10:00:00.000007Z", "home": {"city": "Oslo", "zip": "N1"}}
      {"id": 2, "region": "eu", "seen": "2024-03-02T10:00:00.000007Z", "home": {"city": "Rome", "zip": "I1"}}
      {"id": 3, "region": "us", "seen": "2024-03-03T10:00:00.000007Z", "home": {"city": "Reno", "zip": "U1"}}
      """;
  private static final String CHANGES =
      """
      {"id": 1, "region": "us"}
      {"id": 2, "seen": null}
      {"id": 1, "home": {"zip": "N2"}}
      {"id": 3, "region": "cn", "seen": null, "home": null}
      {"id": 4}
      """;

  @Test
  void rowsAreUpdatedInPartAndThenDeletedByKey() throws IOException {
    Path folder = Scratch.folder("updates");
    try (Sandbox sandbox = Sandbox.start(folder, Platform.DEFAULT, ZoneId.of("Asia/Shanghai"))) {

      Inbox updates = Inbox.create(folder.resolve("updates"));
      Inbox deletes = Inbox.create(folder.resolve("deletes"));
      Group group = sandbox.nifi().upload(flow(sandbox, updates, deletes)).enable().start();
      List<Object> first =
          List.of(
              1L,
              "us",
              OffsetDateTime.parse("2024-03-01T10:00:00.000007Z"),
              Map.of("city", "Oslo", "zip", "N2"));
      List<Object> second = Arrays.asList(2L, "eu", null, Map.of("city", "Rome", "zip", "I1"));

      updates.deliver("customers", CUSTOMERS.getBytes(UTF_8));
      group.await("the rows are written", () -> group.queued("Update", "success") == 1);
      updates.deliver("changes", CHANGES.getBytes(UTF_8));
      group.await("the changes are applied", () -> group.queued("Update", "success") == 2);
      Table table = sandbox.metastore().catalog().loadTable(NAME);
      Rows.requireSame(
          "The updated table",
          List.of(
              first,
              second,
              Arrays.asList(3L, "cn", null, null),
              Arrays.asList(4L, null, null, null)),
          Rows.of(table));

      deletes.deliver(
          "leavers", "id,region,reason\n3,us,left\n4,,asked\n9,eu,unknown\n".getBytes(UTF_8));
      group.await("the rows are deleted", () -> group.queued("Delete", "success") == 1);

      Rows.requireSame("The table after the deletes", List.of(first, second), Rows.of(table));
      assertThat(group.flowFiles("Delete", "success").get(0))
          .containsEntry("iceberg.deleted.count", "2");
      assertThat(table.snapshots()).hasSize(3);
      assertThat(sandbox.nifi().loggedFaults()).isEmpty();
    }
  }

  /**
   * Each update is a fragment of its own, so that a file's records build on each other in a group.
   */
  private static Flow flow(Sandbox sandbox, Inbox updates, Inbox deletes) {
    Flow flow = new Flow("Updates");
    Service catalog = sandbox.metastore().catalogService(flow);
    Processor split =
        flow.processor("Split", Extension.standardProcessor("SplitText"), Cell.at(0, 1))
            .set("Line Split Count", "1")
            .terminate("original", "failure");
    Processor update =
        Sandbox.onTable(flow, "Update", Kind.PUT_ICEBERG, catalog, NAME, Cell.at(0, 2))
            .set("record-reader", flow.service("JSON", Kind.JSON_READER))
            .set("write-mode", "UPSERT")
            .set("key-columns", "id")
            .set("update-columns", "PRESENT")
            .set("batch-by", "FRAGMENTS")
            .set("create-table", "true")
            .set("partition-by", "region")
            .set("table-property.format-version", "2");
    Processor delete =
        Sandbox.onTable(flow, "Delete", Kind.PUT_ICEBERG, catalog, NAME, Cell.at(4, 2))
            .set("content-format", "CSV")
            .set("write-mode", "DELETE")
            .set("key-columns", "id");
    flow.connect(updates.pickUp(flow, "Get updates", Cell.at(0, 0)), "success", split);
    flow.connect(split, "splits", update);
    flow.connect(deletes.pickUp(flow, "Get deletes", Cell.at(4, 0)), "success", delete);
    flow.collect(update, "success", Cell.at(0, 3));
    flow.collect(delete, "success", Cell.at(4, 3));
    return flow;
  }
}
