package io.icefloe.nifi.sandbox.recipes;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Postgres;
import io.icefloe.nifi.sandbox.PostgresNar;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** The recipes between PostgreSQL and a table. A stand-in takes the place of DBCPConnectionPool. */
abstract class DatabaseRecipes {
  private final Site site;
  private final Postgres postgres;

  DatabaseRecipes(Site site) {
    this.site = site;
    postgres = site.postgres();
  }

  @Test
  void fullCopyIsExactAndSurvivesAnEmptyOrInexactExtract() throws IOException, SQLException {
    postgres.execute(
        """
        CREATE TABLE orders (id bigint PRIMARY KEY, total numeric(30, 4), rate numeric, due date,
          paid timestamptz, note text, token bytea, slot time)""",
        """
        INSERT INTO orders VALUES
          (1, 12345678901234567890.1234, 0.0123456789, '1969-12-31',
            '2024-02-29 23:59:59.123456+00', 'Zoë', '\\x00ff', '00:15:30'),
          (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""",
        "INSERT INTO orders (id, total) SELECT id, id / 8.0 FROM generate_series(3, 100001) id");
    Group group =
        site.start(
            recipe("database-to-table.json", "")
                .set("source.table", "orders")
                .table("target", "whole"));

    site.awaitCounter("Commits: whole.target", 1);

    // The rows fill two FlowFiles, which are one snapshot.
    Rows.requireSame("target", postgres.query("TABLE orders"), site.rows("whole.target"));
    assertThat(site.table("whole.target").snapshots()).hasSize(1);
    assertThat(site.counter("Records written: whole.target")).isEqualTo(100_001);

    postgres.execute(
        "DELETE FROM orders WHERE id > 3", "ALTER TABLE orders ADD fee numeric(5, 2) DEFAULT 1.5");
    group.runOnce("Start a run");
    site.awaitCounter("Commits: whole.target", 2);
    List<List<Object>> copied = postgres.query("TABLE orders");
    Rows.requireSame("target", copied, site.rows("whole.target"));

    postgres.execute("UPDATE orders SET rate = 0.12345678901");
    group.runOnce("Start a run");
    assertThat(site.awaitFailure("Replace the rows")).contains("rate");
    postgres.execute("DELETE FROM orders");
    group.runOnce("Start a run");
    site.await("the empty extract has failed", () -> group.queued("Replace the rows") == 2);
    Rows.requireSame("target", copied, site.rows("whole.target"));
  }

  @Test
  void incrementsTakeUpdatesTiesAndLateCommits() throws IOException, SQLException {
    postgres.execute(
        """
        CREATE TABLE items (id int PRIMARY KEY, price numeric(9, 2), updated timestamptz NOT NULL,
          placed timestamp DEFAULT '2024-02-29 23:59:59.123456', slot time DEFAULT '00:15:30.654321')""",
        "INSERT INTO items SELECT id, 1.25, now() - interval '1 hour' FROM generate_series(1, 3) id",
        "INSERT INTO items VALUES (4, 4, now())");
    // The flow adds the other columns. It would make these two a timestamptz and a string.
    Schema declared =
        new Schema(
            optional(1, "placed", Types.TimestampType.withoutZone()),
            optional(2, "slot", Types.TimeType.get()));
    site.create("rising.target", declared, List.of());
    Group group =
        site.start(
            recipe("database-increments.json", "")
                .set("source.table", "items")
                .set("source.columns", "id, price, updated, placed, CAST(slot AS text) AS slot")
                .table("target", "rising")
                .set("key.columns", "id")
                .set("updated.column", "updated"));
    String settled = "SELECT placed, slot, id, price, updated FROM items WHERE id <> 4";

    site.awaitCounter("Commits: rising.target", 1);
    Rows.requireSame("target", postgres.query(settled), site.rows("rising.target"));

    // Both changes carry an earlier time than row 4, as those of a slow transaction would.
    postgres.execute(
        "UPDATE items SET price = 2.5, updated = now() - interval '6 minutes' WHERE id = 1",
        "INSERT INTO items SELECT 5, 5, updated FROM items WHERE id = 1");
    group.runOnce("Start a run");
    site.awaitCounter("Commits: rising.target", 2);

    Rows.requireSame("target", postgres.query(settled), site.rows("rising.target"));
    assertThat(site.counter("Records written: rising.target")).isEqualTo(5);

    group.emit("Start a run", "", Map.of());
    group.await("a run without changes has ended", group::isDrained);
    assertThat(site.table("rising.target").snapshots()).hasSize(2);
  }

  @Test
  void rowsReachTheDatabaseExactlyAndOnlyOnce() throws IOException, SQLException {
    Schema ship = new Schema(optional(7, "city", Types.StringType.get()));
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "total", Types.DecimalType.of(30, 4)),
            optional(3, "due", Types.DateType.get()),
            optional(4, "placed", Types.TimestampType.withoutZone()),
            optional(5, "paid", Types.TimestampType.withZone()),
            optional(6, "ship", ship.asStruct()));
    List<Object> plain =
        List.of(
            1L,
            new BigDecimal("12345678901234567890.1234"),
            LocalDate.of(1969, 12, 31),
            LocalDateTime.parse("2024-02-29T23:59:59.123456"),
            OffsetDateTime.parse("2024-02-29T23:59:59.654321Z"));
    Table source =
        site.create("back.source", schema, List.of(with(plain, Warehouse.row(ship, "Oslo"))));
    postgres.execute(
        """
        CREATE TABLE shipped (id bigint PRIMARY KEY CHECK (id > 0), total numeric(30, 4), due date,
          placed timestamp, paid timestamptz, city text)""",
        "INSERT INTO shipped (id, city) VALUES (1, 'stale')");
    Group group =
        site.start(
            recipe("table-to-database.json", "?stringtype=unspecified")
                .table("source", "back")
                .set("source.columns", "id, total, due, placed, paid, ship.city")
                .set("target.table", "shipped")
                .set("key.columns", "id"));
    group.await("the row is sent", () -> group.hasDrainedInto("Upsert the rows"));
    assertThat(postgres.query("TABLE shipped")).containsExactly(with(plain, "Oslo"));

    Tables.append(source, List.of(List.of(2L)));
    group.stop("Read the table");
    group.start("Read the table");
    site.awaitCounter("Records Read: back.source", 3);
    group.await("both rows are sent", group::isDrained);
    List<List<Object>> both =
        List.of(with(plain, "Oslo"), Arrays.asList(2L, null, null, null, null, null));
    Rows.requireSame("shipped", both, postgres.query("TABLE shipped"));

    Tables.append(source, List.of(List.of(3L), List.of(-1L)));
    group.stop("Read the table");
    group.start("Read the table");
    site.await("the database has refused a row", () -> group.queued("Upsert the rows") == 1);
    Rows.requireSame("shipped", both, postgres.query("TABLE shipped"));
  }

  private Definition recipe(String file, String options) throws IOException {
    return site.recipe(file)
        .swap("Database", flow -> PostgresNar.connections(flow, postgres, options));
  }

  private static List<Object> with(List<Object> values, Object last) {
    return Stream.concat(values.stream(), Stream.of(last)).toList();
  }
}
