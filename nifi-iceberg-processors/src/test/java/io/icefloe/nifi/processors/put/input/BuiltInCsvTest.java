package io.icefloe.nifi.processors.put.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.InputRig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV without a Record Reader. In the content, ' stands for ". */
class BuiltInCsvTest {
  private static final List<String> TWO_ROWS =
      List.of("+[1, Ann, 2024-03-01]", "+[2, Bo, 2024-03-02]");

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void createRig() {
    rig = new InputRig(folder).builtIn("CSV", "time-zone", "Asia/Shanghai");
  }

  private InputRig people() {
    return rig.table("id long; name string; born date");
  }

  @Test
  void valuesKeepEveryDigitAndBackslash() {
    rig.table("amount decimal(30,10); seen timestamptz; path string; ratio double");

    assertThat(
            rig.changes(
                "amount,seen,path,ratio\n12345678901234567890.0123456789,2024-03-01 10:00:00.123456,C:\\new\\,-0.0\n0.1,2024-03-01T10:00:00.000001Z,'a\\''b',1e-7"))
        .containsExactly(
            "+[12345678901234567890.0123456789, 2024-03-01T02:00:00.123456Z, C:\\new\\, -0.0]",
            "+[0.1000000000, 2024-03-01T10:00:00.000001Z, a\\\"b, 1.0E-7]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name,born\r\n1,Ann,2024-03-01\r\n2,Bo,2024-03-02\r\n",
        "id,name,born\r1,Ann,2024-03-01\r2,Bo,2024-03-02\r\032",
        "\uFEFF'ID','Name ','born'\n'1','Ann','2024-03-01'\n'2','Bo','2024-03-02'\n",
        "\n\n,,\nid,name,born\n\n1,Ann,2024-03-01\n,,\n  \n2,Bo,2024-03-02\n\n",
        "id,name,born,,\n1,Ann,2024-03-01,,\n2,Bo,2024-03-02\n",
        "id, name, born\n1, Ann , 2024-03-01\n2, 'Bo', 2024-03-02\n",
        "born,id,name\n2024/3/1, 1 ,Ann\n2 Mar 2024,2.0,Bo\n"
      })
  void filesAsPeopleSaveThemGiveTheSameRows(String content) {
    assertThat(people().changes(content)).isEqualTo(TWO_ROWS);
  }

  @Test
  void aCellHoldsANestedValueAsJson() {
    rig.table(
        Types.NestedField.optional(
            1, "ratios", Types.ListType.ofOptional(2, Types.DoubleType.get())),
        Types.NestedField.optional(
            3, "amounts", Types.ListType.ofOptional(4, Types.DecimalType.of(38, 20))));

    assertThat(
            rig.changes("ratios,amounts\n'[-0.0,1e300,0.1,null]','[0.10000000000000000001,-0.0]'"))
        .containsExactly("+[[-0.0, 1.0E300, 0.1, null], [0.10000000000000000001, 0E-20]]");
  }

  @Test
  void quotesTellTextFromNull() {
    people();

    assertThat(rig.put("id,name,born\n1,,\n2,'',''\n3,NULL,\n4,,").ok().rows())
        .map(row -> row.get(1))
        .containsExactly(null, "", "NULL", null);
    assertThat(
            rig.set("csv-null", "NULL")
                .put("id,name,born\n1,,\n2,'NULL',NULL\n3,NULL,NULL\nNULL,NULL,NULL\n\n,,")
                .ok()
                .rows())
        .map(row -> row.get(1))
        .containsExactly("", "NULL", null, null, "");
  }

  @Test
  void separatorSkippedLinesAndCharacterSetAreObeyed() {
    people()
        .set(
            "csv-separator",
            "\\t",
            "csv-skip-lines",
            "2",
            "character-set",
            "UTF-16",
            "max-invalid-records",
            "1");
    String content = "\uFEFFA \"title\n\nid\tname\tborn\n1\t名,字\t\nx\té\t\n";

    InputRig.Outcome outcome = rig.put(content.getBytes(StandardCharsets.UTF_16LE)).ok();

    assertThat(outcome.changes()).containsExactly("+[1, 名,字, null]");
    assertThat(outcome.invalid())
        .contains("\"line_number\":5", base64("x\té\t", StandardCharsets.UTF_16LE));
  }

  @Test
  void badRowsKeepTheirLinesAndBytes() throws IOException {
    people().set("max-invalid-records", "9");
    List<String> bad =
        List.of("x,\"two\r\nlines\",", "3,short", "4,a,b,c", "5,\"a\"b\"\",", "6,caf\u00e9,");
    String content =
        "id,name,born\r\n1,Ann,2024-03-01\r\n" + String.join("\r\n", bad) + "\r\n2,Bo,2024-03-02";

    InputRig.Outcome outcome = rig.put(content.getBytes(StandardCharsets.ISO_8859_1)).ok();

    assertThat(outcome.changes()).isEqualTo(TWO_ROWS);
    List<JsonNode> entries = outcome.badRecords();
    assertThat(entries)
        .map(entry -> entry.get("line_number").asInt())
        .containsExactly(3, 5, 6, 7, 8);
    assertThat(entries)
        .map(entry -> entry.get("record_number").asInt())
        .containsExactly(2, 3, 4, 5, 6);
    assertThat(entries)
        .map(
            entry ->
                new String(entry.get("original_bytes").binaryValue(), StandardCharsets.ISO_8859_1))
        .isEqualTo(bad);
    assertThat(entries.get(4).get("reason").asText()).contains("not UTF-8", "Character Set");
  }

