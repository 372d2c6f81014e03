package io.icefloe.nifi.processors.put.input;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.convert.SizeLimits;
import io.icefloe.nifi.processors.testing.InputRig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON without a Record Reader. In the content, ' stands for ". */
class BuiltInJsonTest {
  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void createRig() {
    rig = new InputRig(folder).builtIn("JSON", "time-zone", "Asia/Shanghai");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1}\n{'id':2}\n{'id':3}\n",
        "\uFEFF{'id':1}\r\n\r\nnull\r\n{'ID':2}\r\n{'id':'3'}",
        "[{'id':1},null,{'id':2},{'id':3}]",
        "[{'id':1}]\n[]\n[\n  {'id': 2},\n  {'id': 3.0}\n]",
        "{'id':1}{'id':2} {\n  'id': 3\n}"
      })
  void linesArraysAndObjectsInARowGiveTheSameRows(String content) {
    assertThat(rig.table("id long").changes(content)).containsExactly("+[1]", "+[2]", "+[3]");
  }

  @Test
  void numbersAreExact() {
    rig.table("amount decimal(38,20); ratio double; text string; seen timestamptz");
    String record =
        "{'amount':123456789012345678.12345678901234567891,'ratio':-0.0,'text':1.10,'seen':'2024-03-01T10:00:00.123456'}\n";

    assertThat(rig.changes(record + record))
        .hasSize(2)
        .containsOnly(
            "+[123456789012345678.12345678901234567891, -0.0, 1.10, 2024-03-01T02:00:00.123456Z]");
    assertThat(rig.put("{'ratio':0.12345678901234567890123}").error())
        .contains("more digits than a double holds");
  }

  @Test
  void anObjectInAStringColumnKeepsItsOrderAndItsNumbers() {
    assertThat(
            rig.table("doc string")
                .changes("{'doc':{'a':1,'b':2.50}}\n{'doc':{'c':null,'b':[1e2],'a':{}}}"))
        .containsExactly("+[{\"a\":1,\"b\":2.50}]", "+[{\"c\":null,\"b\":[1e2],\"a\":{}}]");
  }

  @Test
  void anUpsertTellsAnAbsentFieldFromANull() {
    rig.table("id long; note string").upsert("id", "NONE");

    assertThat(rig.changes("{'id':1,'note':'a'}\n{'id':1,'note':null}"))
        .containsExactly("+[1, a]", "+[1, null]");
    assertThat(rig.put("{'id':1,'note':'a'}\n{'id':2}").error())
        .contains("no field for the column note");
    assertThat(rig.put("{'id':2}\n{'id':1,'note':'a'}").error())
        .contains("no field for the column note");
  }

  @Test
  void aColumnIsUnmatchedInAnAppendOnlyIfNoRecordHasIt() {
    rig.table(
            optional(1, "id", Types.LongType.get()),
            optional(
                2,
                "items",
                Types.ListType.ofOptional(
                    3,
                    Types.StructType.of(
                        optional(4, "a", Types.LongType.get()),
                        optional(5, "b", Types.LongType.get())))))
        .set("unmatched-column-behavior", "FAIL_UNMATCHED_COLUMN");

    assertThat(rig.changes("{'id':1}\n{'items':[{'a':1},{'b':2}]}"))
        .containsExactly("+[1, null]", "+[null, [[1, null], [null, 2]]]");
    assertThat(rig.put("{'id':1}\n{'items':[{'a':1}]}").error())
        .contains("no field for the column items.b");
  }

  @Test
  void aNewTableGetsTheFieldsOfAllRecordsAndEvolvesLater() {
    rig.set("create-table", "true", "unmatched-field-behavior", "EVOLVE");

    rig.changes(
        "{'id':1,'ship':{'day':'2024-03-01'}}\n{'id':2,'rate':0.5,'exact':0.12345678901234567890123,'tags':['a']}");
    rig.changes("{'id':3,'ship':{'late':true}}");

    assertThat(rig.columns())
        .isEqualTo(
            "id: long, ship: struct<day: date, late: boolean>, rate: double, exact: decimal(38, 23), tags: list<string>");
  }

  @Test
  void mapsWithEverNewKeysKeepTheirOwn() {
    rig.table(
        optional(
            1, "m", Types.MapType.ofOptional(2, 3, Types.StringType.get(), Types.LongType.get())));
    String content =
        IntStream.range(0, 3000)
            .mapToObj(i -> "{'m':{'k%d':%1$d,'same':null}}".formatted(i))
            .collect(joining("\n"));

    assertThat(rig.changes(content))
        .isEqualTo(
            IntStream.range(0, 3000).mapToObj("+[{k%d=%1$d, same=null}]"::formatted).toList());
  }

  @Test
  void badLinesKeepTheirNumbersAndBytes() throws IOException {
    rig.table("id long; note string").set("max-invalid-records", "9");
    List<String> bad =
        List.of(
            "{\"id\":\"x\"}",
            "{\"id\":2,\"note\":",
            "{\"id\":3,\"id\":4}",
            "oops",
            "{\"note\":\"cut",
            "{\"note\":\"caf\u00e9\"}",
            "7",
            "{\"id\":");
    String content = "{\"id\":1}\n" + bad.stream().collect(joining("\n{\"id\":5}\n"));

    InputRig.Outcome outcome = rig.put(content.getBytes(StandardCharsets.ISO_8859_1)).ok();

    assertThat(outcome.rows()).hasSize(8);
    List<JsonNode> entries = outcome.badRecords();
    assertThat(entries)
        .map(entry -> entry.get("line_number").asInt())
        .containsExactly(2, 4, 6, 8, 10, 12, 14, 16);
    assertThat(entries)
        .map(
            entry ->
                new String(entry.get("original_bytes").binaryValue(), StandardCharsets.ISO_8859_1))
        .isEqualTo(bad);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      [{'id':1},/{'id':2/{'id':3}]                 # not JSON at line 3
      [{'id':1},/{'id':2}                          # it ends too soon
      {/  'id':1/}/{/  'id' 2,'x':/{'id':3}/}      # not JSON at line 5
      {'id':1}/{ oops/  'x':/{'id':3}/}            # not JSON at line 2
      {'id':1},/{'id':2}                           # not JSON at line 1
      {'id':1}/{'id':2 x,'kids':[/{'id':3}/]}/{'id':4}  # not JSON at line 4
          {'id':1}/{'id':2 x,'kids':[/{'id':3}/  ]}/{'id':4}  # not JSON at line 4
      [1,2]                                        # a record must be an object
      id,note/1,a                                  # If it is CSV, set Content Format to CSV
      """)
  void aSyntaxErrorOutsideJsonLinesFailsTheFileHoweverManyRecordsMayBeBad(
      String lines, String cause) {
    rig.table("id long").set("max-invalid-percent", "100");

    assertThat(rig.put(lines.replace('/', '\n')).error()).contains(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'id':2,'na{':3 x}", "{'new':1,'new':2}", "42"})
  void theNamesOfABadLineCountAgainstNoOtherRecord(String line) {
    rig.table("id long").upsert("id", "NONE").set("max-invalid-records", "1");

    InputRig.Outcome outcome = rig.put("{'id':1}\n" + line + "\n{'id':3}").ok();

    assertThat(outcome.changes()).containsExactly("+[1]", "+[3]");
    assertThat(outcome.invalid()).doesNotContain("too soon");
  }

  @Test
  void theFirstRecordDoesNotDecideForTheOthers() {
    rig.table("id long").set("unmatched-field-behavior", "IGNORE", "max-invalid-records", "1");

    assertThat(rig.changes("{}\n{'x':1}\n{'id':2}")).containsExactly("+[null]", "+[null]", "+[2]");
    assertThat(rig.put("{}\n{'x':1}").error())
        .contains("none of the records' fields (x) is a column");
    assertThat(rig.upsert("id", "FIELD").changes("{'id':1}\n{'_change_type':'INSERT','id':2}"))
        .containsExactly("+[2]");
  }

  @Test
  void depthAndTheNumberOfValuesAreLimited() {
    rig.table("doc string").set("unmatched-field-behavior", "IGNORE");

    assertThat(rig.changes("{'doc':" + "[".repeat(90) + "]".repeat(90) + "}")).hasSize(1);
    assertThat(rig.put("{'doc':1}\n{'other':" + "[".repeat(100_000)).error())
        .contains("more than 100 levels deep");
    assertThat(rig.put("{'doc':[" + "0,".repeat((int) (SizeLimits.RECORD / 32)) + "0]}").error())
        .contains("a JSON record has more than");
  }

  @Test
  void debeziumsEventsAreDecodedByTheSchemaOfEach() {
    rig.table("id long; amount decimal(9,3)").upsert("id", "DEBEZIUM");
    String event =
        "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[{'field':'id','type':'int64'},"
            + "{'field':'amount','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'%d'}}]}]},"
            + "'payload':{'op':'%s','%s':{'id':1,'amount':'ew=='}}}\n";

    assertThat(
            rig.changes(
                event.formatted(1, "c", "after")
                    + event.formatted(2, "u", "after")
                    + "null\n"
                    + event.formatted(2, "d", "before")))
        .containsExactly("+[1, 12.300]", "+[1, 1.230]", "-[1, null]");
  }
}
