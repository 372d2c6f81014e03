package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpsertKeyTypesTest {
  /** Each type with three JSON values that are close, or on both sides of a sign. */
  private static final Map<String, List<String>> KEYS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("boolean", List.of("true", "false")),
              Map.entry("int", List.of("-1", "0", "1")),
              Map.entry("long", List.of("-9000000000", "0", "9000000000")),
              Map.entry("float", quoted("NaN", "-1.5", "1.5")),
              Map.entry("double", quoted("NaN", "-1.5", "1.5")),
              Map.entry("decimal(20, 2)", quoted("-1.50", "1.5", "1.51")),
              Map.entry("string", quoted("0000-00-00", "2023-02-30", "日本語のとても長い長い長い長い長い鍵です")),
              Map.entry("date", quoted("1969-12-31", "1970-01-01", "2024-02-29")),
              Map.entry("time", quoted("00:00:00.000001", "00:00:00.000002", "23:59:59")),
              Map.entry(
                  "timestamp",
                  quoted(
                      "2024-03-10T02:30:00.000002",
                      "1969-12-31T23:59:58.999999",
                      "2024-03-10T02:30:00.000001")),
              Map.entry(
                  "timestamptz",
                  quoted(
                      "2024-03-10T02:30:00.000002Z",
                      "1969-12-31T23:59:58.999999Z",
                      "2024-03-10T02:30:00.000001+08:00")),
              Map.entry(
                  "uuid",
                  quoted(
                      "10000000-0000-0000-0000-000000000000",
                      "90000000-0000-0000-0000-000000000000",
                      "f0000000-0000-0000-0000-000000000001")),
              Map.entry("binary", List.of("[1,2]", "[1,3]", "[-1,0]")),
              Map.entry("fixed[2]", List.of("[1,2]", "[1,3]", "[-1,0]"))));

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"AUTO,PARQUET", "POSITION_DELETES,ORC", "REWRITE,AVRO"})
  void keyOfAnyTypeKeepsOneRow(String strategy, String format) {
    KEYS.forEach((type, values) -> upsertEach(type, values, strategy, format));
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource({
    "AUTO,ORC",
    "AUTO,AVRO",
    "POSITION_DELETES,PARQUET",
    "POSITION_DELETES,AVRO",
    "REWRITE,PARQUET",
    "REWRITE,ORC"
  })
  void keyOfAnyTypeKeepsOneRowInEveryFormat(String strategy, String format) {
    keyOfAnyTypeKeepsOneRow(strategy, format);
  }

  /** Upserts the first value alone, so that the look-up's bounds are tight, and then the rest. */
  private void upsertEach(String type, List<String> values, String strategy, String format) {
    PutFlow flow = new PutFlow(folder.resolve(type.replaceAll("\\W", "")));
    Schema schema =
        new Schema(
            required(1, "k", Types.fromPrimitiveString(type)),
            required(2, "k2", Types.IntegerType.get()),
            optional(3, "note", Types.StringType.get()));
    flow.warehouse.create("orders", schema, FLAT, Map.of("format-version", "2"));
    flow.set("write-mode", "UPSERT", "key-columns", "k2, K", "file-format", format);
    flow.set("upsert-strategy", strategy);

    flow.succeed(records(values, 1, "old") + records(values, 2, "other"));
    flow.succeed(records(values.subList(0, 1), 1, "new"));
    // Through a group, so that staged changes carry every type too.
    flow.set("batch-by", "FRAGMENTS");
    flow.fragment("g", 0, 2, records(values.subList(1, values.size()), 1, "new"));
    flow.fragment("g", 1, 2, "[]");
    flow.run();

    assertThat(flow.errors()).as(type).isEmpty();
    List<String> expected = new ArrayList<>(Collections.nCopies(values.size(), "new"));
    expected.addAll(Collections.nCopies(values.size(), "other"));
    assertThat(Warehouse.rows(flow.table()))
        .as(type)
        .map(row -> (String) row.getField("note"))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static String records(List<String> values, int k2, String note) {
    return String.join(
        "",
        values.stream()
            .map(value -> "{\"k\":%s,\"k2\":%d,\"note\":\"%s\"}\n".formatted(value, k2, note))
            .toList());
  }

  private static List<String> quoted(String... values) {
    return Stream.of(values).map(value -> "\"" + value + "\"").toList();
  }
}
