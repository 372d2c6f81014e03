package io.icefloe.nifi.processors.put.input;

import static io.icefloe.nifi.processors.testing.InputRig.explicit;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputMatchingTest {
  private static final StructType POINT = StructType.of(optional(0, "a", IntegerType.get()));

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void readJson() {
    rig = new InputRig(folder).json();
  }

  @Test
  void fieldsAreMatchedByNameNotByPosition() {
    assertThat(rig.table("a int; b int").changes("{'b':'2','a':'1'}")).containsExactly("+[1, 2]");
  }

  @Test
  void caseIsIgnoredAtEveryDepth() {
    nestedTable();

    assertThat(rig.changes("{'ID':1,'L':[{'A':1}],'M':{'7':{'A':2}}}"))
        .containsExactly("+[1, [[1]], {7=[2]}]");
  }

  @Test
  void jsonTextFillsNestedColumns() {
    nestedTable();

    assertThat(rig.csv().changes("id,l,m\n1,'[{''a'':1},null]','{''7'':{''a'':2}}'\n2,,"))
        .containsExactly("+[1, [[1], null], {7=[2]}]", "+[2, null, null]");
  }

  @Test
  void mapHoldsOnlyTheKeysOfItsOwnRecord() {
    nestedTable();

    assertThat(rig.changes("{'id':1,'m':{'1':{'a':1}}}{'id':2,'m':{'2':null}}"))
        .containsExactly("+[1, null, {1=[1]}]", "+[2, null, {2=null}]");
  }

  @Test
  void badNestedValueIsNamedByItsPath() {
    nestedTable();

    assertThat(rig.put("{'l':[{'a':1},{'a':'x'}]}").error()).contains("column l[1].a: \"x\"");
    assertThat(rig.put("{'m':{'1':null,'01':null}}").error()).contains("has this key twice");
    assertThat(rig.put("{'l':'[{'}").error()).contains("column l: \"[{\" is not JSON");
  }

  @Test
  void inferredChoiceIsConvertedToTheColumnsType() {
    assertThat(rig.table("v long").changes("[{'v':1},{'v':'2'},{'v':3.0}]"))
        .containsExactly("+[1]", "+[2]", "+[3]");
  }

  @Test
  void twoFieldsForOneColumnAreNotChosenBetween() {
    rig.table("id int");

    assertThat(rig.changes("{'id':1}{'ID':2}")).containsExactly("+[1]", "+[2]");
    assertThat(rig.put("{'id':1,'ID':2}").error()).contains("two fields");
  }

  @Test
  void nameThatFitsTwoColumnsIsRefused() {
    rig.table("ab int; AB int");

    assertThat(rig.changes("{'AB':2,'ab':1}")).containsExactly("+[1, 2]");
    assertThat(rig.put("{'Ab':1}").error()).contains("matches the columns ab, AB");
  }

  @Test
  void fieldWithoutAColumnFailsUnlessIgnored() {
    nestedTable();
    String record = "{'id':1,'l':[{'a':1,'b':2}]}";

    assertThat(rig.put(record).error()).contains("no column for the field \"l.b\"");
    assertThat(rig.set("unmatched-field-behavior", "IGNORE").changes(record))
        .containsExactly("+[1, [[1]], null]");
  }

  @Test
  void recordThatMatchesNothingIsNeverARowOfNulls() {
    rig.table("id int").set("unmatched-field-behavior", "IGNORE");

    assertThat(rig.put("{'other':1}").error()).contains("none of the records' fields (other)");
  }

  @Test
  void fieldThatTheReadersSchemaLacksIsWrittenOrRefused() {
    rig.table("id int; name string").json(explicit("{'name':'id','type':'int'}"));

    assertThat(rig.changes("{'id':1,'name':'a'}")).containsExactly("+[1, a]");
    assertThat(rig.put("{'id':1,'extra':'a'}").error()).contains("the field \"extra\"");
  }

  @Test
  void schemaDefaultFillsAnAbsentFieldButNotANull() {
    rig.table("v int")
        .json(explicit("{'name':'v','type':['int','null'],'default':5,'aliases':['w']}"));

    assertThat(rig.changes("{}{'v':null}{'w':6}")).containsExactly("+[5]", "+[null]", "+[6]");
  }

  @Test
  void aliasNeverReplacesTheValueOfItsField() {
    rig.table("v int").json(explicit("{'name':'v','type':['int','null'],'aliases':['w']}"));

    assertThat(rig.changes("{'v':1,'w':2}{'w':2,'v':1}{'v':1,'w':null}{'w':2,'v':null}"))
        .containsExactly("+[1]", "+[1]", "+[1]", "+[2]");
  }

  @Test
  void absentColumnIsNullInAnAppendButFailsAnUpsert() {
    rig.table("id int; name string");

    assertThat(rig.changes("{'id':1}")).containsExactly("+[1, null]");
    assertThat(rig.upsert("id", "NONE").put("{'id':1}").error()).contains("name", "erase");
    rig.set("unmatched-column-behavior", "WARNING_UNMATCHED_COLUMN");
    assertThat(rig.changes("{'id':1}{'id':2}")).containsExactly("+[1, null]", "+[2, null]");
    assertThat(rig.runner.getLogger().getWarnMessages()).hasSize(1);
  }

  @Test
  void emptyFlowFileHasNoRows() {
    rig.table("id int");

    assertThat(rig.changes("")).isEmpty();
    assertThat(rig.changes("[]")).isEmpty();
    assertThat(rig.csv().changes("id\n")).isEmpty();
  }

  @Test
  void jsonValueThatIsNoObjectIsNeverPassedOver() {
    rig.table("id int");

    for (String content : List.of("42", "'down'", "[true]", "[1,{'id':2}]")) {
      assertThat(rig.put(content).error()).contains("record 1", "not an object");
    }
    assertThat(rig.behindALookup().put("42").error()).contains("not an object");
  }

  @Test
  void brokenJsonIsUnreadableNotABadRecord() {
    rig.table("id int").json(explicit("{'name':'id','type':'int'}"));

    Fault fault = rig.set("max-invalid-records", "9").put("{'id':1}{'id':").fault();

    assertThat(fault).hasMessageContaining("cannot read record 2");
    assertThat(fault.isTemporary()).isFalse();
    assertThat(fault.getCause()).isNotInstanceOf(BadRecord.class);
  }

  @Test
  void nestingPastTheLimitIsRefused() {
    rig.table("v string");

    assertThat(rig.put("{'v':" + "[".repeat(150) + "]".repeat(150) + "}").error())
        .contains("more than 100 levels");
    assertThat(rig.put("{'v':" + "[".repeat(100_000)).error()).containsIgnoringCase("nest");
  }

  @Test
  void onlyLineOfACsvFileIsAHeaderOnlyIfItNamesAColumn() {
    rig.table("id int; day date; n int");
    String[] declared = {"Skip Header Line", "true"};

    for (String[] settings :
        List.of(
            new String[0],
            new String[] {"schema-access-strategy", "csv-header-derived"},
            ArrayUtils.addAll(explicit("{'name':'id','type':'int'}"), declared))) {
      assertThat(rig.csv(settings).put("77,2024-03-01,1").error())
          .contains("none of the records' fields (77, 2024-03-01, 1) is a column");
      assertThat(rig.put("id;day;n\n").error()).contains("Value Separator");
      assertThat(rig.changes("ID,day,n\n")).isEmpty();
    }
  }

  @Test
  void readersComplaintIsQuotedWithoutJavasClassNames() {
    rig.table("id int");

    assertThat(
            List.of(
                rig.put("{'id':[1}").error(),
                rig.put("[{'id':1}").error(),
                rig.put("{'id':NaN}").error(),
                rig.csv().put("id\n'1'x\n").error(),
                rig.xml().put("<a><r></a>").error(),
                rig.avroReader().put("id").error()))
        .allSatisfy(
            message ->
                assertThat(message)
                    .contains("the Record Reader cannot read")
                    .doesNotContain("java.", "org.", "com.", "Exception", "Stream", "Feature"));
  }

  private void nestedTable() {
    rig.table(
        optional(0, "id", IntegerType.get()),
        optional(0, "l", ListType.ofOptional(0, POINT)),
        optional(0, "m", MapType.ofOptional(0, 0, IntegerType.get(), POINT)));
  }
}
