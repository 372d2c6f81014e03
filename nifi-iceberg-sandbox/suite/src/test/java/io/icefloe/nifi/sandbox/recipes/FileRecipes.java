package io.icefloe.nifi.sandbox.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Extension;
import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.S3Server;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.testing.Branches;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** The recipes that load files. */
abstract class FileRecipes {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "total", Types.DecimalType.of(9, 2)));
  private static final String LIST = "List new objects";

  private final Site site;

  FileRecipes(Site site) {
    this.site = site;
  }

  /** Stand-ins list and fetch the objects. The table's data files are on a real S3 server. */
  @Test
  void eachObjectIsAppendedOnce() throws IOException {
    try (S3Server s3 = new S3Server(site.folder("s3")).start()) {
      Table table = site.create("bucket.target", SCHEMA, List.of());
      table.updateProperties().set("write.data.path", S3Server.BUCKET + "/data").commit();
      Group group =
          site.start(
              withStandIns(site.recipe("s3-to-table.json"))
                  .table("target", "bucket")
                  .set("s3.endpoint", s3.endpoint())
                  .set("s3.path.style", true)
                  .set("s3.access.key.id", S3Server.KEY_ID)
                  .set("s3.secret.access.key", S3Server.SECRET));
      load(group, "day=1/data.csv", "id,total\n1,1.25\n");
      load(group, "day=1/_SUCCESS", "");
      load(group, "day=2/data.csv", "total,id\n2.50,2\n");
      group.await("the objects are loaded", group::isDrained);
      load(group, "day=1/data.csv", "id,total\n1,1.25\n");

      assertThat(site.awaitFailure("Append the rows")).contains("Group ID");
      Table stored =
          s3.table(
              ((HasTableOperations) site.table("bucket.target"))
                  .operations()
                  .current()
                  .metadataFileLocation());
      Rows.requireSame("target", List.of(row(1, "1.25"), row(2, "2.50")), Rows.of(stored));
      assertThat(stored.currentSnapshot().addedDataFiles(stored.io()))
          .allMatch(file -> file.path().toString().startsWith(S3Server.BUCKET));
      assertThat(group.download().toString()).doesNotContain(S3Server.SECRET);
    }
  }

  /**
   * FetchFile cannot cut filename down to the key's last part, as FetchS3Object may. So the listing
   * sends it cut, and the two stand-ins before PutIceberg take the whole key from "key".
   */
  private void load(Group group, String key, String content) throws IOException {
    Path object = site.folder("objects/landing").resolve(key);
    Files.createDirectories(object.getParent());
    Files.writeString(object, content);
    group.emit(
        LIST,
        "",
        Map.of("s3.bucket", "landing", "key", key, "filename", object.getFileName().toString()));
  }

  private Definition withStandIns(Definition recipe) throws IOException {
    String object = site.folder("objects") + "/${s3.bucket}/${key}";
    recipe
        .swap(LIST, Site::source)
        .swap(
            "Fetch an object",
            flow ->
                flow.processor("", Extension.standardProcessor("FetchFile"), Cell.at(0, 0))
                    .set("File to Fetch", object)
                    .terminate("not.found", "permission.denied"));
    return withHashOf("key", recipe, "Remember its key");
  }

  /** In place of an UpdateAttribute, fills the attribute that it sets with the hash of another. */
  private static Definition withHashOf(String source, Definition recipe, String processor)
      throws IOException {
    String attribute = recipe.component(processor).get("properties").fieldNames().next();
    return recipe.swap(
        processor,
        flow ->
            flow.processor(
                    "", Extension.standardProcessor("CryptographicHashAttribute"), Cell.at(0, 0))
                .set(source, attribute)
                .terminate("failure"));
  }

  @Test
  void onlyLoadsThatPassTheAuditArePublished() throws IOException {
    site.create("audited.target", SCHEMA, List.of());
    Inbox inbox = Inbox.create(site.folder("loads"));
    Path archive = site.folder("archive");
    // They all wait when the flow starts, so they compete for the table.
    Map<String, String> loads =
        Map.of("a", "1,1.25\n", "bad", "2,2\n3,-1\n", "b", "4,4\n", "empty", "", "c", "5,5\n");
    for (Map.Entry<String, String> load : loads.entrySet()) {
      inbox.deliver(load.getKey(), ("id,total\n" + load.getValue()).getBytes(UTF_8));
    }
    Group group =
        site.start(
            withHashOf("uuid", site.recipe("write-audit-publish.json"), "Name the branch")
                .table("target", "audited")
                .set("inbox.folder", inbox.folder())
                .set("archive.folder", archive)
                .set("settle.time", "0 sec")
                .set("bad.rows", "total < 0"));

    site.awaitCounter("Statements run: audited.target", 6);
    group.await("two loads are refused", () -> group.queued("not published") == 2);

    Table table = site.table("audited.target");
    Rows.requireSame(
        "main", List.of(row(1, "1.25"), row(4, "4.00"), row(5, "5.00")), Rows.of(table));
    String branch =
        Iterables.getOnlyElement(
                Iterables.filter(
                    group.flowFiles("not published", ""),
                    refused -> "1".equals(refused.get("record.count"))))
            .get("branch");
    assertThat(table.refs()).containsOnlyKeys("main", branch);
    assertThat(Branches.rows(table, branch)).map(row -> row.getField("id")).contains(2L, 3L);
    assertThat(archive.resolve(branch).resolve("bad")).hasContent("id,total\n" + loads.get("bad"));

    group.stop("Publish the branch");
    inbox.deliver("overtaken", "id,total\n6,6\n".getBytes(UTF_8));
    group.await("the load has passed", () -> group.queued("Were any found?") == 1);
    Tables.append(table, List.of(row(7, "7.00")));
    group.start("Publish the branch");

    assertThat(site.awaitFailure("Publish the branch")).contains("main");
    assertThat(Rows.of(table)).map(row -> row.get(0)).containsExactlyInAnyOrder(1L, 4L, 5L, 7L);
  }

  private static List<Object> row(long id, String total) {
    return List.of(id, new BigDecimal(total));
  }
}
