package io.icefloe.nifi.processors.put.route;

import static io.icefloe.nifi.processors.put.route.RoutedFlow.lines;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest {
  @TempDir Path folder;
  private RoutedFlow flow;

  @BeforeEach
  void createFlow() {
    flow = new RoutedFlow(folder);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachTableGetsOnlyItsOwnFieldsAtEveryDepth(boolean builtIn) {
    if (builtIn) {
      flow.builtIn("JSON");
    }
    MockFlowFile out =
        flow.put.succeed(
            lines(
                "{'kind':'clicks','id':1,'at':{'x':5},'tags':[{'t':'a'}]}",
                "{'kind':'orders','id':'A','at':{'city':'Oslo'},'note':null}",
                "{'kind':' clicks ','id':2,'at':{'y':6}}"));

    assertThat(TypeUtil.indexNameById(flow.table("clicks").schema().asStruct()).values())
        .containsExactlyInAnyOrder(
            "id", "at", "at.x", "at.y", "tags", "tags.element", "tags.element.t");
    assertThat(TypeUtil.indexNameById(flow.table("orders").schema().asStruct()).values())
        .containsExactlyInAnyOrder("id", "at", "at.city", "note");
    assertThat(flow.rows("clicks"))
        .containsExactly("1,Record(5, null),[Record(a)]", "2,Record(null, 6),null");
    assertThat(flow.rows("orders")).containsExactly("A,Record(Oslo),null");
    assertThat(out.getAttributes())
        .containsEntry("iceberg.record.count", "3")
        .doesNotContainKeys("iceberg.table", "iceberg.snapshot.id");
    assertThat(flow.put.runner.getCounterValue("Records written")).isEqualTo(3);
    assertThat(flow.put.runner.getCounterValue("Records written: sales.clicks")).isEqualTo(2);
  }

  @Test
  void routeFieldIsStoredOnlyWhereTheTableHasSuchAColumn() {
    flow.put.create(PutFlow.FLAT, 2);
    flow.put.warehouse.create("slim", PutFlow.ORDERS.select("id"), PutFlow.FLAT, Map.of());
    flow.set("route-field", "Region", "unmatched-field-behavior", "FAIL");
    flow.put.succeed(lines("{'id':1,'region':'orders','note':'a'}", "{'id':2,'region':'slim'}"));
    assertThat(flow.rows("orders")).containsExactly("1,orders,a");
    assertThat(flow.rows("slim")).containsExactly("2");
  }

  @Test
  void nestedRouteFieldTakesAnEmptiedStructWithIt() {
    flow.set("route-field", "meta.kind");
    flow.put.succeed(
        lines(
            "{'id':1,'meta':{'kind':'a'}}",
            "{'id':2,'meta':{'kind':'b','host':'h'}}",
            "{'id':3,'meta.kind':'c'}"));
    assertThat(flow.rows("a")).containsExactly("1");
    assertThat(flow.rows("b")).containsExactly("2,Record(h)");
    assertThat(flow.rows("c")).containsExactly("3");
  }

  @Test
  void aBatchIsOneCommitToEachTable() {
    for (int i = 0; i < 20; i++) {
      flow.put.runner.enqueue(
          lines("{'kind':'a','id':" + i + "}", "{'kind':'t" + i % 2 + "','id':" + i + "}"));
    }
    flow.put.run();
    flow.put.runner.assertAllFlowFilesTransferred("success", 20);
    assertThat(flow.rows("a")).hasSize(20);
    assertThat(flow.put.runner.getCounterValue("Commits")).isEqualTo(3);
    assertThat(List.of("a", "t0", "t1"))
        .allSatisfy(name -> assertThat(flow.table(name).snapshots()).hasSize(1));
  }

  @Test
  void flowFileWithOneTableNamesIt() {
    MockFlowFile out = flow.put.succeed(lines("{'kind':7,'id':1}"));
    assertThat(out.getAttributes())
        .containsEntry("iceberg.table", "7")
        .containsEntry("iceberg.snapshot.id", "" + flow.table("7").currentSnapshot().snapshotId());
  }

  @Test
  void everyExpressionSeesTheValue() {
    flow.set(
        "table-name",
        "t_${iceberg.route:toLower()}",
        "target-branch",
        "for_${iceberg.route:toLower()}",
        "snapshot-property.from",
        "${iceberg.route}");
    flow.put.succeed(lines("{'kind':'A','id':1}", "{'kind':'B','id':2}"));
    assertThat(flow.rows("t_b")).isEmpty();
    assertThat(flow.table("t_b").snapshot("for_b").summary())
        .containsEntry("from", "B")
        .containsEntry("total-records", "1");
  }

  @Test
  void valueThatMakesNoTableNameIsABadRecord() {
    flow.builtIn("JSON").set("max-invalid-records", "10");
    flow.put.runner.enqueue(
        lines(
            "{'kind':'a','id':1}",
            "{'kind':'../b','id':2}",
            "{'id':3}",
            "{'kind':['a'],'id':4}",
            "{'kind':' ','id':5}",
            "{broken"));
    flow.put.run();

    assertThat(flow.rows("a")).containsExactly("1");
    flow.put.out("success").get(0).assertAttributeEquals("iceberg.invalid.count", "5");
    assertThat(flow.put.out("invalid").get(0).getContent().lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("makes no valid table name", "\"line_number\":2"),
            line -> assertThat(line).contains("has no value"),
            line -> assertThat(line).contains("cannot choose a table"),
            line -> assertThat(line).contains("has no value"),
            line -> assertThat(line).contains("not JSON"));
    assertThat(folder.resolve("b")).doesNotExist();
    assertThat(flow.put.warnings()).singleElement().asString().contains("5 records were", "line 2");
  }

  @Test
  void badRecordKeepsItsRouteFieldAndItsPlace() {
    flow.put.create(PutFlow.FLAT, 2);
    flow.builtIn("CSV").set("max-invalid-records", "1");
    flow.put.runner.enqueue("kind,id\nother,1\norders,2\norders,x\n");
    flow.put.run();
    MockFlowFile invalid = flow.put.out("invalid").get(0);
    assertThat(invalid.getAttributes())
        .containsEntry("iceberg.route", "orders")
        .containsEntry("iceberg.table", "orders")
        .containsEntry("iceberg.invalid", "true");
    assertThat(invalid.getContent())
        .contains(
            "{\"kind\":\"orders\",\"id\":\"x\"}",
            "\"record_number\":3",
            "\"line_number\":4",
            Base64.getEncoder().encodeToString("orders,x".getBytes(UTF_8)));
  }

  @Test
  void limitsOnBadRecordsHoldForTheFlowFileAsAWhole() {
    flow.put.create(PutFlow.FLAT, 2);
    flow.set("max-invalid-records", "1");
    assertThat(
            flow.put.refuse(lines("{'kind':'a','id':1}", "{'kind':'orders','id':'x'}", "{'id':3}")))
        .contains("more records are bad than the 1");
    assertThat(flow.rows("a")).isEmpty();

    flow.set("max-invalid-percent", "40");
    flow.put.succeed(
        lines("{'kind':'a','id':1}", "{'kind':'a','id':2}", "{'kind':'orders','id':'x'}"));
    assertThat(flow.rows("a")).containsExactly("1", "2");
  }

  @Test
  void flowFileInFailureHasLeftNoRowInAnyTable() {
    flow.put.create(PutFlow.FLAT, 2);
    flow.put.runner.enqueue(lines("{'kind':'a','id':1}", "{'kind':'orders','id':'x'}"));
    flow.put.runner.enqueue(lines("{'kind':'a','id':2}", "{'kind':'orders','id':2}"));
    flow.put.run();
    assertThat(flow.put.errors())
        .singleElement()
        .asString()
        .startsWith("sales.orders: record 2, column id");
    flow.put.out("failure").get(0).assertAttributeEquals("iceberg.error.code", "BAD_RECORDS");
    assertThat(flow.rows("a")).containsExactly("2");
    assertThat(flow.rows("orders")).containsExactly("2,null,null");
  }

  @Test
  void missingTableOrUnwritableTableIsFoundBeforeAnyCommit() {
    flow.put.succeed(lines("{'kind':'a','id':0}", "{'kind':'b','id':0}"));
    flow.set("create-table", "false");
    assertThat(flow.put.refuse(lines("{'kind':'a','id':1}", "{'kind':'new','id':1}")))
        .startsWith("sales.new:");
    flow.put.out("failure").get(0).assertAttributeEquals("iceberg.error.code", "NOT_FOUND");
    flow.table("b").updateProperties().set("write.parquet.compression-codec", "nonsense").commit();
    assertThat(flow.put.refuse(lines("{'kind':'a','id':1}", "{'kind':'b','id':1}")))
        .startsWith("sales.b:");
    assertThat(flow.rows("a")).containsExactly("0");
  }

  @Test
  void loneLineOfCsvIsRefused() {
    assertThat(flow.builtIn("CSV").put.refuse("orders,note")).contains("no cell named kind");
    flow.put.succeed("kind,id").assertAttributeEquals("iceberg.record.count", "0");
  }

  @Test
  void valuesThatShareATableKeepTheOrderOfTheirRecords() {
    flow.set(
        "write-mode",
        "UPSERT",
        "key-columns",
        "id",
        "table-name",
        "${iceberg.route:substringBefore('_')}");
    flow.put.succeed(
        lines(
            "{'kind':'t_1','id':1,'v':'a'}",
            "{'kind':'t_2','id':1,'v':'b'}",
            "{'kind':'t_1','id':1,'v':'c'}"));
    assertThat(flow.rows("t")).containsExactly("1,c");
  }

  @Test
  void twoSpellingsOfATableInOneUpsertAreRefused() {
    flow.set("write-mode", "UPSERT", "key-columns", "id");
    assertThat(flow.put.refuse(lines("{'kind':'t','id':1}", "{'kind':'T','id':1}")))
        .contains("toLower");
    assertThat(flow.exists("t")).isFalse();
  }

  @Test
  void anotherSpellingInTheBatchWaitsForTheFlowFilesBeforeIt() {
    flow.set("write-mode", "UPSERT", "key-columns", "id");
    Stream.of("t", "T", "t")
        .forEach(name -> flow.put.runner.enqueue(lines("{'kind':'" + name + "','id':1}")));
    flow.put.run();
    assertThat(flow.table("t").snapshots()).hasSize(2);
  }

  @Test
  void overwriteReplacesEachTableWithOneFilter() {
    flow.put.succeed(lines("{'kind':'a','id':1}", "{'kind':'b','id':2}"));
    flow.set("write-mode", "OVERWRITE")
        .put
        .succeed(lines("{'kind':'a','id':3}", "{'kind':'c','id':4}"));
    assertThat(List.of(flow.rows("a"), flow.rows("b"), flow.rows("c")))
        .containsExactly(List.of("3"), List.of("2"), List.of("4"));

    flow.put.create(PutFlow.FLAT, 2);
    flow.put.seed("1,eu,old", "2,us,old", "3,cn,old");
    flow.set(
        "route-field",
        "region",
        "table-name",
        "orders",
        "overwrite-scope",
        "FILTER",
        "overwrite-filter",
        "region >= :iceberg.route");
    assertThat(flow.put.refuse(PutFlow.json("4,us,new", "5,eu,new")))
        .contains("could undo the other's");
    flow.put.put("5,us,new");
    assertThat(flow.rows("orders")).containsExactlyInAnyOrder("1,eu,old", "3,cn,old", "5,us,new");
  }

  @Test
  void valuesThatShareATableOverwriteAndCreateItTogether() {
    flow.set(
        "write-mode",
        "OVERWRITE",
        "table-name",
        "t",
        "unmatched-field-behavior",
        "IGNORE",
        "partition-by",
        "kind");
    flow.put.succeed(lines("{'kind':'a','id':1}", "{'kind':'b','id':2,'extra':'x'}"));
    assertThat(flow.rows("t")).containsExactlyInAnyOrder("a,1,null", "b,2,x");
  }

  @Test
  void overwriteDoesNotEmptyATableWhoseRecordsAreAllBad() {
    flow.put.create(PutFlow.FLAT, 2);
    flow.put.seed("1,eu,old");
    flow.set("write-mode", "OVERWRITE", "empty-overwrite", "TRUNCATE", "max-invalid-records", "5");
    assertThat(flow.put.refuse(lines("{'kind':'a','id':1}", "{'kind':'orders','id':'x'}")))
        .contains("all records for this table are bad");
    assertThat(flow.rows("orders")).containsExactly("1,eu,old");
    assertThat(flow.rows("a")).isEmpty();
  }

  @Test
  void wrongSettingIsNotBlamedOnTheRecords() {
    for (String namespace : List.of("${missing}", "a/b")) {
      flow.set("max-invalid-records", "5", "catalog-namespace", namespace)
          .put
          .refuse(lines("{'kind':'a','id':1}"));
      flow.put.out("failure").get(0).assertAttributeEquals("iceberg.error.code", "BAD_SETTING");
    }
  }

  @Test
  void fieldThatDiffersFromAHiddenOneOnlyInCaseIsNotLost() {
    assertThat(flow.put.refuse(lines("{'kind':'a','id':1,'Kind':'precious'}")))
        .contains("differ only in case");

    String fields =
        Stream.of("kind", "userId", "userid")
            .map("{'name':'%s','type':['null','string']}"::formatted)
            .collect(joining(","));
    Runners.enable(
        flow.put.runner,
        "typed",
        new JsonTreeReader(),
        Map.of(
            "schema-access-strategy",
            "schema-text-property",
            "schema-text",
            lines("{'type':'record','name':'r','fields':[" + fields + "]}")));
    flow.set("record-reader", "typed")
        .put
        .succeed(lines("{'kind':'a','userId':'x'}", "{'kind':'b','userid':'y'}"));
    assertThat(flow.columns("a")).containsExactly("userId string");
    assertThat(flow.rows("b")).containsExactly("y");
  }

  @Test
  void overwriteRefusesWhatIsOnlyAPieceOfALoad() {
    flow.put.succeed(lines("{'kind':'a','id':1}"));
    flow.set("write-mode", "OVERWRITE");
    flow.put.fragment("g", 0, 2, lines("{'kind':'a','id':2}"));
    flow.put.runner.enqueue(lines("{'kind':'a','id':3}"), Map.of("iceberg.invalid", "true"));
    for (String route : List.of("x", "y")) {
      Map<String, String> attributes = PutFlow.fragmentAttributes("query", 0, 1);
      attributes.put("QueryRecord.Route", route);
      flow.put.runner.enqueue(lines("{'kind':'a','id':4}"), attributes);
    }
    flow.put.runner.enqueue("");
    flow.put.run();
    assertThat(flow.put.errors())
        .satisfiesExactly(
            error -> assertThat(error).contains("Defragment"),
            error -> assertThat(error).contains("set aside"),
            error -> assertThat(error).contains("one piece of a load"),
            error -> assertThat(error).contains("one piece of a load"),
            error -> assertThat(error).contains("has no rows"));
    assertThat(flow.rows("a")).containsExactly("1");
  }

  @Test
  void splitsOfAScanAreAppendedOnceWithoutWaitingForTheirGroup() {
    for (int i = 0; i < 2; i++) {
      flow.put.runner.enqueue(
          lines("{'kind':'a','id':1}", "{'kind':'b','id':1}"),
          PutFlow.splitAttributes("scan", 0, 9));
      flow.put.run();
      flow.put.runner.assertAllFlowFilesTransferred("success", 1);
    }
    assertThat(flow.rows("a")).containsExactly("1");
  }

  @Test
  void settingsThatNeedOneTableAreInvalid() {
    assertThat(flow.put.isValid()).isTrue();
    assertThat(
            new RoutedFlow(folder)
                .set(
                    "write-mode",
                    "UPSERT",
                    "change-format",
                    "DEBEZIUM",
                    "route-field",
                    "after.region")
                .put
                .isValid())
        .isFalse();
    assertThat(new RoutedFlow(folder).set("group-id", "${g}", "group-size", "2").put.isValid())
        .isFalse();
    assertThat(
            new RoutedFlow(folder)
                .set("write-mode", "OVERWRITE", "batch-by", "QUEUE")
                .put
                .isValid())
        .isFalse();
    assertThat(
            new RoutedFlow(folder)
                .set("write-mode", "UPSERT", "changelog-order", "WAIT")
                .put
                .isValid())
        .isFalse();
  }

  @Test
  void tooManyTablesAreRefusedBeforeAnyIsMade() {
    String content =
        lines(
            IntStream.rangeClosed(0, 1000)
                .mapToObj(i -> "{'kind':'t" + i + "','id':1}")
                .toArray(String[]::new));
    assertThat(flow.put.refuse(content)).contains("more than 1,000 tables");
    assertThat(flow.exists("t0")).isFalse();
  }
}
