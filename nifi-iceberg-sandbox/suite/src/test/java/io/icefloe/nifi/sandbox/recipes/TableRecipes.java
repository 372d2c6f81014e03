package io.icefloe.nifi.sandbox.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.testing.StoredText;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** The recipes that work on tables alone. */
abstract class TableRecipes {
  private static final Schema HOME = new Schema(optional(9, "city", Types.StringType.get()));
  private static final Schema PEOPLE =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "email", Types.StringType.get()),
          optional(3, "home", HOME.asStruct()));

  private final Site site;

  TableRecipes(Site site) {
    this.site = site;
  }

  @Test
  void personIsReportedErasedOnlyWhenNoFileHasThem() throws IOException {
    Table table =
        site.create(
            "crm.target",
            PEOPLE,
            List.of(
                person(1, "ann", "Oslo"),
                person(2, "zoe-secret", "Zoeville"),
                person(3, "max-secret", "Rome")));
    table.manageSnapshots().createTag("year_end", table.currentSnapshot().snapshotId()).commit();
    Path files = Path.of(table.location().replaceFirst("^file:", ""));
    Inbox inbox = Inbox.create(site.folder("requests"));
    Definition recipe =
        site.recipe("erase-a-person.json")
            .table("target", "crm")
            .set("inbox.folder", inbox.folder())
            .set("settle.time", "0 sec")
            .set("key.columns", "email")
            .set("snapshot.age", "0 sec");
    recipe.component("Wait an hour").put("penaltyDuration", "1 sec");
    Group group = site.start(recipe);

    inbox.deliver("1.csv", "email\nzoe-secret\n".getBytes(UTF_8));
    inbox.deliver("again.csv", "email\nzoe-secret\n".getBytes(UTF_8));
    // Both requests come round again, so neither's first report was taken for an erasure.
    site.awaitCounter("Maintenance runs: crm.target", 4);

    assertThat(Rows.of(table)).map(row -> row.get(0)).containsExactlyInAnyOrder(1L, 3L);
    assertThat(StoredText.find(files, "zoe-secret")).as("under the tag").isNotEmpty();
    assertThat(group.queued("Is it gone?", "erased")).isZero();
    assertThat(group.queued("Is it gone?", "no rows matched")).isZero();

    // Meanwhile the table is written to, and another flow expires its snapshots.
    group.stop("Rewrite and expire");
    table.refresh();
    Tables.append(table, List.of(person(4, "max-secret", "Bern")));
    table.expireSnapshots().expireOlderThan(System.currentTimeMillis()).commit();
    table.manageSnapshots().removeTag("year_end").commit();
    group.start("Rewrite and expire");
    group.await("the first is erased", () -> group.queued("Is it gone?", "erased") == 1);
    assertThat(StoredText.find(files, "zoe-secret")).isEmpty();
    assertThat(StoredText.find(files, "Zoeville")).isEmpty();

    inbox.deliver("2.csv", "email\nmax-secret\n".getBytes(UTF_8));
    inbox.deliver("3.csv", "email\nAnn\n".getBytes(UTF_8));
    group.await("the second is erased", () -> group.queued("Is it gone?", "erased") == 2);
    assertThat(StoredText.find(files, "max-secret")).isEmpty();
    group.await(
        "the repeat and the typo are reported",
        () -> group.queued("Is it gone?", "no rows matched") == 2);
    assertThat(Rows.of(table)).containsExactly(List.of(1L, "ann", Map.of("city", "Oslo")));
  }

  @Test
  void rowsAreEnrichedAndThoseWithAnUnknownKeyWait() throws IOException {
    Table people = site.create("rich.lookup", PEOPLE, List.of(person(1, "ann", "Oslo")));
    Schema orders =
        new Schema(
            required(11, "order_id", Types.LongType.get()),
            optional(12, "buyer_id", Types.LongType.get()),
            optional(13, "total", Types.DecimalType.of(30, 4)),
            optional(14, "placed", Types.TimestampType.withoutZone()));
    BigDecimal total = new BigDecimal("12345678901234567890.1234");
    LocalDateTime placed = LocalDateTime.parse("2024-02-29T23:59:59.123456");
    site.create(
        "rich.source",
        orders,
        List.of(List.of(7L, 2L, total, placed), List.of(8L, 1L, total, placed)));
    List<Types.NestedField> columns = new ArrayList<>(orders.columns());
    columns.add(optional(15, "buyer", PEOPLE.select("email", "home").asStruct()));
    site.create("rich.target", new Schema(columns), List.of());
    Group group =
        site.start(
            site.recipe("enrich-by-lookup.json")
                .table("source", "rich")
                .table("lookup", "rich")
                .table("target", "rich")
                .set("lookup.columns", "email, home")
                .set("match.column", "buyer_id")
                .set("result.column", "buyer")
                .set("key.columns", "order_id")
                .set("refresh.interval", "1 sec"));
    List<Object> ann =
        List.of(8L, 1L, total, placed, Map.of("email", "ann", "home", Map.of("city", "Oslo")));
    List<Object> bo =
        List.of(7L, 2L, total, placed, Map.of("email", "bo", "home", Map.of("city", "Bern")));

    site.awaitCounter("Commits: rich.target", 1);
    assertThat(site.rows("rich.target")).containsExactly(ann);
    assertThat(group.queued("Look up each row", "unmatched")).isOne();

    Tables.append(people, List.of(person(2, "bo", "Bern")));
    group.connectBack("Look up each row", "unmatched");
    site.awaitCounter("Commits: rich.target", 2);
    assertThat(site.rows("rich.target")).containsExactlyInAnyOrder(ann, bo);
  }

  @Test
  void catalogIsMaintainedOnlyAfterItsDryRuns() throws IOException {
    List<Table> tables = List.of(aged("upkeep.a"), aged("upkeep.b"));
    Table elsewhere = aged("spared.a");
    List<List<Object>> rows = Rows.of(elsewhere);
    Group group =
        site.start(
            site.recipe("maintain-catalog.json")
                .set("namespace", "upkeep")
                .set("snapshot.age", "0 sec"));

    awaitReports(group, 2);
    for (Table table : tables) {
      table.refresh();
      assertThat(table.snapshots()).hasSize(5);
      assertThat(orphan(table)).exists();
    }

    group.set("Compact and expire", "dry-run", "false");
    group.set("Remove orphans", "dry-run", "false");
    group.stop();
    group.start();
    awaitReports(group, 4);

    for (Table table : tables) {
      Rows.requireSame(table.name(), rows, Rows.of(table));
      assertThat(table.snapshots()).hasSize(1);
      assertThat(table.currentSnapshot().summary()).containsEntry("total-data-files", "1");
      assertThat(orphan(table)).doesNotExist();
    }
    assertThat(site.table("spared.a").snapshots()).hasSize(5);
    assertThat(orphan(elsewhere)).exists();
  }

  private static void awaitReports(Group group, int count) {
    group.await(
        "each table has its reports",
        () ->
            group.queued("Compact and expire") == count && group.queued("Remove orphans") == count);
  }

  /** A table of five small files, and an old one that it does not refer to. */
  private Table aged(String name) throws IOException {
    Table table = site.create(name, PEOPLE, List.of());
    for (int id = 0; id < 5; id++) {
      Tables.append(table, List.of(person(id, "ann", "Oslo")));
    }
    Files.setLastModifiedTime(
        Files.writeString(orphan(table), "left by a crash"),
        FileTime.from(Instant.now().minus(Duration.ofDays(30))));
    return table;
  }

  private static Path orphan(Table table) {
    return Path.of(table.location().replaceFirst("^file:", ""), "data", "orphan.parquet");
  }

  private static List<Object> person(long id, String email, String city) {
    return List.of(id, email, Warehouse.row(HOME, city));
  }
}
