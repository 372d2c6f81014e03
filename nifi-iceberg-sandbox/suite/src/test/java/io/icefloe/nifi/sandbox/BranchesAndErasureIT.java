package io.icefloe.nifi.sandbox;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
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
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Write, audit, publish and erase, in a real NiFi on the metastore. */
@Tag(Nar.EACH)
class BranchesAndErasureIT {
  private static final TableIdentifier NAME = TableIdentifier.of("crm", "customers");
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "name", Types.StringType.get()),
          optional(3, "address", Types.StructType.of(optional(4, "city", Types.StringType.get()))));
  private static final String WRITE = "Write";
  private static final String COMPACT = "Compact the branch";
  private static final String ERASE = "Erase";

  @Test
  void deleteIsAuditedPublishedAndErased() throws IOException {
    try (Sandbox sandbox =
        Sandbox.start(Scratch.folder("branches"), Platform.DEFAULT, ZoneId.of("Asia/Shanghai"))) {
      Table table = Tables.create(sandbox.metastore().catalog(), NAME, SCHEMA, List.of());
      table.updateSpec().addField("name").commit();
      Path root = Path.of(table.location().replaceFirst("^file:", ""));
      Inbox inbox = Inbox.create(sandbox.folder().resolve("inbox"));
      Group group = sandbox.nifi().upload(flow(sandbox, inbox)).enable();
      List.of("Pick up", WRITE, COMPACT).forEach(group::start);

      inbox.deliver("a.json", events("INSERT 1 ann Oslo", "INSERT 2 zoe-secret Rome"));
      group.await("the branch is written", () -> group.queued(COMPACT, "success") == 1);
      assertThat(Rows.of(table)).isEmpty();
      Branches.publish(table, "audit");
      Branches.drop(table, "audit");

      inbox.deliver("b.json", events("DELETE 2 zoe-secret Rome", "UPDATE 1 ann Bern"));
      group.await("the branch is compacted", () -> group.queued(COMPACT, "success") == 2);
      assertThat(group.flowFiles(COMPACT, "success"))
          .allSatisfy(report -> assertThat(report).containsEntry("iceberg.delete.files", "0"))
          .anySatisfy(
              report -> assertThat(report).containsEntry("iceberg.erasure.complete", "false"));
      assertThat(Branches.rows(table, "audit")).hasSize(1);
      assertThat(Rows.of(table)).map(row -> row.get(1)).containsOnly("ann", "zoe-secret");
      assertThat(StoredText.find(root, "zoe-secret")).isNotEmpty();

      Branches.publish(table, "audit");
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
    flow.connect(inbox.pickUp(flow, "Pick up", Cell.at(0, 0)), "success", write);
    flow.connect(write, "success", compact);
    flow.collect(compact, "success", Cell.at(0, 3));
    flow.collect(erase, "success", Cell.at(2, 1));
    return flow;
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
