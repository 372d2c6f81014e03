package io.icefloe.nifi.processors.put.update;

import static io.icefloe.nifi.processors.put.update.PartialFlows.text;
import static io.icefloe.nifi.processors.put.update.PartialFlows.verify;
import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.json.JsonTreeReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartialUpdateTest {
  private static final Schema CUSTOMERS =
      new Schema(
          required(1, "id", Types.LongType.get()),
          required(2, "name", Types.StringType.get()),
          optional(
              3,
              "home",
              Types.StructType.of(
                  required(5, "city", Types.StringType.get()),
                  optional(6, "zip", Types.StringType.get()))),
          optional(
              4,
              "pets",
              Types.ListType.ofOptional(
                  7,
                  Types.StructType.of(
                      optional(8, "kind", Types.StringType.get()),
                      optional(9, "age", Types.IntegerType.get())))));
  private static final String ANN =
      "{'id':1,'name':'Ann','home':{'city':'Oslo','zip':'1'},'pets':[{'kind':'cat','age':2}]}";

  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = PartialFlows.partial(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"inferring reader", "reader with a schema", "built in"})
  void lackingColumnIsKeptAndNullIsSet(String way) {
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,a", "2,eu,b", "3,eu,c");
    if (way.equals("built in")) {
      PartialFlows.builtIn(flow, "JSON");
    } else if (way.equals("reader with a schema")) {
      InputRig.attach(
          flow.runner,
          "typed",
          "record-reader",
          new JsonTreeReader(),
          InputRig.explicit(
              "{'name':'id','type':'long'},{'name':'region','type':['null','string'],'default':null},{'name':'note','type':['null','string']}"));
    }

    flow.succeed(
        text(
            "{'id':1,'region':'us'}",
            "{'id':2,'note':null}",
            "{'id':3}",
            "{'id':4,'note':'d'}",
            "{'ID':4,'region':'cn'}"));

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,a", "2,eu,null", "3,eu,c", "4,cn,d");
  }

  @Test
  void csvLacksWhatItsHeaderLacks() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a", "2,eu,b");

    PartialFlows.builtIn(flow, "CSV").succeed("id,note\n1,x\n2,\n");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,x", "2,eu,null");
  }

  @Test
  void avroLacksWhatItsSchemaLacks() {
    flow.create(FLAT, 1);
    flow.seed("1,eu,a", "2,eu,b");
    var schema =
        InputRig.avroSchema("{'name':'id','type':'long'},{'name':'note','type':['null','string']}");
    var records =
        List.of(
            new GenericRecordBuilder(schema).set("id", 1L).set("note", "x").build(),
            new GenericRecordBuilder(schema).set("id", 2L).set("note", null).build());

    PartialFlows.builtIn(flow, "AVRO")
        .runner
        .enqueue(InputRig.avroFile(schema, CodecFactory.nullCodec(), records));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,x", "2,eu,null");
  }

  @ParameterizedTest
  @CsvSource({"false,false,PARQUET", "true,false,ORC", "true,true,AVRO"})
  void structsAreMergedAndListsAreReplaced(boolean builtIn, boolean staged, String format) {
    createCustomers();
    (builtIn ? PartialFlows.builtIn(flow, "JSON") : flow)
        .set("file-format", format)
        .succeed(text(ANN, ANN.replace(":1,", ":2,")));
    String first = text("{'id':1,'home':{'zip':'9'}}", "{'id':2,'home':null}");
    String second = text("{'id':1,'pets':[{'kind':'dog'}]}", "{'id':2,'home':{'city':'Rome'}}");

    if (staged) {
      flow.set("batch-by", "FRAGMENTS").fragment("g", 1, 2, second);
      flow.fragment("g", 0, 2, first);
      flow.run();
    } else {
      flow.succeed(first + second);
    }

    assertThat(flow.rows())
        .containsExactlyInAnyOrder(
            "1,Ann,Record(Oslo, 9),[Record(dog, null)]",
            "2,Ann,Record(Rome, null),[Record(cat, 2)]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'id':2,'home':null} | the record for id = 2 lacks the required column name",
        "{'id':1,'home':null}{'id':1,'home':{'zip':'2'}} | lacks the required column home.city",
        "{'id':1,'name':null} | the column is required, but the value is null",
        "{'name':'Bo'} | column id"
      })
  void recordThatCannotMakeAWholeRowIsRefused(String record, String reason) {
    createCustomers();
    flow.succeed(text(ANN));
    List<Path> files = flow.files("data");

    assertThat(flow.refuse(text("{'id':1,'name':'Anna'}", record))).contains(reason);

    assertThat(flow.out("failure").get(0).getAttribute("iceberg.error.code"))
        .isEqualTo("BAD_RECORDS");
    assertThat(flow.snapshots()).hasSize(1);
    assertThat(flow.files("data")).containsExactlyInAnyOrderElementsOf(files);
  }

  @Test
  void onlyTheFlowFilesWithSuchARecordFail() {
    createCustomers();
    flow.runner.enqueue(text(ANN));
    flow.runner.enqueue(text("{'id':1,'name':'Anna'}", "{'id':2,'home':null}"));
    flow.runner.enqueue(text("{'id':1,'pets':null}"));
    flow.runner.enqueue(text("{'id':3,'home':null}"));

    flow.run();

    assertThat(flow.errors())
        .satisfiesExactly(
            first -> assertThat(first).contains("id = 2"),
            second -> assertThat(second).contains("id = 3"));
    assertThat(flow.rows()).containsExactly("1,Ann,Record(Oslo, 1),null");
  }

  @Test
  void refusedGroupIsCommittedOnceTheRowExists() {
    createCustomers();
    flow.set("batch-by", "FRAGMENTS").fragment("g", 0, 2, text("{'id':1,'pets':[]}"));
    flow.fragment("g", 1, 2, text("{'id':2,'name':'Bo'}"));
    flow.run();
    assertThat(flow.errors()).singleElement().asString().contains("id = 1 lacks the required");

    flow.succeed(text(ANN));
    flow.fragment("g", 1, 2, text("{'id':2,'name':'Bo'}"));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,Ann,Record(Oslo, 1),[]", "2,Bo,null,null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"EQUALITY_DELETES", "POSITION_DELETES", "REWRITE"})
  void changesOfAnotherWriterBeforeTheCommitAreKept(String strategy) {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a");
    flow.seed("2,eu,b");
    flow.set("upsert-strategy", strategy);
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              flow.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
              flow.seed("1,eu,theirs", "3,eu,theirs");
            });

    flow.put("1,us", "2,us", "3,us");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,theirs", "2,us,null", "3,us,theirs");
  }

  @Test
  void columnThatIsAddedAndFilledAfterStagingIsKept() {
    flow.create(FLAT, 2);
    flow.set("batch-by", "FRAGMENTS").fragment("g", 0, 2, json("1,us,new"));
    flow.run();
    flow.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();
    flow.seed("1,eu,old,kept");

    flow.fragment("g", 1, 2, json("2,eu"));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,new,kept", "2,eu,null,null");
  }

  @Test
  void fragmentsOfAGroupMustAgreeOnUpdateColumns() {
    flow.create(FLAT, 2);
    flow.set("batch-by", "FRAGMENTS").fragment("g", 0, 2, json("1,us"));
    flow.run();

    flow.set("update-columns", "ALL").fragment("g", 1, 2, json("2,eu,b"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("same for a whole group");
  }

  @Test
  void ofSeveralRowsWithOneKeyTheLatestIsUpdated() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a");
    flow.seed("1,eu,b", "1,eu,c");

    flow.put("1,us");

    assertThat(flow.rows()).containsExactly("1,us,c");
  }

  @Test
  void tableIsCreatedAndEvolved() {
    PartialFlows.builtIn(flow, "JSON")
        .set("create-table", "true", "unmatched-field-behavior", "EVOLVE");

    flow.put("1,eu");
    flow.succeed(text("{'id':1,'note':'a'}"));

    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void verifyExplainsTheModeAndWhatItIgnores() {
    createCustomers();
    flow.set("unmatched-column-behavior", "FAIL_UNMATCHED_COLUMN");

    assertThat(String.join("\n", verify(flow)))
        .contains(
            "FAILED Unmatched Column Behavior is ignored",
            "keeps its stored value. A record for a new key must have name.",
            "Position deletes, because a partial update");
  }

  @ParameterizedTest
  @ValueSource(strings = {"APPEND", "OVERWRITE", "DELETE"})
  void hiddenUpdateColumnsMakesAnotherModeInvalid(String mode) {
    flow.runner.removeProperty("key-columns");

    assertThat(flow.set("write-mode", mode).isValid()).isFalse();
    assertThat(flow.set("update-columns", "ALL").isValid()).isTrue();
  }

  private void createCustomers() {
    flow.warehouse.create("orders", CUSTOMERS, FLAT, Map.of("format-version", "2"));
  }
}
