package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values as CaptureChangeMySQL prints them, under the JDBC type codes of MySQL's driver. */
class InputMySqlValuesTest {
  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void readJson() {
    rig = new InputRig(folder).json().set("time-zone", "Asia/Shanghai").upsert("id", "NIFI_MYSQL");
  }

  @ParameterizedTest(name = "{0} into {3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          YEAR       | 91 | 2024      | int           | 2024
          YEAR       | 91 | 2024      | date          | 2024-01-01
          YEAR 0000  | 91 | 1900      | int           | 0
          ENUM       |  1 | 2         | int           | 2
          BIT(1)     | -7 | '{0}'     | boolean       | true
          BIT(1)     | -7 | '{}'      | boolean       | false
          BIT(8)     | -7 | '{0, 3}'  | int           | 9
          BIT(64)    | -7 | '{63}'    | decimal(20,0) | 9223372036854775808
          TINYINT(1) | -7 | 1         | boolean       | true
          VARCHAR    | 12 | '{0}'     | string        | {0}
          TEXT       | -1 | '\\tword' | string        | `\tword`
          """)
  void valueIsStored(String source, int code, String value, String column, String stored) {
    rig.table("id int; v " + column);

    assertThat(rig.changes(event("insert", code, value))).containsExactly("+[1, " + stored + "]");
  }

  @ParameterizedTest(name = "{0} into {3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          YEAR 0000   | 91 | 1900                                | date    | make the column an int
          ENUM        |  1 | 2                                   | string  | ENUM's or a SET's value
          SET         |  1 | 4294967296                          | string  | ENUM's or a SET's value
          JSON object | -1 | '\\u0000\\u0000\\u0000\\u0004\\u0000' | string  | binary form of JSON
          JSON string | -1 | '\\f\\u0002hi'                      | string  | binary form of JSON
          JSON long   | -1 | '\\t\\u0000\\u0000\\u0000\\u0000\\u0001\\u0000\\u0000\\u0000' | string | binary form of JSON
          latin1 text | 12 | 'caf\\uFFFD'                        | string  | -Dfile.encoding
          BLOB        | -4 | 'a\\uFFFD'                          | binary  | lost bytes
          BIT(8)      | -7 | '{1}'                               | boolean | is not a boolean
          """)
  void lostValueIsABadRecordButHoldsUpNoDelete(
      String source, int code, String value, String column, String reason) {
    rig.table("id int; v " + column);

    assertThat(rig.put(event("insert", code, value)).error()).contains("column v:", reason);
    assertThat(rig.changes(event("delete", code, value))).containsExactly("-[1, null]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {"91 | 2024 | int | 2024", "-7 | '{0, 3}' | long | 9"})
  void newColumnHoldsTheNumber(int code, String value, String column, String stored) {
    rig.set("create-table", "true");

    assertThat(rig.changes(event("insert", code, value) + event("insert", code, "null")))
        .containsExactly("+[1, " + stored + "]", "+[1, null]");
    assertThat(rig.columns()).isEqualTo("id: int!, v: " + column);
  }

  private static String event(String type, int code, String value) {
    return """
        {'type':'%s','columns':[{'name':'id','column_type':4,'value':1},
          {'name':'v','column_type':%d,'value':%s}]}
        """
        .formatted(type, code, value);
  }
}
