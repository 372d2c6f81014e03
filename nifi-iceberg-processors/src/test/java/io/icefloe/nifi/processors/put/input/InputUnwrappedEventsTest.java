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

/** Debezium's events after ExtractNewRecordState. */
class InputUnwrappedEventsTest {
  private static final String SCHEMA =
      """
      {'type':'struct','fields':[{'type':'int32','field':'id'},
        {'type':'int64','field':'at','name':'io.debezium.time.Timestamp'},
        {'type':'int32','field':'__v'},{'type':'string','field':'__op'},
        {'type':'string','field':'__deleted'},{'type':'int64','field':'__lsn'}]}
      """;
  private static final String EVENT =
      "{'schema':"
          + SCHEMA
          + ",'payload':{'id':1,'at':1709287200000,'__v':2,'__op':'c','__deleted':'false','__lsn':9}}";

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void readJson() {
    rig = new InputRig(folder).json().set("time-zone", "Asia/Shanghai");
  }

  @ParameterizedTest
  @CsvSource({"FIELD, __op", "FIELD, __deleted", "DEBEZIUM_INFERRED, unused"})
  void eventGivesWhatItsEnvelopeWould(String format, String operationField) {
    rig.table("id int; at timestamp; day date").upsert("id", format);
    rig.set("operation-field", operationField);

    assertThat(
            rig.changes(
                """
                {'id':1,'at':1709287200000,'day':19783,'__op':'c','__deleted':'false','__table':'t'}
                {'id':1,'at':0,'day':0,'__op':'d','__deleted':'true','__source_ts_ms':5}
                null
                """))
        .containsExactly("+[1, 2024-03-01T10:00, 2024-03-01]", "-[1, null, null]");
  }

  @Test
  void eitherFieldTellsADelete() {
    rig.table("id int; op string; payload string").upsert("id", "DEBEZIUM");

    assertThat(rig.changes("{'id':1,'op':'d','payload':'a','__deleted':'false'}"))
        .containsExactly("+[1, d, a]");
    assertThat(rig.changes("{'id':1,'__deleted':true}{'id':2,'__op':'d'}"))
        .containsExactly("-[1, null, null]", "-[2, null, null]");
    assertThat(rig.put("{'id':1,'__deleted':'perhaps'}").error()).contains("not a Debezium");
    assertThat(
            rig.put("{'id':1,'op':'c','payload':'__debezium_unavailable_value','__op':'u'}")
                .error())
        .contains("REPLICA IDENTITY FULL");
  }

  @Test
  void unitIsNotGuessedUnderTheStrictFormat() {
    rig.table("id int; at timestamp").upsert("id", "DEBEZIUM");

    assertThat(rig.put("{'id':1,'at':1709287200000,'__op':'c'}").error())
        .contains("more than one unit");
  }

  @Test
  void fieldFormatStillTakesDecimalsAsTextAndTheEnvelopesTimesAsInstants() {
    rig.table("id int; n decimal(9,0); __ts_ms timestamptz").upsert("id", "FIELD");
    rig.set("operation-field", "__op");

    assertThat(rig.changes("{'id':1,'n':'1234','__ts_ms':1709287200000,'__op':'c'}"))
        .containsExactly("+[1, 1234, 2024-03-01T10:00Z]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"FIELD", "DEBEZIUM"})
  void newTableHasOnlyTheSourcesColumns(String format) {
    rig.upsert("id", format).set("operation-field", "__op");
    rig.set("create-table", "true", "unmatched-field-behavior", "EVOLVE");

    assertThat(rig.changes(EVENT)).containsExactly("+[1, 2024-03-01T10:00, 2]");
    assertThat(rig.columns()).isEqualTo("id: int!, at: timestamp, __v: int");
  }

  @ParameterizedTest
  @ValueSource(strings = {"FIELD", "DEBEZIUM"})
  void addedFieldThatOrdersTheRowsBecomesAColumn(String format) {
    rig.upsert("id", format).set("operation-field", "__op");
    rig.set("create-table", "true", "sequence-column", "__lsn");

    assertThat(rig.changes(EVENT)).containsExactly("+[1, 2024-03-01T10:00, 2, 9]");
  }

  @Test
  void deleteThatWasEmptiedIsNotTakenForATombstone() {
    rig.table("id int").upsert("id", "DEBEZIUM");

    assertThat(rig.put("{'schema':" + SCHEMA + ",'payload':null}").error())
        .contains("delete.tombstone.handling.mode");
  }

  @Test
  void eventThatLeavesAColumnOutIsRefusedBesideACompleteOne() {
    rig.table("id int; status string; note string").upsert("id", "DEBEZIUM");

    assertThat(
            rig.put(
                    "{'id':1,'status':'new','note':'a','__op':'c'}{'id':3,'status':'paid','__op':'u'}")
                .error())
        .contains("note");
  }
}
