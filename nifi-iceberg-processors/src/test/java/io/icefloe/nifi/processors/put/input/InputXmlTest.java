package io.icefloe.nifi.processors.put.input;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputXmlTest {
  private static final StructType LINE = StructType.of(optional(0, "n", IntegerType.get()));
  private static final String ONE = "<r><tag>a</tag><line><n>1</n></line></r>";
  private static final String TWO =
      "<r><tag>b</tag><tag>c</tag><line><n>2</n></line><line><n>3</n></line></r>";

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void readXml() {
    rig = new InputRig(folder).xml();
  }

  @ParameterizedTest
  @ValueSource(strings = {"FAIL", "EVOLVE"})
  void elementThatOccursOnceIsAListOfOne(String unmatched) {
    lists().set("unmatched-field-behavior", unmatched);

    assertThat(rig.changes(all(ONE))).containsExactly("+[[a], [[1]]]");
    assertThat(rig.behindALookup().changes(all(ONE + TWO)))
        .containsExactly("+[[a], [[1]]]", "+[[b, c], [[2], [3]]]");
  }

  @Test
  void jsonTextStillFillsAListAndAWrapperIsNoElement() {
    lists().set("unmatched-field-behavior", "IGNORE");

    assertThat(rig.changes(all("<r><tag>['a','b']</tag></r>"))).containsExactly("+[[a, b], null]");
    assertThat(rig.put(all("<r><tag><t>a</t></tag></r>")).error()).contains("is not a list");
    assertThat(rig.put(all("<r><line><l><n>1</n></l></line></r>")).error())
        .contains("is not a list");
  }

  @Test
  void newTableHasAListWhereAnElementRepeats() {
    assertThat(rig.set("create-table", "true").changes(all(ONE + TWO)))
        .containsExactly("+[[a], [[1]]]", "+[[b, c], [[2], [3]]]");
    assertThat(rig.columns()).isEqualTo("tag: list<string>, line: list<struct<n: long>>");
  }

  @Test
  void newTableHasTheTypesThatTheTextSpells() {
    String record =
        "<r id='7'><total>1234567.89</total><paid>true</paid><code>007</code>"
            + "<day>1 March 2024</day></r>";

    assertThat(rig.set("create-table", "true").changes(all(record)))
        .containsExactly("+[7, 1234567.89, true, 007, 2024-03-01]");
    assertThat(rig.columns())
        .isEqualTo("id: long, total: double, paid: boolean, code: string, day: date");
  }

  @Test
  void nestingPastTheLimitIsRefused() {
    rig.set("create-table", "true");

    for (int depth : new int[] {150, 50_000}) {
      String deep = "<r>" + "<tag>".repeat(depth) + "a" + "</tag>".repeat(depth) + "</r>";
      assertThat(rig.put(all(deep)).error()).containsAnyOf("100 levels deep", "Depth limit");
    }
  }

  private static String all(String records) {
    return "<all>" + records + "</all>";
  }

  private InputRig lists() {
    return rig.table(
        optional(0, "tag", ListType.ofOptional(0, StringType.get())),
        optional(0, "line", ListType.ofOptional(0, LINE)));
  }
}
