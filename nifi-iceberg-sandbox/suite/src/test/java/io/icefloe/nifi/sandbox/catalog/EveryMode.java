package io.icefloe.nifi.sandbox.catalog;

import static io.icefloe.nifi.sandbox.formats.Steps.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.formats.Steps;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;

/** Creates a table with a nested column, writes to it in every mode, maintains it and scans it. */
final class EveryMode {
  private EveryMode() {}

  /**
   * The table is named after its file format. {@code stored} loads it without the bundle's code.
   */
  static void run(Steps steps, String format, Supplier<Table> stored) throws IOException {
    Service reader = steps.service(Kind.JSON_READER);
    put(steps, "append", reader).set("table-property.write.format.default", format);
    List<String> strategies = List.of("EQUALITY_DELETES", "POSITION_DELETES", "REWRITE");
    steps.addReplacingWrites(reader, strategies).forEach(put -> put.set("create-table", "true"));
    steps
        .add("routine", Kind.MAINTAIN_ICEBERG)
        .set("min-input-files", "2")
        .set("max-snapshot-age", "0 sec")
        .set("min-snapshots", "1");
    steps
        .add("orphans", Kind.MAINTAIN_ICEBERG)
        .set("operation", "REMOVE_ORPHANS")
        .set("dry-run", "true")
        .set("orphan-min-age", "0 sec");
    steps
        .add("scan", Kind.SCAN_ICEBERG)
        .set("filter", "id < 3")
        .set("record-writer", steps.service(Kind.JSON_WRITER));
    steps.start();

    steps.run(
        "append",
        format,
        json(
            LongStream.range(0, 5)
                .mapToObj("{'id':%d,'ship':{'to':['a']}}"::formatted)
                .collect(Collectors.joining())));
    for (String strategy : strategies) {
      steps.run(
          strategy,
          format,
          json("{'id':%d,'ship':{'to':['u']}}".formatted(strategies.indexOf(strategy))));
    }
    steps.run("overwrite", format, json("{'id':4,'ship':{'to':['o']}}"));
    List<String> expected =
        List.of(
            "[0, {to=[u]}]", "[1, {to=[u]}]", "[2, {to=[u]}]", "[3, {to=[a]}]", "[4, {to=[o]}]");
    assertThat(rows(stored.get())).isEqualTo(expected);

    steps.trigger("routine", format);
    assertThat(rows(stored.get())).isEqualTo(expected);
    assertThat(stored.get().snapshots()).hasSize(1);
    ObjectMapper mapper = new ObjectMapper();
    assertThat(mapper.readTree(steps.trigger("orphans", format)).findValue("paths")).isEmpty();
    assertThat(mapper.readTree(steps.trigger("scan", format)).findValuesAsText("id"))
        .containsExactlyInAnyOrder("0", "1", "2");
  }

  static Processor put(Steps steps, String step, Service reader) throws IOException {
    return steps
        .add(step, Kind.PUT_ICEBERG)
        .set("record-reader", reader)
        .set("create-table", "true");
  }

  static List<String> rows(Table table) {
    return Rows.of(table).stream().map(Object::toString).sorted().toList();
  }
}
