package io.icefloe.nifi.processors.statement;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processor.VerifiableProcessor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableStatementsTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final StatementFlow flow = new StatementFlow(warehouse);

  @Test
  void createsATableFromSparksSpelling() {
    JsonNode described =
        flow.run(
            """
            -- A comment; with a semicolon
            create database if not exists prod.sales; /* nested /* comments */ too */
            CREATE TABLE prod.`sales`.orders (
              id bigint NOT NULL COMMENT "the key", `unit ``price` numeric(9,2), n smallint, date date,
              ts timestamp, wall timestamp_ntz, code varchar(10),
              m map<string,array<struct<a:int, `b c` string not null>>>)
            USING iceberg COMMENT 'Orders'
            TBLPROPERTIES (write.format.default = 'orc', 'x' 1)
            PARTITIONED BY (days(ts), bucket(16, ID), truncate(code, 2), region string);
            USE sales; DESCRIBE TABLE EXTENDED orders;""");

    assertThat(described.get("columns").findValuesAsText("type"))
        .containsExactly(
            "bigint",
            "decimal(9, 2)",
            "int",
            "date",
            "timestamp",
            "timestamp_ntz",
            "string",
            "map<string, array<struct<a: int, `b c`: string NOT NULL>>>",
            "string");
    assertThat(described.get("partitionSpec").findValuesAsText("name"))
        .containsExactly("ts_day", "id_bucket", "code_trunc", "region");
    assertThat(described.get("formatVersion").asInt()).isEqualTo(2);
    Table table = flow.table();
    assertThat(table.schema().findField("id").toString())
        .isEqualTo("1: id: required long (the key)");
    assertThat(table.schema().findType("ts")).isEqualTo(Types.TimestampType.withZone());
    assertThat(table.schema().findField("unit `price")).isNotNull();
    assertThat(table.properties())
        .containsAllEntriesOf(Map.of("comment", "Orders", "write.format.default", "orc", "x", "1"));
    assertThat(flow.run("CREATE TABLE IF NOT EXISTS sales.orders (a int)").get("outcome").asText())
        .isEqualTo("unchanged");
  }

  @Test
  void altersColumnsAndKeepsTheirValues() {
    flow.createOrders();
    flow.append("1,eu,a");

    flow.run(
        """
        USE sales;
        ALTER TABLE orders ADD COLUMNS (n int COMMENT 'count' FIRST, f float AFTER N, p array<struct<x: int>>);
        ALTER TABLE orders ADD COLUMN p.element.y int FIRST;
        ALTER TABLE orders ADD COLUMN p.z int AFTER y;
        ALTER TABLE orders RENAME COLUMN NOTE TO IDENTIFIER(:name);
        ALTER TABLE orders ALTER COLUMN n TYPE bigint;
        ALTER TABLE orders ALTER COLUMN n AFTER id;
        ALTER TABLE orders DROP COLUMNS IF EXISTS (f, missing, p.element.x);
        ALTER TABLE orders SET IDENTIFIER FIELDS id;
        DESC orders""",
        "name",
        "a; DROP TABLE orders");

    JsonNode described = Iterables.getLast(flow.statements());
    assertThat(described.get("columns").findValuesAsText("name"))
        .containsExactly("id", "n", "region", "a; DROP TABLE orders", "p");
    assertThat(described.get("columns").findValuesAsText("type"))
        .containsExactly("bigint", "bigint", "string", "string", "array<struct<y: int, z: int>>");
    assertThat(flow.table().schema().identifierFieldNames()).containsExactly("id");
    assertThat(flow.rows()).containsExactly("1,null,eu,a,null");
    flow.run(
        "ALTER TABLE sales.orders DROP IDENTIFIER FIELDS id; ALTER TABLE sales.orders ALTER id DROP NOT NULL");
    assertThat(flow.table().schema().findField("id").isOptional()).isTrue();
  }

  @Test
  void altersLayoutAndRefs() {
    flow.createOrders("'format-version'='1', 'old'='x'");
    flow.append("1,eu,a");
    long first = flow.table().currentSnapshot().snapshotId();
    flow.append("2,eu,b");

    flow.run(
        """
        USE sales;
        ALTER TABLE orders SET TBLPROPERTIES ('format-version' = '2', 'owner' = :who);
        ALTER TABLE orders UNSET TBLPROPERTIES IF EXISTS ('old');
        ALTER TABLE orders ADD PARTITION FIELD bucket(4, id) AS shard;
        ALTER TABLE orders REPLACE PARTITION FIELD shard WITH truncate(2, note) AS initials;
        ALTER TABLE orders DROP PARTITION FIELD region;
        ALTER TABLE orders WRITE ORDERED BY note DESC, id NULLS LAST;
        ALTER TABLE orders CREATE TAG `v-1` AS OF VERSION :first RETAIN 2 DAYS;
        ALTER TABLE orders CREATE BRANCH b AS OF VERSION :first WITH SNAPSHOT RETENTION 3 SNAPSHOTS 1 HOURS;
        ALTER TABLE orders REPLACE BRANCH b;
        ALTER TABLE orders CREATE TAG gone; ALTER TABLE orders DROP TAG gone;
        ALTER TABLE orders DROP BRANCH IF EXISTS gone;
        UPDATE orders SET note = 'xyz' WHERE id = 2""",
        "who",
        "me",
        "first",
        Long.toString(first));

    Table table = flow.table();
    assertThat(FormatVersions.of(table)).isEqualTo(2);
    assertThat(table.properties())
        .containsEntry("owner", "me")
        .containsEntry("write.distribution-mode", "range")
        .doesNotContainKey("old");
    assertThat(table.spec().fields()).extracting(PartitionField::name).containsExactly("initials");
    assertThat(table.sortOrder().fields())
        .extracting(Object::toString)
        .containsExactly("identity(3) DESC NULLS LAST", "identity(1) ASC NULLS LAST");
    assertThat(table.refs())
        .containsOnlyKeys("main", "v-1", "b")
        .containsEntry("v-1", SnapshotRef.tagBuilder(first).maxRefAgeMs(172_800_000L).build())
        .containsEntry(
            "b",
            SnapshotRef.branchBuilder(table.currentSnapshot().parentId())
                .minSnapshotsToKeep(3)
                .maxSnapshotAgeMs(3_600_000L)
                .build());
    assertThat(flow.rows()).containsExactly("1,eu,a", "2,eu,xyz");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "CREATE TABLE sales.orders (a int)|ALREADY_EXISTS|the table exists",
        "CREATE TABLE nowhere.t (a int)|NOT_FOUND|no namespace nowhere",
        "CREATE TABLE sales.t (a int) PARTITIONED BY (days(a))|BAD_STATEMENT|int",
        "CREATE TABLE sales.t (a int) LOCATION '/elsewhere'|BAD_STATEMENT|location",
        "CREATE NAMESPACE sales|ALREADY_EXISTS|IF NOT EXISTS",
        "CREATE NAMESPACE `..`|BAD_STATEMENT|cannot be the name",
        "DROP NAMESPACE sales CASCADE|BAD_STATEMENT|still has tables",
        "DROP TABLE sales.order|NOT_FOUND|orders",
        "ALTER TABLE sales.orders RENAME TO sales.other|UNSUPPORTED|cannot be renamed",
        "ALTER TABLE sales.orders ADD COLUMN NOTE int|ALREADY_EXISTS|NOTE",
        "ALTER TABLE sales.orders ADD COLUMNS (a int, A int)|ALREADY_EXISTS|A",
        "ALTER TABLE sales.orders RENAME COLUMN note TO ID|ALREADY_EXISTS|ID",
        "ALTER TABLE sales.orders ALTER COLUMN id TYPE int|BAD_STATEMENT|long -> int",
        "ALTER TABLE sales.orders ALTER COLUMN note SET NOT NULL|BAD_STATEMENT|nullability",
        "ALTER TABLE sales.orders DROP COLUMN region|BAD_STATEMENT|partitioned by it",
        "ALTER TABLE sales.orders DROP COLUMN id|BAD_STATEMENT|equality deletes",
        "ALTER TABLE sales.orders SET TBLPROPERTIES ('format-version'='1')|BAD_STATEMENT|downgrade",
        "ALTER TABLE sales.orders DROP BRANCH main|BAD_STATEMENT|main",
        "ALTER TABLE sales.orders DROP TAG main|BAD_STATEMENT|is a branch",
        "ALTER TABLE sales.orders REPLACE TAG nope|NOT_FOUND|no tag nope",
        "ALTER TABLE sales.orders CREATE BRANCH b AS OF VERSION 5|NOT_FOUND|no snapshot 5",
        "CALL system.fast_forward('sales.orders', 'Main', 'main')|BAD_STATEMENT|case matters"
      })
  void refusesClearlyAndChangesNothingInARunAndInADryRun(
      String statement, String code, String why) {
    flow.createOrders();
    flow.append("1,eu,a");
    new Writers(flow.table(), FileFormat.PARQUET).upsert(List.of(flow.row("1,eu,b")), "id");
    List<Path> before = flow.files();

    for (String dryRun : List.of("true", "false")) {
      flow.runner.setProperty("dry-run", dryRun);
      assertThat(flow.refuse(statement)).startsWith(code).contains(why).doesNotContain("Exception");
    }
    assertThat(flow.files()).isEqualTo(before);
  }

  @Test
  void nothingRunsUnlessTheScriptParsesAndEveryParameterHasAValue() {
    flow.createOrders();
    flow.append("1,eu,a");
    String script = "TRUNCATE TABLE sales.orders;\nDELETE FROM sales.orders WHERE id = :id";

    assertThat(flow.refuse(script))
        .startsWith("BAD_SETTING")
        .contains(":id at line 2, column 37 is not set");
    assertThat(flow.rows()).hasSize(1);
    flow.runner.setProperty("statement", script + "; SELECT 1");
    flow.runner.assertNotValid();
  }

  @Test
  void aDryRunSeesWhatEarlierStatementsWouldMakeAndWritesNothing() {
    flow.createOrders();
    flow.append("1,eu,a", "2,eu,b");
    List<Path> before = flow.files();
    flow.runner.setProperty("dry-run", "true");

    flow.run(
        """
        ALTER TABLE sales.orders RENAME COLUMN note TO remark;
        ALTER TABLE sales.orders CREATE BRANCH b;
        DELETE FROM sales.orders.branch_b WHERE remark = 'a';
        CREATE NAMESPACE fresh; CREATE TABLE fresh.t (a int); ALTER TABLE fresh.t CREATE BRANCH b;
        UPDATE fresh.t.branch_b SET a = 1; CALL system.fast_forward('fresh.t', 'main', 'b');
        DROP TABLE fresh.t PURGE; DROP TABLE sales.orders PURGE; DROP NAMESPACE sales""");

    flow.out("success").assertAttributeEquals("iceberg.deleted.count", "1");
    assertThat(flow.files()).isEqualTo(before);
    assertThat(flow.runner.getCounterValue("Rows deleted")).isNull();
  }

  @Test
  void aBranchOfAnEmptyTableCanBePublished() {
    flow.createOrders();
    flow.run("ALTER TABLE sales.orders CREATE BRANCH audit RETAIN 1 DAYS");
    assertThat(flow.table().refs()).containsOnlyKeys("audit");
    new Writers(Branch.view(flow.table(), "audit"), FileFormat.PARQUET)
        .append(List.of(flow.row("1,eu,a")));

    flow.run("CALL system.fast_forward('sales.orders', 'main', 'audit')");

    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void keepsAColumnThatTheEqualityDeletesOfABranchUse() {
    flow.createOrders();
    flow.append("1,eu,a");
    flow.run("ALTER TABLE sales.orders CREATE BRANCH audit");
    new Writers(Branch.view(flow.table(), "audit"), FileFormat.PARQUET)
        .upsert(List.of(flow.row("1,eu,b")), "id");

    assertThat(flow.refuse("ALTER TABLE sales.orders DROP COLUMN id"))
        .contains("equality deletes", "audit");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM sales.order",
        "DESCRIBE sale.orders",
        "DESCRIBE sales.`sales.orders`",
        "DESCRIBE sales.`a/b`",
        "DROP TABLE sales.orders; DESCRIBE sales.orders"
      })
  void aWrongNameIsNotBlamedOnThePropertiesOfOtherProcessors(String script) {
    flow.createOrders();

    for (String dryRun : List.of("true", "false")) {
      flow.runner.setProperty("dry-run", dryRun);
      assertThat(flow.refuse(script)).doesNotContain("Namespace", "Table Name");
    }
  }

  @Test
  void verifyExplainsEachStatement() {
    flow.createOrders();
    flow.append("1,eu,a");
    flow.runner.setProperty("statement", "DELETE FROM sales.orders WHERE ID = :id");

    assertThat(verify())
        .contains(
            "SUCCESSFUL Line 1: DELETE sales.orders would change the rows where id = 1, which may be in 1 data files.");
    assertThat(flow.rows()).hasSize(1);
    flow.runner.setProperty("di", "2");
    assertThat(verify())
        .singleElement()
        .asString()
        .startsWith("FAILED Statement has no parameter :di");
  }

  private List<String> verify() {
    return ((VerifiableProcessor) flow.runner.getProcessor())
            .verify(flow.runner.getProcessContext(), flow.runner.getLogger(), Map.of("id", "1"))
            .stream()
            .map(step -> step.getOutcome() + " " + step.getExplanation())
            .toList();
  }

  @Test
  void onlyAPurgeDeletesFilesAndNeverThoseOfAnotherTable() {
    flow.createOrders();
    DataFile own = flow.append("1,eu,a");
    flow.run(
        "CREATE TABLE sales.copy (id BIGINT NOT NULL, region STRING, note STRING) PARTITIONED BY (region)");
    warehouse.load("copy").newAppend().appendFile(own).commit();

    assertThat(flow.run("DROP TABLE sales.copy PURGE").get("filesKeptElsewhere").asInt())
        .isEqualTo(1);
    assertThat(flow.rows()).containsExactly("1,eu,a");
    assertThat(flow.files()).allMatch(file -> file.toString().contains("/orders/"));

    TableIdentifier inner = TableIdentifier.of("sales", "orders", "inner");
    warehouse.catalog().createTable(inner, flow.table().schema());
    assertThat(flow.refuse("DROP TABLE sales.orders PURGE")).contains("also holds another table");
    warehouse.catalog().dropTable(inner);

    int files = flow.files().size();
    flow.run("DROP TABLE sales.orders; DROP TABLE IF EXISTS sales.orders; DROP NAMESPACE sales");
    assertThat(flow.files())
        .hasSize(files)
        .allMatch(file -> file.toString().contains("/.dropped/sales.orders-"));
  }

  @Test
  void aFirstNameIsACatalogUnlessItIsANamespace() {
    flow.run(
        """
        CREATE NAMESPACE sales; CREATE NAMESPACE dev; CREATE NAMESPACE dev.sales;
        CREATE TABLE dev.sales.orders (a int); CREATE TABLE prod.sales.branch_offices (a int);
        DELETE FROM prod.sales.branch_offices; DESCRIBE prod.dev.sales.orders""");

    assertThat(flow.statements().findValuesAsText("table"))
        .containsExactly(
            "dev.sales.orders", "sales.branch_offices", "sales.branch_offices", "dev.sales.orders");
  }
}
