package io.icefloe.nifi.sandbox.engines;

import static io.icefloe.nifi.sandbox.formats.Steps.json;

import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.formats.Steps;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A table for each upsert strategy, with nested columns, as the bundle writes them in a real NiFi.
 */
final class UpsertedTables {
  static final List<String> NAMES = List.of("equality_deletes", "position_deletes", "rewrite");

  private UpsertedTables() {}

  /** Adds to the steps that the caller may have added, and starts them all. */
  static void write(Steps steps) throws IOException {
    Service reader = steps.service(Kind.JSON_READER);
    steps.add("append", Kind.PUT_ICEBERG).set("record-reader", reader).set("create-table", "true");
    for (String name : NAMES) {
      steps
          .add(name, Kind.PUT_ICEBERG)
          .set("record-reader", reader)
          .set("write-mode", "UPSERT")
          .set("key-columns", "id")
          .set("change-format", "FIELD")
          .set("upsert-strategy", name.toUpperCase(Locale.ROOT));
    }
    steps.start();
    String row = "{%s'id':%d,'due':'2024-02-29','ship':{'city':'%s','tags':['a','b']}}";
    for (String name : NAMES) {
      steps.run(
          "append",
          name,
          json(
              row.formatted("", 1, "kept")
                  + row.formatted("", 2, "old")
                  + row.formatted("", 3, "gone")));
      steps.run(
          name,
          name,
          json(
              row.formatted("'_change_type':'UPDATE',", 2, "changed")
                  + row.formatted("'_change_type':'DELETE',", 3, "")
                  + row.formatted("'_change_type':'INSERT',", 4, "new")));
    }
  }

  /**
   * A query for each table. {@code text} is the engine's type for text, and {@code second} its
   * index of a list's second element.
   */
  static List<String> queries(String text, int second) {
    return NAMES.stream()
        .map(
            name ->
                "SELECT concat_ws(' ', '%1$s', CAST(id AS %2$s), CAST(due AS %2$s), ship.city, ship.tags[%3$d]) FROM formats.%1$s"
                    .formatted(name, text, second))
        .toList();
  }

  /** What {@link #queries} must give. */
  static List<String> expected() {
    return NAMES.stream()
        .flatMap(
            name ->
                Stream.of("1 2024-02-29 kept b", "2 2024-02-29 changed b", "4 2024-02-29 new b")
                    .map(row -> name + " " + row))
        .toList();
  }

  /** The rows among the lines that an engine has printed. */
  static List<String> rows(List<String> printed) {
    return printed.stream()
        .filter(line -> line.startsWith("row "))
        .map(line -> line.substring("row ".length()))
        .toList();
  }
}
