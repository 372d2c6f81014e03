package io.icefloe.nifi.processors.put.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputCsvTest {
  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void createTable() {
    rig = new InputRig(folder).table("id int; code string; total decimal(12,2)").csv();
  }

  @ParameterizedTest
  @ValueSource(strings = {"commons-csv", "jackson-csv"})
  void inferredSchemaDoesNotRoundAmountsOrStripZeros(String parser) {
    rig.csv("csv-reader-csv-parser", parser);

    assertThat(rig.changes("id,code,total\n1,007,1234567.89\n2,010,\n"))
        .containsExactly("+[1, 007, 1234567.89]", "+[2, 010, null]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"infer-schema", "csv-header-derived"})
  void fileAsASpreadsheetSavesItReadsLikeACleanOne(String strategy) {
    rig.csv("schema-access-strategy", strategy, "Trim Fields", "false");

    assertThat(rig.changes("\uFEFF ID ,Code, total\r\n1,a, 1.5\r\n\r\n,,\r\n2,b,\r\n,,\r\n"))
        .containsExactly("+[1, a, 1.50]", "+[2, b, null]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void wrongSeparatorIsNamedUnderAnExplicitSchemaToo(String hasHeader) {
    String[] schema =
        InputRig.explicit("{'name':'code','type':'string'},{'name':'id','type':'int'}");
    rig.csv(ArrayUtils.addAll(schema, "Skip Header Line", hasHeader))
        .set("unmatched-field-behavior", "IGNORE");

    assertThat(rig.put("code;id\na;1\n").error()).contains("Value Separator to \";\"");
  }

  /** Asked for coerced values, which is faster, the reader would strip these too. */
  @Test
  void quotesThatBelongToAStringStayUnderAnExplicitSchema() {
    rig.csv(InputRig.explicit("{'name':'id','type':'int'},{'name':'code','type':'string'}"));

    assertThat(rig.put("1,\"\"\"a\"\"\"\n".getBytes(UTF_8)).ok().changes())
        .containsExactly("+[1, \"a\", null]");
  }

  @Test
  void separatorAtTheEndOfEachLineIsNoColumn() {
    assertThat(rig.changes("id,code,\n1,a,\n")).containsExactly("+[1, a, null]");
    assertThat(rig.put("id,code,\n1,a,x\n").error()).contains("no column for the field \"\"");
    assertThat(rig.set("create-table", "true", "table-name", "new").changes("id,\n1,\n"))
        .containsExactly("+[1]");
  }

  @Test
  void textInAnotherCharacterSetIsNotStoredGarbled() {
    byte[] latin = "id,code\n1,é\n".getBytes(ISO_8859_1);

    assertThat(rig.put(latin).error()).contains("column code", "Character Set");
    assertThat(rig.changes("id,code\n1,\uFFFD\n")).containsExactly("+[1, \uFFFD, null]");
    assertThat(rig.csv("csvutils-character-set", "ISO-8859-1").put(latin).ok().changes())
        .containsExactly("+[1, é, null]");
  }

  @Test
  void badCellUnderAnExplicitSchemaIsABadRecord() {
    String[] schema =
        InputRig.explicit("{'name':'id','type':'int'},{'name':'code','type':'string'}");
    rig.csv(ArrayUtils.addAll(schema, "Skip Header Line", "true")).set("max-invalid-records", "1");

    var outcome = rig.put("code,id\na,1\nb,x\nc,3\n").ok();

    assertThat(outcome.changes()).containsExactly("+[1, a, null]", "+[3, c, null]");
    assertThat(outcome.invalid()).contains("\"record_number\":2", "is not an int");
  }

  @ParameterizedTest
  @ValueSource(strings = {"FAIL", "IGNORE", "EVOLVE"})
  void wrongSeparatorIsNamed(String unmatched) {
    rig.set("unmatched-field-behavior", unmatched);

    assertThat(rig.put("id;code;total\n1;a;1.5\n").error()).contains("Value Separator to \";\"");
    assertThat(rig.put("id;code;total\n1;a;1,5\n").error()).contains("Value Separator to \";\"");
    assertThat(rig.put("id\tcode\n1\ta\n").error()).contains("Value Separator to \\t");
    assertThat(rig.csv("Value Separator", ";").changes("id;code;total\n1;a;1.5\n"))
        .containsExactly("+[1, a, 1.50]");
  }

  @Test
  void rowWithTooManyOrTooFewCellsIsABadRecord() {
    rig.set("unmatched-field-behavior", "IGNORE", "max-invalid-records", "2");

    var outcome = rig.put("id,code,total\n1,a,1\n2,b,1,234\n3,c\n4,d,4\n").ok();

    assertThat(outcome.changes()).containsExactly("+[1, a, 1.00]", "+[4, d, 4.00]");
    assertThat(outcome.invalid())
        .contains("has 4 cells, but the header has 3", "only 2 of 3 cells");
  }

  @Test
  void shortFirstRowIsABadRecordToo() {
    assertThat(rig.put("id,code,total\n1,a\n2,b,2\n").error()).contains("only 2 of 3 cells");
  }

  @ParameterizedTest
  @ValueSource(strings = {"commons-csv", "jackson-csv"})
  void repeatedHeaderDoesNotShiftOrDropCells(String parser) {
    rig.csv("csv-reader-csv-parser", parser);

    assertThat(rig.put("id,id,total\n1,2,\n").error()).contains("the name \"id\" twice");
  }

  @ParameterizedTest
  @ValueSource(strings = {"infer-schema", "csv-header-derived"})
  void emptyColumnsToTheRightAreNoColumns(String strategy) {
    rig.csv("schema-access-strategy", strategy).set("unmatched-field-behavior", "IGNORE");

    assertThat(rig.changes("\uFEFF'id',code,,,\r\n1,a,,,\r\n,,,,\r\n2,,,,\r\n"))
        .containsExactly("+[1, a, null]", "+[2, null, null]");
    assertThat(rig.put("id,code,,,\n1,a,,x,\n").error()).contains("has 5 cells");
    assertThat(rig.put("id,,code,total,,\n1,,7,,,\n").error()).contains("has 6 cells");
  }

  @Test
  void headerInAnotherCharacterSetIsNamed() {
    rig.set("unmatched-field-behavior", "EVOLVE");
    byte[] wide = "id,code\n1,é\n".getBytes(UTF_16);

    assertThat(rig.put("id,é\n1,a\n".getBytes(ISO_8859_1)).error()).contains("Character Set");
    assertThat(rig.put(wide).error()).contains("Character Set");
    assertThat(rig.csv("csvutils-character-set", "UTF-16").put(wide).ok().changes())
        .containsExactly("+[1, é, null]");
  }

  @Test
  void readerBehindALookupDoesNotRoundAmountsOrStripZeros() {
    assertThat(rig.behindALookup().changes("id,code,total\n1,007,1234567.89\n"))
        .containsExactly("+[1, 007, 1234567.89]");
  }

  @Test
  void backslashIsKeptOnlyInTheExcelFormat() {
    String file = "id,code\n1,C:\\temp\n";

    assertThat(rig.changes(file)).containsExactly("+[1, C:\temp, null]");
    assertThat(rig.csv("CSV Format", "excel").changes(file))
        .containsExactly("+[1, C:\\temp, null]");
  }

  @Test
  void fileWithoutItsHeaderAddsNoColumns() {
    rig.set("unmatched-field-behavior", "EVOLVE");

    assertThat(rig.put("1,a,2\n3,b,4\n").error()).contains("finds the header");
    assertThat(rig.columns()).isEqualTo("id: int, code: string, total: decimal(12, 2)");
  }
}
