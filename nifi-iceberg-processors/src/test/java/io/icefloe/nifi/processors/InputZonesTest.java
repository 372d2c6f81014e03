package io.icefloe.nifi.processors;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Dates and times arrive as they were written, whatever the zone of NiFi's JVM. */
@ParameterizedClass
@ValueSource(strings = {"UTC", "Asia/Shanghai", "America/New_York"})
class InputZonesTest {
  private static final String FIELDS =
      """
      {'name':'d','type':{'type':'int','logicalType':'date'}},
      {'name':'t','type':{'type':'int','logicalType':'time-millis'}},
      {'name':'ts','type':{'type':'long','logicalType':'local-timestamp-micros'}},
      {'name':'tz','type':{'type':'long','logicalType':'timestamp-millis'}}
      """;
  private static final String CSV =
      "d,t,ts,tz\n2024-03-10,01:02:03.456,2024-03-10 02:30:00.000001,2024-03-01T10:00:00.123+08:00";
  private static final String JSON =
      "{'d':'2024-03-10','t':'01:02:03.456','ts':'2024-03-10 02:30:00.000001',"
          + "'tz':'2024-03-01T10:00:00.123+08:00'}";
  private static final String ROW =
      "+[2024-03-10, 01:02:03.456, 2024-03-10T02:30:00.000001, 2024-03-01T02:00:00.123Z]";

  private final TimeZone original = TimeZone.getDefault();
  @Parameter String zone;
  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void enterZone() {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    rig = new InputRig(folder).table("d date; t time; ts timestamp; tz timestamptz");
  }

  @AfterEach
  void leaveZone() {
    TimeZone.setDefault(original);
  }

  @Test
  void isoTextThroughInferredAndExplicitSchemas() {
    String[] explicit = InputRig.explicit(FIELDS);

    assertThat(rig.csv().changes(CSV)).containsExactly(ROW);
    assertThat(rig.json().changes(JSON)).containsExactly(ROW);
    assertThat(rig.json(explicit).changes(JSON)).containsExactly(ROW);
    assertThat(rig.csv(ArrayUtils.addAll(explicit, "Skip Header Line", "true")).changes(CSV))
        .containsExactly(ROW);
  }

  @Test
  void textInTheReadersOwnFormats() {
    String[] formats = {
      "Date Format", "dd/MM/yyyy", "Time Format", "HH:mm:ss", "Timestamp Format", "dd/MM/yyyy HH:mm"
    };
    String row = "+[2024-03-01, 01:02:03, 2024-03-01T10:30, null]";

    assertThat(rig.csv(formats).changes("d,t,ts\n01/03/2024,01:02:03,01/03/2024 10:30"))
        .containsExactly(row);
    assertThat(
            rig.json(formats).changes("{'d':'01/03/2024','t':'01:02:03','ts':'01/03/2024 10:30'}"))
        .containsExactly(row);
  }

  @Test
  void avroDirectlyAndThroughTheAvroReader() {
    var schema = InputRig.avroSchema(FIELDS);
    var record =
        new GenericRecordBuilder(schema)
            .set("d", 19792)
            .set("t", 3_723_456)
            .set("ts", 1_710_037_800_000_001L)
            .set("tz", 1_709_258_400_123L)
            .build();
    byte[] file = InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(record));

    assertThat(rig.put(file).ok().changes()).containsExactly(ROW);
    assertThat(rig.avroReader().put(file).ok().changes()).containsExactly(ROW);
    assertThat(rig.behindALookup().put(file).ok().changes()).containsExactly(ROW);
  }

  @Test
  void textWithoutAnOffsetIsInTheJvmsZoneByDefault() {
    Instant expected = LocalDateTime.of(2024, 3, 1, 10, 0).atZone(ZoneId.of(zone)).toInstant();

    Record row = rig.json().put("{'tz':'2024-03-01 10:00'}").ok().rows().get(0);

    assertThat(row.getField("tz")).isEqualTo(expected.atOffset(ZoneOffset.UTC));
  }

  @Test
  void clockDigitsWithoutColonsAreNotTakenForMilliseconds() {
    assertThat(rig.csv().put("t\n103000\n").error()).contains("Time Format");
  }

  @Test
  void numberForATimeIsReadOnlyWhereItHasOneMeaning() {
    var outcome = rig.json().put("{'t':3723456}");

    if (zone.equals("UTC")) {
      assertThat(outcome.changes()).containsExactly("+[null, 01:02:03.456, null, null]");
    } else {
      assertThat(outcome.error()).contains("midnight in UTC or in " + zone);
    }
    assertThat(rig.set("time-format", "EPOCH_MILLIS").changes("{'t':3723456}"))
        .containsExactly("+[null, 01:02:03.456, null, null]");
  }

  @Test
  void captureChangeMySqlsPrintedValuesAreShiftedBack() {
    long datetime = Instant.parse("2024-11-03T05:30:00Z").toEpochMilli();
    String event =
        """
        {'type':'insert','columns':[
          {'name':'d','column_type':91,'value':'%s'},
          {'name':'t','column_type':92,'value':'%s'},
          {'name':'ts','column_type':93,'value':'%s'},
          {'name':'tz','column_type':93,'value':'%s'}]}
        """
            .formatted(
                new java.sql.Date(Instant.parse("2024-03-01T00:00:00Z").toEpochMilli()),
                new java.sql.Time(3_723_000),
                new java.util.Date(datetime),
                new java.sql.Timestamp(1_709_258_400_123L));

    assertThat(rig.json().upsert("d", "NIFI_MYSQL").changes(event))
        .containsExactly("+[2024-03-01, 01:02:03, 2024-11-03T05:30, 2024-03-01T02:00:00.123Z]");
  }
}
