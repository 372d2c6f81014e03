package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.math.BigDecimal;
import java.nio.file.Path;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each row is a column's type, a JSON value, and what is stored or why it is refused. */
class InputValuesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          long          | 7                                  | 7
          long          | ' 7 '                              | 7
          long          | '7'                                | 7
          decimal(10,2) | '1.50'                             | 1.50
          timestamp     | null                               | null
          double        | '0.10000000000000001'              | 0.1
          float         | '0.30000000000000004'              | 0.3
          long          | 7.0                                | 7
          long          | '1E+2'                             | 100
          long          | '-9223372036854775808'             | -9223372036854775808
          int           | ''                                 | null
          decimal(10,2) | 1.5                                | 1.50
          decimal(10,2) | '1.500'                            | 1.50
          decimal(10,2) | null                               | null
          decimal(10,2) | 99999999.99                        | 99999999.99
          decimal(38,2) | '12345678901234567890.12'          | 12345678901234567890.12
          decimal(38,0) | 2e23                               | 200000000000000000000000
          float         | 0.123456789012                     | 0.12345679
          double        | '-0.0'                             | -0.0
          double        | 'NaN'                              | NaN
          double        | 9007199254740992                   | 9.007199254740992E15
          boolean       | ' Yes'                             | true
          boolean       | 0                                  | false
          string        | 12.5                               | 12.5
          string        | {'a':[1,'x']}                      | {"a":[1,"x"]}
          uuid          | '123E4567-E89B-12D3-A456-426614174000' | 123e4567e89b12d3a456426614174000
          binary        | 'AAH/'                             | 0001ff
          fixed[2]      | [1,-1]                             | 01ff
          date          | '2024/3/1'                         | 2024-03-01
          date          | '1 March 2024'                     | 2024-03-01
          date          | 20240301                           | 2024-03-01
          date          | 19783                              | 2024-03-01
          date          | 1709251200000                      | 2024-03-01
          date          | '2024-03-01 00:00:00'              | 2024-03-01
          time          | '1:02 pm'                          | 13:02
          timestamp     | '1 Mar 2024 10:00:00'              | 2024-03-01T10:00
          timestamp     | '2024-03-01'                       | 2024-03-01T00:00
          timestamp     | '2024-03-01T02:00:00Z'             | 2024-03-01T10:00
          timestamptz   | '2024-03-01T10:00:00.123456+08:00' | 2024-03-01T02:00:00.123456Z
          timestamptz   | '2024-03-01 10:00:00+05'           | 2024-03-01T05:00Z
          timestamptz   | '2024-03-01 10:00:00'              | 2024-03-01T02:00Z
          timestamptz   | 1709287200123                      | 2024-03-01T10:00:00.123Z
          """)
  void whatFitsIsConverted(String type, String json, String stored) {
    assertThat(rig(type).changes("{'v':" + json + "}")).containsExactly("+[" + stored + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int           | 3000000000                      | 3000000000 does not fit an int
          int           | 'abc'                           | "abc" is not an int
          int           | '1,234'                         | is not an int
          long          | 1.5                             | is not a long
          long          | 9223372036854775808             | does not fit a long
          long          | '1E+999999999'                  | is not a long
          decimal(10,2) | 1.555                           | has more decimal places than a decimal(10, 2)
          decimal(10,2) | 100000000                       | does not fit a decimal(10, 2)
          decimal(10,2) | '1E+999999999'                  | is not a decimal(10, 2)
          decimal(10,2) | '1E-999999999'                  | is not a decimal(10, 2)
          decimal(38,2) | 12345678901234567.89            | may have lost digits
          float         | 1e39                            | does not fit a float
          float         | 16777217                        | more digits than a float holds
          double        | 9007199254740993                | more digits than a double holds
          double        | '1e-400'                        | does not fit a double
          double        | '1d'                            | is not a double
          double        | '12345678901234567.89'          | more digits than a double holds
          double        | '999999999999999.99'            | more digits than a double holds
          timestamp     | '45352'                         | may not be milliseconds
          boolean       | 2                               | is not a boolean
          string        | '\\ud800'                       | half of a Unicode surrogate pair
          uuid          | '1-2-3-4-5'                     | is not a uuid
          binary        | 'not base64'                    | is not Base64
          fixed[2]      | 'AAH/'                          | is 3 bytes long, not 2
          date          | '01/02/2024'                    | set Date Format
          date          | '2023-02-30'                    | is not a date
          date          | '45352'                         | is not a date
          date          | '2024-03-01 10:00:00'           | has a time of day
          time          | '24:00:00'                      | is not a time
          timestamp     | '2024-03-01T10:00:00.123456789' | finer than the microseconds
          timestamp     | 1709287200                      | set Timestamp Format to EPOCH_SECONDS
          timestamp     | 1709287200000000                | is not a timestamp
          timestamp     | '20240301100000'                | may not be milliseconds
          timestamptz   | '10:00:00'                      | is a time without a date
          long!         | null                            | the column is required
          """)
  void whatWouldLoseInformationIsABadRecord(String type, String json, String reason) {
    assertThat(rig(type).put("{'v':" + json + "}").error())
        .startsWith("record 1, column v: ")
        .contains(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          date        | date-format      | dd/MM/yyyy           | '01/02/2024'            | 2024-02-01
          date        | date-format      | dd/MM/yyyy           | '2024-03-01'            | 2024-03-01
          date        | date-format      | epoch_days           | '19783'                 | 2024-03-01
          time        | time-format      | HHmm                 | '0930'                  | 09:30
          timestamp   | timestamp-format | M/d/yyyy h:mm a      | '3/1/2024 1:05 pm'      | 2024-03-01T13:05
          timestamptz | timestamp-format | dd.MM.yyyy HH:mm XXX | '01.03.2024 10:00 +01:00' | 2024-03-01T09:00Z
          timestamptz | timestamp-format | yyyy-MM-dd'T'HH:mm'Z' | '2024-03-01T10:00Z'    | 2024-03-01T10:00Z
          timestamptz | timestamp-format | EPOCH_SECONDS        | 1709287200              | 2024-03-01T10:00Z
          timestamptz | timestamp-format | EPOCH_MICROS         | -1                      | 1969-12-31T23:59:59.999999Z
          """)
  void formatsSayHowTimesAreWritten(
      String type, String property, String format, String json, String stored) {
    assertThat(rig(type).set(property, format).changes("{'v':" + json + "}"))
        .containsExactly("+[" + stored + "]");
  }

  @Test
  void doubleAsAnyProgramPrintsItIsRead() {
    double value = Math.scalb(1.0, -44);
    String records = "{'v':'5.684341886080802e-14'}{'v':'%s'}{'v':'%s'}";

    var rows = rig("double").put(records.formatted(value, new BigDecimal(value))).ok().rows();

    assertThat(rows).extracting(row -> row.get(0)).containsExactly(value, value, value);
  }

  @Test
  void dayThatTheMonthLacksIsRefusedOnlyIfTheFormatIsNotTheReaders() {
    var rig = rig("date").set("date-format", "dd/MM/yyyy");
    assertThat(rig.put("{'v':'30/02/2023'}").error()).contains("column v");

    assertThat(
            rig.json("Date Format", "dd/MM/yyyy").changes("{'v':'28/02/2023'}{'v':'30/02/2023'}"))
        .containsExactly("+[2023-02-28]", "+[2023-02-28]");
    String[] schema = InputRig.explicit("{'name':'v','type':{'type':'int','logicalType':'date'}}");
    assertThat(
            rig.json(ArrayUtils.addAll(schema, "Date Format", "dd/MM/yyyy"))
                .changes("{'v':'30/02/2023'}"))
        .containsExactly("+[2023-02-28]");
    assertThat(
            rig.csv(ArrayUtils.addAll(schema, "Date Format", "dd/MM/yyyy")).changes("30/02/2023"))
        .containsExactly("+[2023-02-28]");
  }

  @Test
  void patternWithoutHalfOfDayDoesNotDropTheTime() {
    var rig = rig("timestamp").set("timestamp-format", "dd/MM/yyyy hh:mm");

    assertThat(rig.put("{'v':'01/03/2024 10:30'}").error()).contains("check Timestamp Format");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2024-03-10 02:30:00", "2024-11-03 01:30:00"})
  void hourThatTheClocksSkipOrRepeatIsNotGuessed(String text) {
    var rig = rig("timestamptz").set("time-zone", "America/New_York");

    assertThat(rig.put("{'v':'" + text + "'}").error()).contains("skipped or repeated");
  }

  private InputRig rig(String type) {
    return new InputRig(folder).table("v " + type).json().set("time-zone", "Asia/Shanghai");
  }
}
