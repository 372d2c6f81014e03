package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputChangesTest {
  private static final String CONNECT_SCHEMA =
      """
      {'type':'struct','fields':[{'type':'struct','field':'after','fields':[
        {'type':'int32','field':'id'},
        {'type':'bytes','field':'total','name':'org.apache.kafka.connect.data.Decimal',
         'parameters':{'scale':'2','connect.decimal.precision':'10'}},
        {'type':'int32','field':'day','name':'io.debezium.time.Date'},
        {'type':'int64','field':'alarm','name':'io.debezium.time.MicroTime'},
        {'type':'int64','field':'at','name':'io.debezium.time.MicroTimestamp'},
        {'type':'string','field':'seen','name':'io.debezium.time.ZonedTimestamp'},
        {'type':'struct','field':'free','name':'io.debezium.data.VariableScaleDecimal'},
        {'type':'bytes','field':'raw'}]}]}
      """;
  private static final String ENCODED_EVENT =
      """
      {'op':'c','before':null,'source':{'table':'t'},'ts_ms':1,'after':{'id':1,'total':'B9A=',
       'day':19783,'alarm':3723000004,'at':1709287200123456,'seen':'2024-03-01T10:00:00Z',
       'free':{'scale':3,'value':'B9A='},'raw':'AAE='}}
      """;
  private static final String DECODED_ROW =
      "+[1, 20.00, 2024-03-01, 01:02:03.000004, 2024-03-01T10:00:00.123456, 2024-03-01T10:00Z,"
          + " 2.000, 0001]";

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void readJson() {
    rig = new InputRig(folder).json().set("time-zone", "Asia/Shanghai");
  }

  @Test
  void operationFieldIsReadInEverySpelling() {
    rig.table("id int; name string").upsert("id", "FIELD").set("operation-field", "OP");
    String record = "{'op':'%s','id':1,'name':'a'}";

    for (String put : "insert Update UPDATE_AFTER +I +u c R u".split(" ")) {
      assertThat(rig.changes(record.formatted(put))).containsExactly("+[1, a]");
    }
    for (String delete : "delete update_before -U -d D".split(" ")) {
      assertThat(rig.changes(record.formatted(delete))).containsExactly("-[1, null]");
    }
    assertThat(rig.put(record.formatted("t")).error()).contains("column OP: \"t\" is not an");
    assertThat(rig.put("{'id':1}").error()).contains("Set Operation Field");
  }

  @Test
  void deleteNeedsOnlyItsKey() {
    rig.table("id int; name string!; n int").upsert("id", "FIELD");

    assertThat(rig.changes("{'_change_type':'DELETE','id':1,'n':'junk'}"))
        .containsExactly("-[1, null, null]");
  }

  @Test
  void changelogFieldsOrderTheChangesAndAreNotColumns() {
    rig.upsert("id", "FIELD").set("create-table", "true", "unmatched-field-behavior", "EVOLVE");

    assertThat(
            rig.changes(
                "{'id':1,'_change_type':'DELETE','_change_ordinal':0,'_commit_snapshot_id':9}"
                    + "{'id':1,'_change_type':'INSERT','_change_ordinal':1,'_commit_snapshot_id':9}"))
        .containsExactly("-[1]@0", "+[1]@1");
    assertThat(rig.columns()).isEqualTo("id: long!");
  }

  @ParameterizedTest
  @ValueSource(strings = {"IGNORE", "EVOLVE"})
  void changelogIsNotUpsertedAsPlainRows(String unmatched) {
    rig.table("id int").upsert("id", "NONE").set("unmatched-field-behavior", unmatched);

    assertThat(rig.put("{'id':1,'_change_type':'DELETE'}").error()).contains("Set Change Format");
  }

  @Test
  void nullKeyOrSequenceIsABadRecord() {
    rig.table("id int; v int").upsert("id", "FIELD").set("sequence-column", "v");

    assertThat(rig.put("{'_change_type':'c','id':null,'v':1}").error()).contains("column id:");
    assertThat(rig.put("{'_change_type':'c','id':1,'v':null}").error()).contains("column v:");
    assertThat(rig.put("{'_change_type':'d','v':1}").error()).contains("column id:");
    assertThat(rig.changes("{'_change_type':'d','id':1}")).containsExactly("-[1, null]");
  }

  @Test
  void debeziumUpdateOfTheKeyDeletesTheOldRowFirst() {
    rig.table("id int; v int").upsert("id", "DEBEZIUM").set("sequence-column", "v");

    assertThat(
            rig.changes(
                """
                {'op':'r','after':{'id':1,'v':1}}
                {'op':'u','before':null,'after':{'id':1,'v':2}}
                {'op':'u','before':{'id':1,'v':2},'after':{'id':1,'v':3}}
                {'payload':{'op':'u','before':{'id':1,'v':3},'after':{'id':2,'v':4}}}
                {'op':'d','before':{'id':2,'v':4},'after':null}
                """))
        .containsExactly("+[1, 1]", "+[1, 2]", "+[1, 3]", "-[1, 4]", "+[2, 4]", "-[2, 4]");
  }

  @Test
  void badUpdateDoesNotDeleteTheOldRow() {
    rig.table("id int; v int").upsert("id", "DEBEZIUM").set("max-invalid-records", "1");

    var outcome = rig.put("{'op':'u','before':{'id':1},'after':{'id':2,'v':'x'}}").ok();

    assertThat(outcome.changes()).isEmpty();
    assertThat(outcome.invalid()).contains("\"op\":\"u\"");
  }

  @Test
  void tombstonesHideNoEventAfterThem() {
    rig.table("id int").upsert("id", "DEBEZIUM");
    String event = "{'op':'c','after':{'id':1}}\n";

    assertThat(rig.changes("null\n" + event + "null\n{'schema':null,'payload':null}" + event))
        .containsExactly("+[1]", "+[1]");
    assertThat(rig.changes("null")).isEmpty();
  }

  @Test
  void debeziumSchemaDecodesValuesAndTypesANewTable() {
    rig.upsert("id", "DEBEZIUM").set("create-table", "true");

    assertThat(rig.changes("{'schema':" + CONNECT_SCHEMA + ",'payload':" + ENCODED_EVENT + "}"))
        .containsExactly(DECODED_ROW);
    assertThat(rig.columns())
        .isEqualTo(
            "id: int!, total: decimal(10, 2), day: date, alarm: time, at: timestamp,"
                + " seen: timestamptz, free: string, raw: binary");
  }

  @Test
  void withoutASchemaTheTablesTypesDecodeDebeziumsValuesOnRequest() {
    rig.upsert("id", "DEBEZIUM_INFERRED")
        .table(
            "id int; total decimal(10,2); day date; alarm time; at timestamp; seen timestamptz;"
                + " free decimal(9,3); raw binary");

    assertThat(rig.changes(ENCODED_EVENT)).containsExactly(DECODED_ROW);
  }

  @Test
  void withoutASchemaNeitherUnitNorScaleIsGuessed() {
    rig.table("id int; at timestamp; alarm time; total decimal(10,4)").upsert("id", "DEBEZIUM");
    String event = "{'op':'c','after':{'id':1,'at':%s,'alarm':%s,'total':'%s'}}";
    // 1 February 1970 in microseconds, or a day of 2054 in milliseconds.
    String birthday = event.formatted(2678400000000L, 0, "20.00");

    assertThat(rig.put(birthday).error()).contains("column at:", "Timestamp Format");
    assertThat(rig.put(event.formatted(0, 3723000004L, "1.5")).error()).contains("Time Format");
    assertThat(rig.put(event.formatted(0, 0, "B9A=")).error()).contains("decimal point");
    assertThat(rig.set("timestamp-format", "EPOCH_MICROS").changes(birthday))
        .containsExactly("+[1, 1970-02-01T00:00, 00:00, 20.0000]");
    rig.set("timestamp-format", "EPOCH_MILLIS");
    assertThat(rig.put(event.formatted(1709287200123456L, 0, "1.5")).error())
        .contains("too large for EPOCH_MILLIS");
  }

  @Test
  void debeziumValueWithTwoLikelyReadingsIsNotInferred() {
    rig.table("id int; at timestamp; total decimal(10,2)").upsert("id", "DEBEZIUM_INFERRED");
    String event = "{'op':'c','after':{'id':1,'at':%s,'total':'%s'}}";

    assertThat(rig.changes(event.formatted(1709287200123L, "12.50")))
        .containsExactly("+[1, 2024-03-01T10:00:00.123, 12.50]");
    assertThat(rig.put(event.formatted(0, "1234")).error()).contains("both a number and Base64");
    String in1975 = event.formatted(157766400000000L, "1.5");
    assertThat(rig.put(in1975).error()).contains("more than one unit");
    assertThat(rig.set("timestamp-format", "EPOCH_MICROS").changes(in1975))
        .containsExactly("+[1, 1975-01-01T00:00, 1.50]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'op':'u','after':{'id':1,'v':'__debezium_unavailable_value'}}             | REPLICA IDENTITY FULL
          {'op':'u','after':{'id':1,'v':['__debezium_unavailable_value']}}           | REPLICA IDENTITY FULL
          {'op':'u','after':{'id':1,'v':'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='}} | REPLICA IDENTITY FULL
          {'op':'t','before':null,'after':null}                                      | was truncated
          {'op':'d','before':null}                                                   | no record in "before"
          {'id':1,'v':'flat'}                                                        | not a Debezium change event
          """)
  void debeziumEventThatCannotBeAppliedIsNeverPassedOver(String event, String reason) {
    rig.table("id int; v string").upsert("id", "DEBEZIUM");

    assertThat(rig.put(event).error()).contains(reason);
  }

  @Test
  void captureChangeMySqlEventsCreateAndChangeRows() {
    rig.upsert("id", "NIFI_MYSQL").set("create-table", "true");
    String columns =
        "'columns':[{'id':1,'name':'id','column_type':4,'last_value':%s,'value':%s},"
            + "{'id':2,'name':'name','column_type':12,'value':%s}]";

    assertThat(rig.changes("{'type':'begin','database':'d'}")).isEmpty();
    assertThat(
            rig.changes(
                "{'type':'insert',"
                    + columns.formatted(null, 1, "'2024-03-01'")
                    + "}{'type':'update',"
                    + columns.formatted(1, 2, null)
                    + "}{'type':'delete',"
                    + columns.formatted(null, 2, null)
                    + "}{'type':'ddl','query':'alter table t add c int'}{'type':'commit'}"))
        .containsExactly("+[1, 2024-03-01]", "-[1, null]", "+[2, null]", "-[2, null]");
    assertThat(rig.columns()).isEqualTo("id: int!, name: string");
  }

  @Test
  void captureChangeMySqlEventThatCannotBeAppliedIsNeverPassedOver() {
    rig.table("id int").upsert("id", "NIFI_MYSQL");

    assertThat(rig.put("{'type':'ddl','query':'/* app */ TRUNCATE t'}").error())
        .contains("removed rows at the source");
    assertThat(rig.put("{'type':'insert','columns':[{'id':1,'value':1}]}").error())
        .contains("Distributed Map Cache");
  }
}
