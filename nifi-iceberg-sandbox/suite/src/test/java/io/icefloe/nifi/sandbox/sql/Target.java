package io.icefloe.nifi.sandbox.sql;

import java.util.Map;
import java.util.function.Consumer;

/** A PutIceberg with a table of its own, and the check of what each run does to that table. */
record Target(String name, Map<String, String> properties, Consumer<Outcome> check) {
  static final Target APPEND = new Target("Append", Map.of(), Outcome::isAppended);

  static final Target UPSERT =
      new Target(
          "Upsert", Map.of("write-mode", "UPSERT", "key-columns", "id"), Outcome::isUpserted);

  static final Target OVERWRITE =
      new Target("Overwrite", Map.of("write-mode", "OVERWRITE"), Outcome::isOverwrittenInOneCommit);

  static final Target APPEND_FROM_QUEUE =
      new Target("Append from the queue", Map.of("batch-by", "QUEUE"), Outcome::isAppended);

  /** The settings that the manual gives for a child group with the output port "rows". */
  static final Target OVERWRITE_BY_GROUP =
      new Target(
          "Overwrite by Group ID",
          Map.of(
              "write-mode",
              "OVERWRITE",
              "group-id",
              "${filename}",
              "group-size",
              "${batch.output.rows}"),
          Outcome::isOverwrittenInOneCommit);

  /** The settings that the manual gives for a query that counts its own pieces. */
  static final Target OVERWRITE_BY_COUNT =
      new Target(
          "Overwrite by the query's count",
          Map.of(
              "write-mode",
              "OVERWRITE",
              "group-id",
              "${filename}",
              "group-size",
              "${pieces}",
              "unmatched-field-behavior",
              "IGNORE"),
          Outcome::isOverwrittenInOneCommit);

  Target but(String verdict, Consumer<Outcome> other) {
    return new Target(name + " " + verdict, properties, other);
  }
}
