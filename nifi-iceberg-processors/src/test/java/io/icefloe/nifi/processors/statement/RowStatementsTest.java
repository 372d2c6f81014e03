package io.icefloe.nifi.processors.statement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowStatementsTest {
  private static final String MERGE_ON_READ =
      "'write.delete.mode'='merge-on-read', 'write.update.mode'='merge-on-read'";

  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final StatementFlow flow = new StatementFlow(warehouse);

  static Stream<String> layouts() {
    return Stream.of("1", "2", "3")
        .limit(IcebergLibrary.INSTANCE.hasFormat3() ? 3 : 2)
        .map(version -> "'format-version'='" + version + "'")
        .flatMap(version -> Stream.of(version, version + ", " + MERGE_ON_READ));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void deletesAndUpdatesAndMovesRowsBetweenPartitions(String layout) {
    flow.createOrders(layout);
    flow.append("1,eu,a", "2,eu,b", "3,eu,c");
    flow.append("4,us,d", "5,us,e");

    flow.run(
        """
        DELETE FROM sales.orders WHERE id IN (2, 9);
        UPDATE prod.sales.orders AS o SET o.region = 'us', NOTE = :note WHERE o.id = 1;
        UPDATE sales.orders SET note = NULL WHERE region = "us" AND id > 4;
        DELETE FROM sales.orders WHERE id = 2""",
        "note",
        "it's; -- new");

    assertThat(flow.rows()).containsExactly("1,us,it's; -- new", "3,eu,c", "4,us,d", "5,us,null");
    assertThat(flow.statements().findValuesAsText("outcome"))
        .containsExactly("changed", "changed", "changed", "unchanged");
    assertThat(flow.out("success").getAttributes())
        .containsEntry("iceberg.deleted.count", "1")
        .containsEntry("iceberg.updated.count", "2")
        .containsEntry("iceberg.table", "orders");
    assertThat(flow.runner.getCounterValue("Rows updated: sales.orders")).isEqualTo(2);
    assertThat(flow.runner.getCounterValue("Rows deleted")).isEqualTo(1);
    assertThat(flow.runner.getCounterValue("Statements run")).isGreaterThanOrEqualTo(4);
    assertThat(flow.table().currentSnapshot().deleteManifests(flow.table().io()).isEmpty())
        .isEqualTo(!layout.contains("merge") || layout.contains("'1'"));

    assertThat(flow.run("DELETE FROM sales.orders WHERE region = 'us'").get("rowsDeleted").asInt())
        .isEqualTo(3);
    assertThat(flow.rows()).containsExactly("3,eu,c");
    assertThat(flow.run("TRUNCATE TABLE sales.orders").get("rowsDeleted").asInt()).isEqualTo(1);
    assertThat(flow.rows()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void agreesWithAModelOverRandomStatements(String layout) {
    flow.createOrders(layout);
    Random random = new Random(layout.hashCode());
    Map<Integer, String> model = new HashMap<>();
    for (int round = 0, next = 0; round < 12; round++) {
      String region = "r" + random.nextInt(3);
      List<String> rows = new ArrayList<>();
      for (int i = 0; i < 5; i++, next++) {
        model.put(next, region + ",new");
        rows.add(next + "," + region + ",new");
      }
      flow.append(rows.toArray(String[]::new));
      int from = random.nextInt(next);
      int to = from + random.nextInt(9);
      String where = " WHERE id BETWEEN " + from + " AND " + to;
      List<Integer> hit = model.keySet().stream().filter(id -> id >= from && id <= to).toList();
      JsonNode count;
      if (random.nextBoolean()) {
        count = flow.run("DELETE FROM sales.orders" + where).get("rowsDeleted");
        hit.forEach(model::remove);
      } else {
        count =
            flow.run("UPDATE sales.orders SET region = 'r0', note = " + round + where)
                .get("rowsUpdated");
        for (int id : hit) {
          model.put(id, "r0," + round);
        }
      }
      assertThat(count.asInt()).isEqualTo(hit.size());
      assertThat(flow.rows())
          .isEqualTo(
              model.entrySet().stream()
                  .map(e -> e.getKey() + "," + e.getValue())
                  .sorted()
                  .toList());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"'format-version'='2'", MERGE_ON_READ})
  void rowsThatOtherWritersDeletedStayDeletedAndAreNotCounted(String layout) {
    flow.createOrders(layout);
    DataFile file = flow.append("1,eu,a", "2,eu,b", "3,eu,c", "4,eu,d");
    Writers other = new Writers(flow.table(), FileFormat.PARQUET);
    other.commit(
        other.positions(Map.of(file, List.of(0L))),
        other.equality(List.of(flow.row("2,eu,b")), false, "id"));

    assertThat(flow.run("UPDATE sales.orders SET id = 2 WHERE id < 4").get("rowsUpdated").asInt())
        .isEqualTo(1);
    assertThat(flow.rows()).containsExactly("2,eu,c", "4,eu,d");
  }

  @Test
  void readsOnlyFilesThatMayMatch() {
    flow.createOrders();
    flow.append("1,eu,a", "2,eu,b");
    for (DataFile unread : List.of(flow.append("7,eu,c"), flow.append("1,us,d"))) {
      flow.table().io().deleteFile(unread.path().toString());
    }

    flow.run("DELETE FROM sales.orders WHERE id = 1 AND region = 'eu'");
    assertThat(
            flow.run("DELETE FROM sales.orders WHERE id > 2 OR region = 'us'")
                .get("rowsDeleted")
                .asInt())
        .isEqualTo(2);
    assertThat(flow.rows()).containsExactly("2,eu,b");
  }

  @Test
  void isCheckedAgainAtTheCommit() {
    flow.createOrders();
    DataFile file = flow.append("1,eu,old", "2,eu,b", "3,eu,old");
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              Writers other = new Writers(flow.table(), FileFormat.PARQUET);
              other.commit(other.positions(Map.of(file, List.of(2L))));
              flow.append("4,eu,old");
            });

    flow.run("UPDATE sales.orders SET note = 'new' WHERE note = 'old'");

    assertThat(flow.rows()).containsExactly("1,eu,new", "2,eu,b", "4,eu,new");
    flow.out("success").assertAttributeEquals("iceberg.updated.count", "2");
    assertThat(dataFiles()).as("two appended, one of deletes and one rewritten").hasSize(4);
  }

  @Test
  void keepsItsWorkWhenAnotherWriterAddsRowsThatDoNotMatch() {
    flow.createOrders();
    flow.append("1,eu,m", "2,eu,b");
    List<Path> atFirstTry = new ArrayList<>();
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              flow.append("3,eu,a", "4,eu,z");
              atFirstTry.addAll(dataFiles());
            });

    flow.run("DELETE FROM sales.orders WHERE note = 'm'");

    assertThat(flow.rows()).containsExactly("2,eu,b", "3,eu,a", "4,eu,z");
    assertThat(dataFiles()).isEqualTo(atFirstTry);
  }

  @Test
  void setsEveryTypeAndNestedFields() {
    flow.runner.setProperty("time-zone", "America/New_York");
    flow.run(
        """
        CREATE NAMESPACE sales;
        CREATE TABLE sales.orders (id BIGINT, b BOOLEAN, f FLOAT, d DECIMAL(9, 2), day DATE, t TIME,
          at TIMESTAMP, wall TIMESTAMP_NTZ, s STRING, tags ARRAY<STRING>,
          ship STRUCT<city: STRING, zip: INT NOT NULL>)""");
    Table table = flow.table();
    new Writers(table, FileFormat.PARQUET).append(List.of(Warehouse.row(table.schema(), 1L)));

    assertThat(flow.refuse("UPDATE sales.orders SET ship.city = 'Oslo'"))
        .contains("required field zip");
    flow.run(
        """
        UPDATE sales.orders SET id = -7L, b = true, f = 1.5F, d = 12.5BD, day = DATE '2024-03-01',
          t = '9:05', at = TIMESTAMP '2024-03-01 10:00:00.123456', wall = TIMESTAMP_NTZ'2024-03-10 02:30',
          s = 'a\\tb\\'\\u00e9', tags = null, ship.city = "Oslo", ship.zip = 150""");

    assertThat(flow.rows())
        .containsExactly(
            "-7,true,1.5,12.50,2024-03-01,09:05,2024-03-01T15:00:00.123456Z,2024-03-10T02:30,a\tb'é,null,Record(Oslo, 150)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "SET id = 1.5|cannot hold exactly 1.5",
        "SET id = 'x'|cannot be set to 'x'",
        "SET id = NULL|is required",
        "SET note = 007|cannot hold exactly 007",
        "SET note = 'a', NOTE = 'b'|is set twice",
        "SET nope = 1|no column \"nope\"",
        "SET id = 1 WHERE note = 7|Spark would compare them as numbers"
      })
  void refusesWhatItCannotDoExactly(String clauses, String why) {
    flow.createOrders();
    flow.append("1,eu,a");

    assertThat(flow.refuse("UPDATE sales.orders " + clauses))
        .startsWith("BAD_STATEMENT sales.orders: UPDATE at line 1: ")
        .contains(why);
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void aBranchIsChangedApartFromMainUntilItIsPublished() {
    flow.createOrders();
    flow.append("1,eu,a", "2,eu,b");
    assertThat(flow.refuse("DELETE FROM sales.orders.branch_audit"))
        .startsWith("NOT_FOUND")
        .contains("no branch audit");

    flow.run(
        """
        ALTER TABLE sales.orders CREATE BRANCH audit;
        DELETE FROM sales.orders.branch_audit WHERE id = 1;
        UPDATE IDENTIFIER('prod.sales.orders.branch_' || :b) SET note = 'c'""",
        "b",
        "audit");
    assertThat(flow.rows()).containsExactly("1,eu,a", "2,eu,b");

    flow.run(
        "CALL prod.system.fast_forward(to => 'audit', table => 'sales.orders', branch => 'main')");
    assertThat(flow.rows()).containsExactly("2,eu,c");

    flow.append("3,eu,d");
    flow.run("TRUNCATE TABLE sales.orders.branch_audit");
    assertThat(flow.refuse("CALL system.fast_forward('sales.orders', 'main', 'audit')"))
        .startsWith("TABLE_CHANGED");
    assertThat(flow.rows()).containsExactly("2,eu,c", "3,eu,d");
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void noValueOfAConditionReachesTheTableOrProvenance(String layout) throws IOException {
    flow.createOrders(layout);
    flow.append("1,eu,a", "2,eu,b");

    flow.run(
        "DELETE FROM sales.orders WHERE id = 1 OR note IN ('Lovelace', :name)", "name", "Hopper");

    for (Path file : flow.files()) {
      assertThat(new String(Files.readAllBytes(file), UTF_8)).doesNotContain("Lovelace", "Hopper");
    }
    assertThat(flow.runner.getProvenanceEvents())
        .extracting(event -> event.getDetails())
        .contains("DELETE sales.orders");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM sales.orders.snapshots",
        "TRUNCATE TABLE sales.orders.files",
        "ALTER TABLE sales.orders.history DROP COLUMN note",
        "DROP TABLE sales.orders.files PURGE"
      })
  void theNameOfAMetadataTableDoesNotReachItsTable(String statement) {
    flow.createOrders();
    flow.append("1,eu,a");

    flow.trigger(statement);

    assertThat(flow.rows()).containsExactly("1,eu,a");
    flow.out("failure").assertAttributeEquals("iceberg.error.code", "NOT_FOUND");
  }

  @Test
  void aColumnMayHaveItsTableInFrontUnlessAStructCouldBeMeant() {
    flow.run(
        "CREATE NAMESPACE sales; CREATE TABLE sales.orders (id INT, orders STRUCT<id: INT, n: INT>)");
    new Writers(flow.table(), FileFormat.PARQUET)
        .append(List.of(Warehouse.row(flow.table().schema(), 1)));

    assertThat(flow.refuse("DELETE FROM sales.orders WHERE orders.id = 1"))
        .startsWith("BAD_STATEMENT")
        .contains("orders.id can mean");
    flow.run(
        """
        UPDATE sales.orders SET orders.n = 5 WHERE sales.orders.id = 1;
        UPDATE prod.sales.orders o SET orders.id = 7 WHERE o.id = 1 AND orders.n = 5""");

    assertThat(flow.rows()).containsExactly("1,Record(7, 5)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"day < '2024-03-01 10:00'", "day NOT IN ('2024-03-01 10:00')", "id < '1.5'"})
  void refusesTextThatSparkWouldCutShort(String condition) {
    flow.run("CREATE NAMESPACE sales; CREATE TABLE sales.orders (id INT, day DATE)");
    new Writers(flow.table(), FileFormat.PARQUET)
        .append(List.of(Warehouse.row(flow.table().schema(), 1, LocalDate.of(2024, 3, 1))));

    assertThat(flow.refuse("DELETE FROM sales.orders WHERE " + condition))
        .contains("Spark would cut");
    flow.run("DELETE FROM sales.orders WHERE day < '2024-03-01 00:00' OR id > 1.5 OR id > '1.0'");

    assertThat(flow.rows()).hasSize(1);
  }

  private List<Path> dataFiles() {
    return flow.files().stream().filter(file -> file.toString().endsWith(".parquet")).toList();
  }
}