  /** The parser's buffer and ours end somewhere in these rows, and in the middle of characters. */
  @Test
  void everyBadRowOfALargeFileIsFoundAgain() throws IOException {
    people().set("max-invalid-percent", "100");
    List<String> rows =
        IntStream.range(0, 6000)
            .mapToObj(
                i ->
                    (i % 3 == 0 ? "x" : "")
                        + i
                        + ",\""
                        + "é😀".repeat(i % 23)
                        + "\""
                        + (i % 600 == 0 ? "!\"\"," : ","))
            .toList();

    InputRig.Outcome outcome =
        rig.put(("id,name,born\r\n" + String.join("\r\n", rows)).getBytes(UTF_8)).ok();

    assertThat(outcome.rows()).hasSize(4000);
    assertThat(outcome.badRecords())
        .hasSize(2000)
        .allSatisfy(
            entry ->
                assertThat(new String(entry.get("original_bytes").binaryValue(), UTF_8))
                    .isEqualTo(rows.get(entry.get("line_number").asInt() - 2)));
  }

  @Test
  void theFirstBadRowIsNamedByItsLine() {
    assertThat(people().put("id,name,born\n\n1,Ann,soon").error())
        .startsWith("line 3, column born:");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,'Ann,2024-03-01\n2,Bo,2024-03-02\n",
        "1,'Ann,2024-03-01\n2,'Bo',2024-03-02\n",
        "1,'A\\'nn\n3,x,\n',\n"
      })
  void aQuoteThatRunsOnFailsTheFileHoweverManyRowsMayBeBad(String rows) {
    assertThat(people().set("max-invalid-percent", "100").put("id,name,born\n" + rows).error())
        .contains("a quote in the row on line 2 is not closed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      People in 2024/id,name,born/1,Ann,/2,Bo,        # Set CSV Lines to Skip to 1
      People,,/Printed,today,/,,/id,name,born,x,y/1,Ann,,,  # Set CSV Lines to Skip to 3
      id;name;born/1;Ann, A;                          # separated by ";", but CSV Separator is ","
      'id';'name'/1;Ann                               # separated by ";"
      People/id|name/1|Ann/2|Bo                       # separated by "|"
      id,id/1,2                                       # has the name "id" twice
      77,Ann,2024-03-01/78,Bo,2024-03-02              # line 1 ("77,Ann,2024-03-01")
      77,Ann,2024-03-01                               # line 1 ("77,Ann,2024-03-01")
      {'id':1}/{'id':2}                               # the content is JSON, but Content Format is CSV
      <?xml version='1.0'?><a></a>                    # the content is XML
      """)
  void contentOfAnotherShapeIsNamedForANewTableAndAnOldOne(String lines, String cause) {
    String content = lines.replace('/', '\n');

    assertThat(rig.set("create-table", "true").put(content).error()).contains(cause);
    assertThat(people().put(content).error()).contains(cause);
  }

  @Test
  void binaryContentAndOtherEncodingsAreNamed() throws IOException {
    people();
    ByteArrayOutputStream gzip = new ByteArrayOutputStream();
    new GZIPOutputStream(gzip).close();

    assertThat(rig.put(gzip.toByteArray()).error())
        .contains("compressed with gzip", "CompressContent");
    assertThat(rig.put("PAR1\u0015\u0004").error())
        .contains("a Parquet file", "Set Content Format to Parquet");
    assertThat(rig.put("PK\u0003\u0004").error()).contains("Excel workbook");
    assertThat(rig.put("id\n1".getBytes(StandardCharsets.UTF_16)).error())
        .contains("is in UTF-16BE");
    assertThat(rig.put("id,名\n1,2".getBytes("GBK")).error())
        .contains("the header has bytes that are not UTF-8");
    assertThat(rig.set("character-set", "GBK").put("\uFEFFid\n1").error()).contains("is in UTF-8");
  }

  @Test
  void aNewTableGetsTypesFromTheCellsButNoneFromAHeaderAlone() {
    rig.set("create-table", "true");

    assertThat(rig.changes("id,code,2024\n")).isEmpty();
    assertThat(rig.changes("id,code,2024,day\n1,007,1.5,2024-03-01\n2,,2,\n")).hasSize(2);
    assertThat(rig.warehouse.load("t").schema().columns())
        .map(column -> column.name() + " " + column.type())
        .containsExactly("id long", "code string", "2024 double", "day date");
  }

  @Test
  void aFieldNamesTheChanges() {
    people().upsert("id", "FIELD");

    assertThat(rig.changes("_change_type,id,name,born\nINSERT,1,Ann,\nDELETE,1,,\n"))
        .containsExactly("+[1, Ann, null]", "-[1, null, null]");
    assertThat(rig.put("_change_type,id,name\nUPDATE,1,Ann\n").error())
        .contains("no field for the column born");
  }

  @Test
  void settingsThatCannotBeReadBackAreInvalid() {
    rig.set("csv-separator", "ab").runner.assertNotValid();
    rig.set("csv-separator", ";", "csv-null", "a;b").runner.assertNotValid();
    rig.set("csv-null", "\\N", "character-set", "latin-42").runner.assertNotValid();
    rig.set("character-set", " windows-1252 ").runner.assertValid();
  }

  private static String base64(String text, Charset charset) {
    return Base64.getEncoder().encodeToString(text.getBytes(charset));
  }
}
