package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PutOverwriteTest {
  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder).set("write-mode", "OVERWRITE");
  }

  @Test
  void tableScopeReplacesRowsOfEverySpec() {
    Table table = flow.create(BY_REGION, 1);
    flow.seed("1,eu,a");
    table.refresh();
    table.updateSpec().removeField("region").commit();
    flow.seed("2,us,b");
    flow.put("3,cn,c");

    assertThat(flow.rows()).containsExactly("3,cn,c");
  }

  @Test
  void partitionScopeReplacesOnlyTouchedPartitions() {
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,a", "2,us,b", "3,null,c");
    flow.set("overwrite-scope", "PARTITIONS").put("4,eu,d", "5,null,e");

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,us,b", "4,eu,d", "5,null,e");
  }

  @Test
  void partitionScopeIsRefusedWhileRowsHaveAnEarlierSpec() {
    Table table = flow.create(FLAT, 2);
    flow.seed("1,eu,a");
    table.refresh();
    table.updateSpec().addField("region").commit();
    flow.set("overwrite-scope", "PARTITIONS");

    assertThat(flow.refuse(json("1,eu,b"))).contains("Compact the table");
    assertThat(flow.rows()).containsExactly("1,eu,a");
    assertThat(flow.files("data")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void filterThatCutsThroughAFileKeepsItsOtherRows(int version) {
    flow.create(FLAT, version);
    flow.seed("1,eu,a", "2,us,b", "3,null,c");
    flow.seed("4,cn,d", "5,us,e");
    flow.seed("6,eu,f");
    filter("region = :area").set("area", "eu").put("7,eu,g");

    assertThat(flow.rows())
        .containsExactlyInAnyOrder("2,us,b", "3,null,c", "4,cn,d", "5,us,e", "7,eu,g");
    assertThat(flow.table().currentSnapshot().summary()).containsEntry("deleted-data-files", "2");
  }

  @Test
  void partitionScopeReplacesAVersionOneTableThatLostItsPartitionField() {
    flow.create(BY_REGION, 1).updateSpec().removeField("region").commit();
    flow.seed("1,eu,old", "2,us,old");

    flow.set("overwrite-scope", "PARTITIONS").put("3,eu,new");

    assertThat(flow.rows()).containsExactly("3,eu,new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARTITIONS", "FILTER"})
  void nullPartitionIsReplacedAfterItsHistoryHasExpired(String scope) {
    flow.create(BY_REGION, 2);
    flow.seed("1,null,old");
    flow.seed("2,us,old");
    flow.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    flow.set("overwrite-scope", scope, "overwrite-filter", "region IS NULL").put("3,null,new");

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,us,old", "3,null,new");
  }

  @Test
  void filterMayNameANestedField() {
    flow.create(FLAT, 2)
        .updateSchema()
        .addColumn("to", Types.StructType.of(optional(1, "city", Types.StringType.get())))
        .commit();
    String row = "{\"id\":%d,\"to\":{\"city\":\"%s\"}}";
    flow.succeed(row.formatted(1, "Oslo") + row.formatted(2, "Lima"));

    flow.set("overwrite-scope", "FILTER", "overwrite-filter", "to.city = 'Oslo'");
    flow.succeed(row.formatted(3, "Oslo"));

    assertThat(flow.rows()).map(text -> text.split(",")[0]).containsExactlyInAnyOrder("2", "3");
  }

  @Test
  void filterDoesNotBringDeletedRowsBack() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a", "50,us,b", "51,us,c");
    new PutFlow(flow.warehouse.folder())
        .set("write-mode", "UPSERT", "key-columns", "id", "change-format", "FIELD")
        .put("DELETE 50");
    filter("id < 10").put("2,eu,d");

    assertThat(flow.rows()).containsExactlyInAnyOrder("51,us,c", "2,eu,d");
  }

  @Test
  void partitionsWhoseHashesCollideAreToldApart() {
    flow.create(BY_REGION, 2);
    flow.seed("1,Aa,a", "2,BB,b");
    filter("region = 'Aa'").put("3,Aa,c");

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,BB,b", "3,Aa,c");
  }

  @Test
  void rowOutsideTheFilterIsABadRecord() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a");
    filter("region = 'eu'");

    assertThat(flow.refuse(json("2,eu,b", "3,us,c"))).contains("record 2", "Overwrite Filter");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void queuedFlowFilesWithDifferentFiltersDoNotShareACommit() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a", "2,us,b", "3,cn,c");
    filter("region = :area").set("batch-by", "QUEUE");
    flow.runner.enqueue(json("4,eu,d"), Map.of("area", "eu"));
    flow.runner.enqueue(json("5,us,e"), Map.of("area", "us"));
    flow.runner.enqueue(json("6,eu,f"), Map.of("area", "eu"));
    flow.runner.enqueue(json("7,cn,g"), Map.of("area", " "));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("3,cn,c", "4,eu,d", "5,us,e", "6,eu,f");
    assertThat(flow.errors()).singleElement().asString().contains("area");
  }

  @ParameterizedTest
  @CsvSource({
    "TABLE,FAIL,failure,2",
    "TABLE,SKIP,success,2",
    "TABLE,TRUNCATE,success,0",
    "FILTER,TRUNCATE,success,1",
    "PARTITIONS,TRUNCATE,success,2",
    "PARTITIONS,FAIL,failure,2"
  })
  void emptyOverwriteDoesAsItIsTold(String scope, String whenEmpty, String route, int rowsLeft) {
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,a", "2,us,b");
    filter("region = 'eu'").set("overwrite-scope", scope, "empty-overwrite", whenEmpty);
    flow.runner.enqueue("[]");
    flow.run();

    flow.runner.assertAllFlowFilesTransferred(route, 1);
    assertThat(flow.rows()).hasSize(rowsLeft);
  }

  @ParameterizedTest
  @CsvSource({
    "TABLE,us,true",
    "PARTITIONS,eu,true",
    "PARTITIONS,us,false",
    "FILTER,eu,true",
    "FILTER,us,false"
  })
  void groupThatWasOvertakenOnTheSameRowsFails(String scope, String newer, boolean fails) {
    flow.create(scope.equals("PARTITIONS") ? BY_REGION : FLAT, 2);
    flow.seed("1,eu,a", "2,us,b");
    filter("region = :area").set("overwrite-scope", scope);
    fragment("older", 0, "eu", "3,eu,older");
    fragment("newer", 0, newer, "4," + newer + ",newer");
    fragment("newer", 1, newer, "5," + newer + ",newer");
    fragment("older", 1, "eu", "6,eu,older");

    assertThat(flow.errors()).hasSize(fails ? 1 : 0).allMatch(e -> e.contains("began before"));
    assertThat(flow.rows()).filteredOn(row -> row.endsWith("newer")).hasSize(2);
    assertThat(flow.rows()).filteredOn(row -> row.endsWith("older")).hasSize(fails ? 0 : 2);
  }

  @Test
  void filterThatTheScopeIgnoresIsWarnedOfAtTheStart() {
    flow.set("overwrite-filter", "region = 'eu'").run();

    assertThat(flow.warnings()).singleElement().asString().contains("Overwrite Filter", "ignored");
  }

  @Test
  void groupThatWasOvertakenByAWiderFilterFails() {
    flow.create(FLAT, 2);
    filter("region >= :area");
    fragment("older", 0, "eu", "1,eu,older");
    fragment("newer", 0, "cn", "2,cn,newer");
    fragment("newer", 1, "cn", "3,cn,newer");
    fragment("older", 1, "eu", "4,eu,older");

    assertThat(flow.errors()).singleElement().asString().contains("began before");
  }

  @Test
  void scanOutputThatWasSplitAgainFails() {
    flow.create(FLAT, 2);
    Map<String, String> attributes = PutFlow.fragmentAttributes("split", 0, 1);
    attributes.put("iceberg.scan.id", "scan");
    flow.runner.enqueue(json("1,eu,a"), attributes);
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("iceberg.scan.id");
    assertThat(flow.snapshots()).isEmpty();
  }

  private PutFlow filter(String condition) {
    return flow.set("overwrite-scope", "FILTER", "overwrite-filter", condition);
  }

  private void fragment(String group, int index, String area, String row) {
    Map<String, String> attributes = PutFlow.fragmentAttributes(group, index, 2);
    attributes.put("area", area);
    flow.runner.enqueue(json(row), attributes);
    flow.run();
  }
}
