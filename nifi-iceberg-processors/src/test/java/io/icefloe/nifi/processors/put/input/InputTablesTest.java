package io.icefloe.nifi.processors.put.input;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputTablesTest {
  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void start() {
    rig = new InputRig(folder);
  }

  @Test
  void newTableHasItsLayoutKeyAndProperties() {
    rig.json()
        .upsert("ID", "NONE")
        .set("create-table", "true", "table-property.owner", "me")
        .set("partition-by", "DAYS(ts), bucket(16, id), truncate(\"full name\", 2)")
        .set("sort-by", "ts desc, id NULLS LAST");

    rig.put("{'id':1,'ts':'2024-03-01 10:00:00','full name':'a'}").ok();

    Table table = rig.warehouse.load("t");
    assertThat(rig.columns()).isEqualTo("id: long!, ts: timestamp, full name: string");
    assertThat(table.schema().identifierFieldNames()).containsExactly("id");
    assertThat(table.spec().fields())
        .extracting(field -> field.transform() + " " + field.sourceId())
        .containsExactly("day 2", "bucket[16] 1", "truncate[2] 3");
    assertThat(table.sortOrder().fields())
        .extracting(Object::toString)
        .containsExactly("identity(2) DESC NULLS LAST", "identity(1) ASC NULLS LAST");
    assertThat(table.properties())
        .containsEntry("owner", "me")
        .containsEntry("write.parquet.compression-codec", "zstd");
    assertThat(((HasTableOperations) table).operations().current().formatVersion()).isEqualTo(2);
  }

  @Test
  void csvCellsChooseTypesThatHoldThem() {
    rig.csv().set("create-table", "true");

    var changes =
        rig.changes(
            """
            n, zip ,price,exact,huge,ok,day,at,mixed,none
            1,01234,172799.49,0.12345678901234567891,99999999999999999999,TRUE,2024-03-01,2024-03-01T10:00:00Z,1,
            2,99999,3,1,1,false,,2024-03-02T10:00:00+01:00,x,
            """);

    assertThat(rig.columns())
        .isEqualTo(
            "n: long, zip: string, price: double, exact: decimal(38, 20), huge: decimal(38, 0),"
                + " ok: boolean, day: date, at: timestamptz, mixed: string, none: string");
    assertThat(changes.get(0)).startsWith("+[1, 01234, 172799.49, 0.12345678901234567891, 9999");
  }

  @Test
  void laterAmountThatTheNewDoubleColumnWouldRoundIsABadRecord() {
    rig.csv().set("create-table", "true").put("total\n1.5\n").ok();

    assertThat(rig.put("total\n12345678901234567.89\n").error()).contains("more digits");
  }

  @Test
  void jsonValuesChooseNestedTypes() {
    rig.json().set("create-table", "true");

    rig.put("{'s':{'a':1},'l':[{'x':0.001}],'v':1,'t':'7'}{'s':{'b':true},'l':[],'v':[1]}").ok();

    assertThat(rig.columns())
        .isEqualTo(
            "s: struct<a: long, b: boolean>, l: list<struct<x: double>>, v: string, t: string");
  }

  @Test
  void explicitSchemaChoosesTheTypes() {
    rig.json(
            InputRig.explicit(
                """
                {'name':'id','type':'int'},
                {'name':'m','type':{'type':'map','values':'float'}},
                {'name':'total','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}}
                """))
        .set("create-table", "true");

    assertThat(rig.changes("{'id':1,'m':{'k':1.5},'total':'1234','more':true}"))
        .containsExactly("+[1, {k=1.5}, 1234.00, true]");
    assertThat(rig.columns())
        .isEqualTo("id: int, m: map<string, float>, total: decimal(9, 2), more: boolean");
  }

  @Test
  void nothingIsCreatedFromNothingOrFromAMistake() {
    rig.csv().set("create-table", "true");

    assertThat(rig.changes("")).isEmpty();
    assertThat(rig.put("a;b\n1;2\n").error()).contains("Value Separator");
    assertThat(rig.put("Report\nMarch\na,b\n1,2\n").error())
        .contains("first line must be the header");
    assertThat(rig.put("Report,,\na,b,c\n1,2,3\n").error()).contains("must be the header");
    assertThat(rig.set("partition-by", "day(a)").put("a\nx\n").error()).contains("Partition By");
    assertThat(rig.set("partition-by", "c").put("a\nx\n").error()).contains("no column \"c\"");
    assertThat(rig.warehouse.catalog().tableExists(TableIdentifier.of("sales", "t"))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"week(ts)", "bucket(id)", "bucket(0, id)", "day(ts", "a b", "a DESC"})
  void misspelledPartitioningIsInvalid(String partitionBy) {
    rig.set("create-table", "true", "partition-by", partitionBy).runner.assertNotValid();
  }

  @Test
  void evolutionAddsColumnsAtEveryDepth() {
    StructType point = StructType.of(optional(0, "a", IntegerType.get()));
    rig.json().set("unmatched-field-behavior", "EVOLVE");
    rig.table(
        optional(0, "s", point),
        optional(0, "l", ListType.ofOptional(0, point)),
        optional(0, "m", MapType.ofOptional(0, 0, StringType.get(), point)));

    var changes =
        rig.changes(
            "{'S':{'b':'x'},'l':[{'c':1}],'m':{'k':{'d':true},'j':{'d':false}},"
                + "'a.b':0.001,'e':1E+2,'later':null}");

    assertThat(rig.columns())
        .isEqualTo(
            "s: struct<a: int, b: string>, l: list<struct<a: int, c: long>>,"
                + " m: map<string, struct<a: int, d: boolean>>, a.b: double, e: double");
    assertThat(changes)
        .containsExactly(
            "+[[null, x], [[null, 1]], {j=[null, false], k=[null, true]}, 0.001, 100.0]");
  }

  @Test
  void evolutionWidensOnlyWhatTheValuesOutgrow() {
    rig.table("i int; f float; d decimal(4,2)").csv().set("unmatched-field-behavior", "EVOLVE");

    rig.put("i,f,d\n1,0.1,99.99\n").ok();
    assertThat(rig.warehouse.load("t").schemas()).hasSize(1);

    assertThat(rig.changes("i,f,d\n3000000000,0.123456789012,12345.6\n"))
        .containsExactly("+[3000000000, 0.123456789012, 12345.60]");
    assertThat(rig.columns()).isEqualTo("i: long, f: double, d: decimal(7, 2)");
  }

  @Test
  void nodesThatRaceToCreateAndEvolveAllSucceed() throws Exception {
    int nodes = 4;
    CyclicBarrier together = new CyclicBarrier(nodes);
    List<Callable<InputRig.Outcome>> puts = new ArrayList<>();
    for (int i = 0; i < nodes; i++) {
      InputRig node = new InputRig(folder).json();
      node.set("create-table", "true", "unmatched-field-behavior", "EVOLVE");
      String record = "{'id':1,'shared':1,'own" + i + "':1}";
      puts.add(
          () -> {
            together.await();
            return node.put(record);
          });
    }
    var pool = Executors.newFixedThreadPool(nodes);
    try {
      for (Future<InputRig.Outcome> outcome : pool.invokeAll(puts)) {
        assertThat(outcome.get().ok().rows()).hasSize(1);
      }
    } finally {
      pool.shutdown();
    }

    assertThat(rig.warehouse.load("t").schema().columns())
        .extracting(NestedField::name)
        .containsExactlyInAnyOrder("id", "shared", "own0", "own1", "own2", "own3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"infer-schema", "csv-header-derived"})
  void headerAloneMakesNoTableAndNoColumn(String strategy) {
    rig.csv("schema-access-strategy", strategy)
        .set("create-table", "true", "unmatched-field-behavior", "EVOLVE");

    assertThat(rig.changes("id,day\n")).isEmpty();
    assertThat(rig.changes("id,day\n,\n")).isEmpty();
    assertThat(rig.put("77,2024-03-01,a\n").error()).contains("has values and not names");
    rig.table("id long");
    assertThat(rig.changes("id,day\n")).isEmpty();
    assertThat(rig.columns()).isEqualTo("id: long");
  }

  @Test
  void namesThatDifferOnlyInCaseMakeNoColumnThatCannotHoldThem() {
    rig.set("create-table", "true", "unmatched-field-behavior", "EVOLVE");
    String both = "both the fields \"Name\" and \"name\"";

    assertThat(rig.csv().put("Name,name\na,b").error()).contains(both, "rename one");
    assertThat(rig.json().put("{'Name':'a','name':'b'}").error()).contains(both);
    assertThat(rig.put("{'l':[{'Name':'a','name':'b'}]}").error()).contains(both);
    assertThat(rig.changes("{'Id':1}{'id':2}")).containsExactly("+[1]", "+[2]");
    assertThat(rig.put("{'id':3,'Name':'a','name':'b'}").error()).contains(both);
    assertThat(rig.columns()).isEqualTo("Id: long");
  }

  @Test
  void dateWithItsMonthInWordsMakesADateColumn() {
    rig.csv().set("create-table", "true");

    assertThat(rig.changes("d,ts,note\n1 March 2024,Mar 1 2024 10:30,1 March"))
        .containsExactly("+[2024-03-01, 2024-03-01T10:30, 1 March]");
    assertThat(rig.columns()).isEqualTo("d: date, ts: timestamp, note: string");
  }
}
