package io.icefloe.nifi.processors.put.input;

import static io.icefloe.nifi.processors.testing.InputRig.explicit;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An upsert of a JSON record that leaves a field out ends the same, whatever is beside it. */
class InputSparseJsonTest {
  private static final StructType PLACE =
      StructType.of(optional(0, "city", StringType.get()), optional(0, "zip", StringType.get()));
  private static final String FULL = "{'id':1,'status':'new','to':{'city':'a','zip':'b'}}";
  private static final String FULL_ROW = "+[1, new, [a, b]]";

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void upsertJson() {
    rig = new InputRig(folder).json().upsert("id", "NONE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'id':3,'status':'paid'}", "{'id':3,'status':'paid','to':{'city':'c'}}"})
  void recordWithoutAFieldIsRefusedBesideACompleteOneAsAlone(String sparse) {
    orders();

    for (String content : List.of(sparse, FULL + sparse, sparse + FULL)) {
      assertThat(rig.put(content).error())
          .contains("no field for the column to", "erase", "Unmatched Column Behavior");
    }
    assertThat(rig.behindALookup().put(FULL + sparse).error()).contains("erase");
  }

  @Test
  void storedValuesOutliveTheRefusal() {
    PutFlow flow = new PutFlow(folder).set("write-mode", "UPSERT", "key-columns", "id");
    flow.create(PutFlow.FLAT, 2);
    flow.seed("3,eu,new");

    String error = flow.refuse(PutFlow.json("1,us,new") + "{\"id\":3,\"note\":\"paid\"}");

    assertThat(error).contains("{\"id\":3,\"note\":\"paid\"} has no field for the column region");
    assertThat(flow.rows()).containsExactly("3,eu,new");
  }

  @Test
  void explicitNullAndAnotherSpellingAreFields() {
    orders();

    assertThat(rig.changes(FULL + "{'ID':3,'status':null,'to':null}"))
        .containsExactly(FULL_ROW, "+[3, null, null]");
  }

  @Test
  void deleteNeedsOnlyItsKey() {
    orders().upsert("id", "FIELD").set("operation-field", "op");

    assertThat(rig.changes(FULL.replace("{'id'", "{'op':'u','id'") + "{'op':'d','id':3}"))
        .containsExactly(FULL_ROW, "-[3, null, null]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"IGNORE_UNMATCHED_COLUMN", "WARNING_UNMATCHED_COLUMN"})
  void flowThatSuppressesNullsCanAskForThem(String behavior) {
    orders().set("unmatched-column-behavior", behavior);

    assertThat(rig.changes(FULL + "{'id':3}")).containsExactly(FULL_ROW, "+[3, null, null]");
    assertThat(rig.runner.getLogger().getWarnMessages()).hasSize(behavior.contains("WARN") ? 1 : 0);
  }

  @Test
  void explicitSchemaSaysWhatAFieldThatIsLeftOutMeans() {
    rig.table("id int; status string; note string")
        .json(
            explicit(
                "{'name':'id','type':'int'},{'name':'status','type':'string','default':'new'},"
                    + "{'name':'note','type':['null','string']}"));

    assertThat(rig.changes("{'id':1,'status':'a','note':'b'}{'id':3}"))
        .containsExactly("+[1, a, b]", "+[3, new, null]");
  }

  @Test
  void appendErasesNothingAndSoTakesIt() {
    var append = new InputRig(folder).json().table("id int; status string");
    append.set("unmatched-column-behavior", "FAIL_UNMATCHED_COLUMN");

    assertThat(append.changes("{'id':1,'status':'a'}{'id':3}"))
        .containsExactly("+[1, a]", "+[3, null]");
  }

  @Test
  void elementsOfAListMayDiffer() {
    rig.table(
        optional(0, "id", IntegerType.get()), optional(0, "l", ListType.ofOptional(0, PLACE)));

    assertThat(rig.changes("{'id':1,'l':[{'city':'a'},{'zip':'b'}]}"))
        .containsExactly("+[1, [[a, null], [null, b]]]");
  }

  @Test
  void onlyAColumnThatTheFlowFileMakesMayBeLeftOut() {
    rig.set("create-table", "true", "unmatched-field-behavior", "EVOLVE");

    assertThat(rig.changes("{'id':1}{'id':2,'a':1}")).containsExactly("+[1, null]", "+[2, 1]");
    rig.warehouse.load("t").newAppend().commit();
    assertThat(rig.changes("{'id':1,'a':1}{'id':2,'a':1,'b':2}"))
        .containsExactly("+[1, 1, null]", "+[2, 1, 2]");
    assertThat(rig.put("{'id':1,'b':2}{'id':2,'a':1,'b':2}").error()).contains("the column a,");
  }

  @Test
  void badRecordIsSetAsideWithoutNullsThatItNeverHad() {
    orders().set("max-invalid-records", "1");

    assertThat(rig.put(FULL + "{'id':'x','status':null}").ok().invalid())
        .contains("\"record\":{\"id\":\"x\",\"status\":null}");
  }

  private InputRig orders() {
    return rig.table(
        optional(0, "id", IntegerType.get()),
        optional(0, "status", StringType.get()),
        optional(0, "to", PLACE));
  }
}
