package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.util.Map;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputBadRecordsTest {
  private static final String ONE_BAD_OF_FOUR = "{'id':1}{'id':'abc'}{'id':3}{'id':4}";

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void createTable() {
    rig = new InputRig(folder).table("id int").json();
  }

  @Test
  void firstBadRecordFailsTheFlowFileByDefault() {
    assertThat(rig.put(ONE_BAD_OF_FOUR).fault())
        .hasMessage(
            "record 2, column id: \"abc\" is not an int. Fix the record, or raise Max Invalid"
                + " Records to send such records to the relationship invalid.")
        .hasCauseInstanceOf(BadRecord.class);
  }

  @Test
  void badRecordWithinTheLimitIsSetAsideAsJsonLines() {
    var outcome = rig.set("max-invalid-records", "1").put(ONE_BAD_OF_FOUR).ok();

    assertThat(outcome.changes()).containsExactly("+[1]", "+[3]", "+[4]");
    assertThat(outcome.invalid())
        .isEqualTo(
            """
            {"record":{"id":"abc"},"record_number":2,"column":"id","reason":"\\"abc\\" is not an int"}
            """);
    rig.invalidFlowFile().assertAttributeEquals("record.count", "1");
  }

  @Test
  void invalidRecordWriterGetsTheRecordAsText() {
    rig.service("invalid-record-writer", new CSVRecordSetWriter()).set("max-invalid-records", "1");

    assertThat(rig.put(ONE_BAD_OF_FOUR).ok().invalid().lines())
        .containsExactly(
            "record,record_number,column,reason",
            "\"{\\\"id\\\":\\\"abc\\\"}\",2,id,\"\\\"abc\\\" is not an int\"");
    rig.invalidFlowFile().assertAttributeEquals("mime.type", "text/csv");
  }

  @Test
  void readingStopsPastTheCountAndLeavesNoFlowFile() {
    var outcome = rig.set("max-invalid-records", "1").put("{'id':'a'}{'id':'b'}{'id':3}");

    assertThat(outcome.error()).contains("than the 1 that Max Invalid Records allows", "record 1");
    assertThat(outcome.changes()).isEmpty();
    assertThat(outcome.invalid()).isEmpty();
  }

  @Test
  void percentReplacesTheCount() {
    assertThat(rig.set("max-invalid-percent", "25").changes(ONE_BAD_OF_FOUR)).hasSize(3);

    rig.set("max-invalid-percent", "24.9%", "max-invalid-records", "9");
    assertThat(rig.put(ONE_BAD_OF_FOUR).error()).contains("1 of 4 records are bad", "24.9%");
  }

  @Test
  void limitsDecideWhetherRecordsCanBeSetAside() {
    var count = InputProperties.MAX_INVALID_RECORDS;
    var percent = InputProperties.MAX_INVALID_PERCENT;

    assertThat(InputProperties.allowsInvalid(Map.of())).isFalse();
    assertThat(InputProperties.allowsInvalid(Map.of(count, "1"))).isTrue();
    assertThat(InputProperties.allowsInvalid(Map.of(percent, "0.1"))).isTrue();
    assertThat(InputProperties.allowsInvalid(Map.of(count, "1", percent, "0"))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "max-invalid-records, -1",
    "max-invalid-percent, 101",
    "date-format, yyyy-bb",
    "time-zone, Mars/Olympus",
    "key-columns, id",
    "sequence-column, id",
    "change-format, DEBEZIUM"
  })
  void settingThatCannotBeObeyedIsInvalid(String property, String value) {
    rig.runner.assertValid();

    rig.set(property, value).runner.assertNotValid();
  }
}
