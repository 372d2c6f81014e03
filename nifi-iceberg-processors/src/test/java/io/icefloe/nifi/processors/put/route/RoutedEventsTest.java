package io.icefloe.nifi.processors.put.route;

import static io.icefloe.nifi.processors.put.route.RoutedFlow.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A whole database's changes in one stream. */
class RoutedEventsTest {
  @TempDir Path folder;

  private RoutedFlow flow(String field, String format, boolean builtIn) {
    RoutedFlow flow =
        new RoutedFlow(folder)
            .set(
                "route-field",
                field,
                "write-mode",
                "UPSERT",
                "key-columns",
                "id",
                "change-format",
                format);
    return builtIn ? flow.builtIn("JSON") : flow;
  }

  private static String event(String table, String op, String row) {
    return "{'payload':{'op':'%s','%s':%s,'source':{'table':'%s'}}}"
        .formatted(op, op.equals("d") ? "before" : "after", row, table);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void debeziumStreamCreatesAndEvolvesATableEach(boolean builtIn) {
    RoutedFlow flow = flow("source.table", "DEBEZIUM", builtIn);
    flow.put.succeed(
        lines(
            event("people", "c", "{'id':1,'name':'Ann'}"),
            event("items", "c", "{'id':'a','price':5}"),
            event("people", "c", "{'id':2,'name':'Bo'}"),
            event("people", "d", "{'id':1}"),
            "{'payload':null}"));
    flow.put.succeed(
        lines(
            event("items", "u", "{'id':'a','price':6}"),
            event("people", "c", "{'id':3,'name':'Cy'}"),
            event("items", "c", "{'id':'b','price':7,'colour':'red'}")));

    assertThat(flow.columns("people")).containsExactly("id long", "name string");
    assertThat(flow.rows("people")).containsExactlyInAnyOrder("2,Bo", "3,Cy");
    assertThat(flow.rows("items")).containsExactlyInAnyOrder("a,6,null", "b,7,red");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void columnAddedInTheMiddleOfABatchFailsNoEarlierFlowFile(boolean routed) {
    RoutedFlow flow = flow("source.table", "DEBEZIUM", true);
    if (!routed) {
      flow.set("table-name", "t").put.runner.removeProperty("route-field");
    }
    flow.put.succeed(lines(event("t", "c", "{'id':1,'a':1}")));
    flow.put.runner.enqueue(
        lines(event("t", "c", "{'id':2,'a':2}"), event("u", "c", "{'id':4,'a':4}")));
    flow.put.runner.enqueue(lines(event("t", "c", "{'id':3,'a':3,'b':3}")));
    flow.put.run();
    assertThat(flow.put.errors()).isEmpty();
    assertThat(flow.rows("t")).contains("1,1,null", "2,2,null", "3,3,3");
  }

  @Test
  void laterEventThatLacksANewColumnDoesNotEraseIt() {
    RoutedFlow flow = flow("source.table", "DEBEZIUM", true);
    flow.put.succeed(lines(event("t", "c", "{'id':1,'a':0}")));
    flow.put.runner.enqueue(lines(event("t", "u", "{'id':1,'a':1,'b':'keep'}")));
    flow.put.runner.enqueue(lines(event("t", "u", "{'id':1,'a':2}")));
    flow.put.run();
    assertThat(flow.put.errors()).singleElement().asString().contains("no field for the column b");
    assertThat(flow.rows("t")).containsExactly("1,1,keep");
  }

  @Test
  void flowFileThatFailsItsCheckAddsNoColumnAndFailsNoOther() {
    RoutedFlow flow = flow("kind", "NONE", true);
    flow.put.succeed(lines("{'kind':'a','id':1}", "{'kind':'b','id':1}"));
    flow.put.runner.enqueue(lines("{'kind':'a','id':2,'new':1}", "{'kind':'b','id':'x'}"));
    flow.put.runner.enqueue(lines("{'kind':'a','id':3}", "{'kind':'b','id':3}"));
    flow.put.run();
    assertThat(flow.put.errors()).singleElement().asString().startsWith("sales.b:");
    assertThat(flow.rows("a")).containsExactlyInAnyOrder("1", "3");
    assertThat(flow.columns("a")).containsExactly("id long");
  }

  @Test
  void widerColumnDoesNotCutTheBatch() {
    RoutedFlow flow = flow("kind", "NONE", true);
    flow.put.warehouse.create(
        "a",
        new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get())),
        PutFlow.FLAT,
        Map.of("format-version", "2"));
    flow.put.runner.enqueue(lines("{'kind':'a','id':1}"));
    flow.put.runner.enqueue(lines("{'kind':'a','id':5000000000}"));
    flow.put.run();
    assertThat(flow.rows("a")).containsExactlyInAnyOrder("1", "5000000000");
    assertThat(flow.table("a").snapshots()).hasSize(1);
  }

  @Test
  void deletesAreRoutedToo() {
    RoutedFlow flow = flow("kind", "NONE", true);
    flow.put.succeed(
        lines(
            "{'kind':'a','id':1}",
            "{'kind':'a','id':2}",
            "{'kind':'b','id':1}",
            "{'kind':'b','id':2}"));
    flow.set("write-mode", "DELETE")
        .put
        .succeed(lines("{'kind':'a','id':1}", "{'kind':'b','id':2}"));
    assertThat(List.of(flow.rows("a"), flow.rows("b"))).containsExactly(List.of("2"), List.of("1"));
  }

  @Test
  void unwrappedEventsAreRoutedByTheirAddedField() {
    RoutedFlow flow = flow("__table", "DEBEZIUM", true);
    flow.put.succeed(
        lines(
            "{'__table':'a','__op':'c','id':1}",
            "{'__table':'b','__op':'c','id':1,'x':2}",
            "{'__table':'a','__op':'d','id':1}"));
    assertThat(flow.rows("a")).isEmpty();
    assertThat(flow.rows("b")).containsExactly("1,2");
  }

  @Test
  void transactionMarksOfMySqlNeedNoTable() {
    RoutedFlow flow = flow("table_name", "NIFI_MYSQL", false);
    flow.put.succeed(
        lines(
            "{'type':'begin'}",
            "{'type':'insert','table_name':'a','columns':[{'name':'id','column_type':4,'value':1}]}",
            "{'type':'commit'}"));
    assertThat(flow.rows("a")).containsExactly("1");
    flow.set("create-table", "false")
        .put
        .succeed(
            lines("{'type':'ddl','table_name':'other','query':'ALTER TABLE other ADD x int'}"));
    assertThat(flow.put.refuse(lines("{'type':'ddl','query':'DROP DATABASE shop'}")))
        .contains("removed rows at the source");
  }
}
