package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.data.Record;
import org.apache.nifi.avro.AvroTypeUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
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

  @ParameterizedTest
  @ValueSource(strings = {"00:00", "01:02:03.456", "10:00", "23:59:59"})
  void timeOfExecuteSqlIsTheDatabases(String text) {
    var clock = LocalDate.EPOCH.atTime(LocalTime.parse(text));
    var time = new Time(Timestamp.valueOf(clock).getTime());
    var values = Map.<String, Object>of("t", time, "d", Date.valueOf("2024-03-01"));

    assertEachWayGives(
        writtenByNiFi("any.data", values), Map.of(), "+[2024-03-01, " + text + ", null, null]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2024-03-01T10:00", "1899-12-30T00:00", "0001-01-01T00:00"})
  void timestampOfExecuteSqlIsTheDatabases(String text) {
    // A driver reads a timestamp with an offset by the calendar of java.util too.
    var inUtc = new SimpleDateFormat("yyyy-MM-dd'T'HH:mmX").parse(text + "Z", new ParsePosition(0));
    var values =
        Map.<String, Object>of(
            "ts",
            Timestamp.valueOf(LocalDateTime.parse(text)),
            "tz",
            new Timestamp(inUtc.getTime()));

    assertEachWayGives(
        writtenByNiFi("any.data", values),
        Map.of(),
        "+[null, null, %s, %sZ]".formatted(text, text));
  }

  @Test
  void timeUnderARecordWritersOwnSchemaIsTheDatabasesIfTheAttributesSaySo() {
    byte[] queried = writtenByNiFi("org.apache.nifi", Map.of("t", Time.valueOf("10:00:00")));
    byte[] scanned = writtenByNiFi("org.apache.nifi", Map.of("t", new Time(36_000_000)));
    String row = "+[null, 10:00, null, null]";

    assertEachWayGives(queried, Map.of("executesql.row.count", "1"), row);
    assertEachWayGives(queried, Map.of("querydbtable.row.count", "1"), row);
    assertEachWayGives(scanned, Map.of(), row);
    assertEachWayGives(scanned, Map.of("executesql.row.count", "1", Attributes.SCAN_ID, "1"), row);
  }

  @Test
  void textOfExecuteSqlWithoutLogicalTypesIsTheDatabases() {
    var schema =
        SchemaBuilder.record("any.data.r")
            .fields()
            .optionalString("d")
            .optionalString("t")
            .optionalString("ts")
            .endRecord();
    var record =
        new GenericRecordBuilder(schema)
            .set("d", Date.valueOf("2024-03-01").toString())
            .set("t", Time.valueOf("10:00:00").toString())
            .set("ts", Timestamp.valueOf("2024-03-01 10:00:00").toString())
            .build();

    assertEachWayGives(
        InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(record)),
        Map.of(),
        "+[2024-03-01, 10:00, 2024-03-01T10:00, null]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'logicalType':'timestamp-millis','connect.name':'org.apache.kafka.connect.data.Timestamp'",
        "'logicalType':'timestamp-millis','connect.name':'io.debezium.time.Timestamp'",
        "'logicalType':'timestamp-millis','adjust-to-utc':false",
        "'connect.name':'io.debezium.time.Timestamp'"
      })
  void countWithoutAZoneHasOneMeaningHoweverItIsRead(String marks) {
    String fields =
        """
        {'name':'d','type':{'type':'int','logicalType':'date','connect.name':'%1$s.Date'}},
        {'name':'t','type':{'type':'int','logicalType':'time-millis','connect.name':'%1$s.Time'}},
        {'name':'ts','type':{'type':'long',%2$s}}
        """
            .formatted("org.apache.kafka.connect.data", marks);
    var schema = InputRig.avroSchema(fields);
    var record =
        new GenericRecordBuilder(schema)
            .set("d", 19783)
            .set("t", 36_000_000)
            .set("ts", 1_709_287_200_000L)
            .build();
    String row = "+[2024-03-01, 10:00, 2024-03-01T10:00, null]";

    assertEachWayGives(
        InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(record)), Map.of(), row);
    assertThat(rig.json(InputRig.explicit(fields)).changes(record.toString())).containsExactly(row);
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
                new Date(Instant.parse("2024-03-01T00:00:00Z").toEpochMilli()),
                new Time(3_723_000),
                new java.util.Date(datetime),
                new Timestamp(1_709_258_400_123L));

    assertThat(rig.json().upsert("d", "NIFI_MYSQL").changes(event))
        .containsExactly("+[2024-03-01, 01:02:03, 2024-11-03T05:30, 2024-03-01T02:00:00.123Z]");
  }

  /** Converts JDBC values by the call that ExecuteSQL and AvroRecordSetWriter both make. */
  private static byte[] writtenByNiFi(String namespace, Map<String, Object> values) {
    var types = Map.of("d", LogicalTypes.date(), "t", LogicalTypes.timeMillis());
    var fields = SchemaBuilder.record("r").namespace(namespace).fields();
    for (String name : values.keySet()) {
      var stored = Schema.create(types.containsKey(name) ? Schema.Type.INT : Schema.Type.LONG);
      var type = types.getOrDefault(name, LogicalTypes.timestampMillis()).addToSchema(stored);
      fields.name(name).type().optional().type(type);
    }
    var schema = fields.endRecord();
    var record = new GenericRecordBuilder(schema);
    values.forEach(
        (name, value) ->
            record.set(
                name, AvroTypeUtil.convertToAvroObject(value, schema.getField(name).schema())));
    return InputRig.avroFile(
        schema, CodecFactory.nullCodec(), List.of(record.build(), record.build()));
  }

  private void assertEachWayGives(byte[] avro, Map<String, String> attributes, String row) {
    rig.runner.removeProperty(InputProperties.READER);
    assertThat(rig.put(avro, attributes).ok().changes()).containsOnly(row);
    assertThat(rig.avroReader().put(avro, attributes).ok().changes()).containsOnly(row);
  }
}
