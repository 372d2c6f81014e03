package io.icefloe.nifi.convert.out;

import static io.icefloe.nifi.convert.out.Samples.ROW;
import static io.icefloe.nifi.convert.out.Samples.SCHEMA;
import static io.icefloe.nifi.testing.Warehouse.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.error.Fault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordWriterFormatTest {
  private static final Map<String, String> FORMATS =
      Map.of(
          "Date Format", "yyyy-MM-dd",
          "Time Format", "HH:mm:ss.SSS",
          "Timestamp Format", "yyyy-MM-dd HH:mm:ss.SSS");

  private final TimeZone original = TimeZone.getDefault();
  private final TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
  private int services;

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(original);
  }

  @ParameterizedTest
  @CsvSource({
    "UTC, 1969-12-31 23:59:59.999",
    "Asia/Shanghai, 1970-01-01 07:59:59.999",
    "America/New_York, 1969-12-31 18:59:59.999"
  })
  void jsonShowsLocalValuesAsStoredAndInstantsInTheJvmsZone(String zone, String at) {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));

    assertThat(text(format(new JsonRecordSetWriter(), FORMATS, "*", TypeMapping.NATIVE), ROW))
        .isEqualTo(
            """
            [{"id":7,"ratio":0.1,"price":-1.50,"day":"2024-03-10","time":"01:02:03.456",\
            "wall":"2024-03-01 10:00:00.123","at":"%s",\
            "guid":"00000000-0000-0001-0000-000000000002","code":[1,-1],"blob":[65,66],\
            "point":{"x y":"1970-01-02"},"list":[1.5,null],"named":{"k\\"":true},\
            "dated":[{"key":"1970-01-03","value":9}]}]"""
                .formatted(at));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Shanghai", "America/New_York"})
  void csvHasRenamedColumnsInOrder(String zone) {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    String columns = "wall AS \"local time\", time, day, price, ratio, id";

    assertThat(
            text(
                format(new CSVRecordSetWriter(), FORMATS, columns, TypeMapping.NATIVE),
                ROW,
                row(SCHEMA, 8)))
        .isEqualTo(
            """
            local time,time,day,price,ratio,id
            2024-03-01 10:00:00.123,01:02:03.456,2024-03-10,-1.50,0.1,7
            ,,,,,8
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Shanghai", "America/New_York"})
  void avroKeepsTimesOfDayNullElementsAndOddNestedNames(String zone) throws IOException {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    OutputFormat format = format(new AvroRecordSetWriter(), Map.of(), "*", TypeMapping.NATIVE);

    GenericRecord read = Samples.readAvro(Samples.write(format, List.of(ROW))).next();

    long wall =
        LocalDateTime.parse("2024-03-01T10:00:00.123")
            .atZone(ZoneId.of(zone))
            .toInstant()
            .toEpochMilli();
    assertThat(List.of("day", "time", "wall", "at", "code"))
        .map(read::get)
        .containsExactly(19_792, 3_723_456, wall, -1L, ByteBuffer.wrap(new byte[] {1, -1}));
    assertThat(read.toString())
        .contains("\"point\": {\"x_y\": 1}, \"list\": [1.5, null]", "[{\"key\": 2, \"value\": 9}]");
  }

  @ParameterizedTest
  @CsvSource({
    "UTC, day, 1582-10-10, older than the Gregorian calendar",
    "UTC, at, 1000-01-01T00:00:00Z, older than the Gregorian calendar",
    "UTC, wall, 0001-01-01T00:00:00, older than the Gregorian calendar",
    "Pacific/Apia, day, 2011-12-30, time zone skipped",
    "America/New_York, wall, 2024-03-10T02:30:00, the clocks skipped in America/New_York",
    "Asia/Shanghai, wall, 1850-01-01T00:00:00, an offset that Record Writers do not know"
  })
  void valueThatWouldShiftIsRefusedAndPassesAsText(
      String zone, String column, String value, String why) {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    Record row = row(SCHEMA, 1);
    row.setField(
        column,
        switch (column) {
          case "day" -> LocalDate.parse(value);
          case "at" -> OffsetDateTime.parse(value);
          default -> LocalDateTime.parse(value);
        });

    assertThatThrownBy(
            () -> text(format(new JsonRecordSetWriter(), FORMATS, "*", TypeMapping.NATIVE), row))
        .isInstanceOf(Fault.class)
        .hasMessageContainingAll("column " + column, why, "Text times");
    assertThat(text(format(new JsonRecordSetWriter(), FORMATS, "*", TypeMapping.TEXT_TIMES), row))
        .contains("\"" + column + "\":\"" + value + "\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/Sao_Paulo", "Asia/Shanghai"})
  void everyDayOfManyYearsKeepsItsDateWhenItComesAgain(String zone) {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    List<LocalDate> days =
        new Random(1).ints(20_000, 10_000, 20_000).mapToObj(LocalDate::ofEpochDay).toList();
    Record[] rows = days.stream().map(day -> ROW.copy("day", day)).toArray(Record[]::new);

    String csv =
        text(
            format(new CSVRecordSetWriter(), FORMATS, "id, ratio, price, day", TypeMapping.NATIVE),
            rows);

    assertThat(csv.lines().skip(1).map(line -> LocalDate.parse(line.split(",")[3])).toList())
        .isEqualTo(days);
  }

  @Test
  void hourThatComesTwiceKeepsItsWallClock() {
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    Record row = ROW.copy("wall", LocalDateTime.parse("2024-11-03T01:30"));

    assertThat(text(format(new JsonRecordSetWriter(), FORMATS, "*", TypeMapping.NATIVE), row))
        .contains("2024-11-03 01:30:00.000");
  }

  @Test
  void saysWhetherItCutsMicroseconds() {
    assertThat(
            format(new JsonRecordSetWriter(), FORMATS, "time", TypeMapping.FLAT).cutsMicroseconds())
        .isTrue();
    assertThat(
            format(new JsonRecordSetWriter(), FORMATS, "day, point", TypeMapping.NATIVE)
                .cutsMicroseconds())
        .isFalse();
    assertThat(
            format(new JsonRecordSetWriter(), FORMATS, "*", TypeMapping.TEXT_TIMES)
                .cutsMicroseconds())
        .isFalse();
  }

  @Test
  void emptyOutputIsValidAndHasTheWritersAttributes() throws IOException {
    Map<String, String> properties = Map.of("Schema Write Strategy", "full-schema-attribute");
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (RowOutput output =
        format(new JsonRecordSetWriter(), properties, "id", TypeMapping.NATIVE)
            .open(content, Map.of())) {
      assertThat(output.finish().get("avro.schema")).contains("\"id\"");
      assertThat(output.extension()).isEqualTo(".json");
    }
    assertThat(content.toString(UTF_8)).isEqualTo("[]");
  }

  @Test
  void writerThatWantsAMissingSchemaIsToldToInherit() {
    Map<String, String> properties = Map.of("schema-access-strategy", "schema-text-property");

    assertThatThrownBy(
            () -> text(format(new JsonRecordSetWriter(), properties, "id", TypeMapping.NATIVE)))
        .hasMessageContaining("Inherit Record Schema");
  }

  private OutputFormat format(
      RecordSetWriterFactory writer,
      Map<String, String> properties,
      String columns,
      TypeMapping mapping) {
    try {
      runner.addControllerService("writer" + services++, writer, properties);
    } catch (InitializationException e) {
      throw new IllegalStateException(e);
    }
    runner.enableControllerService(writer);
    return OutputFormat.records(
        writer,
        runner.getLogger(),
        OutputColumns.parse(columns, SCHEMA),
        mapping,
        ZoneId.systemDefault());
  }

  private static String text(OutputFormat format, Record... rows) {
    return new String(Samples.write(format, List.of(rows)), UTF_8);
  }
}
