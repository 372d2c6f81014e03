package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import io.icefloe.nifi.testing.Branches;
import io.icefloe.nifi.testing.StoredText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Write, audit, publish and erase, in a real NiFi on the metastore. */
@Tag("full")
@Tag(Nar.EACH)
class BranchesAndErasureIT {
  private static final TableIdentifier NAME = TableIdentifier.of("crm", "customers");
  private static final String CREATE = "Create";
  private static final String PUBLISH = "Publish";
  private static final String WRITE = "Write";
  private static final String COMPACT = "Compact the branch";
  private static final String ERASE = "Erase";

  @Test
  void deleteIsAuditedPublishedAndErased() throws IOException {
    try (Sandbox sandbox =
        Sandbox.start(Scratch.folder("branches"), Platform.DEFAULT, ZoneId.of("Asia/Shanghai"))) {
      Inbox inbox = Inbox.create(sandbox.folder().resolve("inbox"));
      Group group = sandbox.nifi().upload(flow(sandbox, inbox)).enable();
      List.of(CREATE, "Pick up", WRITE, COMPACT, PUBLISH).forEach(group::start);
      run(group, CREATE);
      Table table = sandbox.metastore().catalog().loadTable(NAME);
      Path root = Path.of(table.location().replaceFirst("^file:", ""));

      inbox.deliver("a.json", events("INSERT 1 ann Oslo", "INSERT 2 zoe-secret Rome"));
      group.await("the branch is written", () -> group.queued(COMPACT, "success") == 1);
      assertThat(Rows.of(table)).isEmpty();
      run(group, PUBLISH);

      inbox.deliver("b.json", events("DELETE 2 zoe-secret Rome", "UPDATE 1 ann Bern"));
      group.await("the branch is compacted", () -> group.queued(COMPACT, "success") == 2);
      assertThat(group.flowFiles(COMPACT, "success"))
          .allSatisfy(report -> assertThat(report).containsEntry("iceberg.delete.files", "0"))
          .anySatisfy(
              report -> assertThat(report).containsEntry("iceberg.erasure.complete", "false"));
      assertThat(Branches.rows(table, "audit")).hasSize(1);
      assertThat(Rows.of(table)).map(row -> row.get(1)).containsOnly("ann", "zoe-secret");
      assertThat(StoredText.find(root, "zoe-secret")).isNotEmpty();

      run(group, PUBLISH);
      group.start(ERASE);
      group.await("the erasure is reported", () -> group.queued(ERASE, "success") == 1);

      assertThat(group.flowFiles(ERASE, "success").get(0))
          .containsEntry("iceberg.erasure.complete", "true")
          .containsEntry("iceberg.snapshots", "1");
      assertThat(StoredText.find(root, "zoe-secret")).isEmpty();
      assertThat(StoredText.find(root, "Oslo")).isEmpty();
      assertThat(Rows.of(table)).containsExactly(List.of(1L, "ann", Map.of("city", "Bern")));
      assertThat(group.bulletins()).isEmpty();
      assertThat(sandbox.nifi().loggedFaults()).isEmpty();
    }
  }

  private static Flow flow(Sandbox sandbox, Inbox inbox) throws IOException {
    Flow flow = new Flow("Branches");
    Service catalog = sandbox.metastore().catalogService(flow);
    Processor write =
        Sandbox.onTable(flow, WRITE, Kind.PUT_ICEBERG, catalog, NAME, Cell.at(0, 1))
            .set("content-format", "JSON")
            .set("write-mode", "UPSERT")
            .set("key-columns", "id")
            .set("change-format", "FIELD")
            .set("target-branch", "audit")
            .terminate("staged");
    Processor compact =
        Sandbox.onTable(flow, COMPACT, Kind.MAINTAIN_ICEBERG, catalog, NAME, Cell.at(0, 2))
            .set("operation", "COMPACT")
            .set("compact-files", "WITH_DELETES")
            .set("target-branch", "audit")
            .terminate("original");
    Processor erase =
        Sandbox.onTable(flow, ERASE, Kind.MAINTAIN_ICEBERG, catalog, NAME, Cell.at(2, 0))
            .set("compact-files", "WITH_DELETES")
            .set("max-snapshot-age", "0 sec")
            .terminate("original");
    statement(
        flow,
        catalog,
        CREATE,
        4,
        """
        CREATE NAMESPACE crm;
        CREATE TABLE crm.customers (id bigint NOT NULL, name string, address struct<city: string>)
          PARTITIONED BY (name)""");
    statement(
        flow,
        catalog,
        PUBLISH,
        6,
        """
        CALL system.fast_forward('crm.customers', 'main', 'audit');
        ALTER TABLE crm.customers DROP BRANCH audit""");
    flow.connect(inbox.pickUp(flow, "Pick up", Cell.at(0, 0)), "success", write);
    flow.connect(write, "success", compact);
    flow.collect(compact, "success", Cell.at(0, 3));
    flow.collect(erase, "success", Cell.at(2, 1));
    return flow;
  }

  private static void statement(Flow flow, Service catalog, String name, int column, String sql) {
    Processor trigger = flow.processor(name + " now", Kind.GENERATE_FLOW_FILE, Cell.at(column, 0));
    Processor statement =
        flow.processor(name, Kind.EXECUTE_ICEBERG_STATEMENT, Cell.at(column, 1))
            .set("catalog-service", catalog)
            .set("statement", sql)
            .terminate("original");
    flow.connect(trigger, "success", statement);
    flow.collect(statement, "success", Cell.at(column, 2));
    flow.collect(statement, "failure", Cell.at(column + 1, 1));
  }

  private static void run(Group group, String statement) {
    int before = group.queued(statement, "success");
    group.runOnce(statement + " now");
    group.await(statement + " has run", () -> group.queued(statement, "success") > before);
  }

  /** Each event is spelled as its operation, id, name and city. */
  private static byte[] events(String... events) {
    StringBuilder lines = new StringBuilder();
    for (String event : events) {
      lines.append(
          """
          {"_change_type": "%s", "id": %s, "name": "%s", "address": {"city": "%s"}}
          """
              .formatted((Object[]) event.split(" ")));
    }
    return lines.toString().getBytes(StandardCharsets.UTF_8);
  }
}
