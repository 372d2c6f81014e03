package io.icefloe.nifi.flow.examples;

import static io.icefloe.nifi.flow.Kind.MAINTAIN_ICEBERG;
import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.examples.Example.Table;
import java.util.function.UnaryOperator;

/** The flows that remove what tables no longer need. */
final class MaintenanceFlows {
  private MaintenanceFlows() {}

  static Flow eraseAPerson() {
    Example example =
        new Example(
            "Erase a person",
            """
            Takes requests out of inbox.folder: one CSV file for each person, with key.columns as its header and the person's value below.
            Deletes their rows, rewrites the files that held them, and then checks every hour until no old snapshot has them either.
            After two weeks the report goes to retries_exceeded, and its advice says what still holds the rows, such as a tag or orphan files.
            Every later commit but an append starts the wait anew, even a compaction by this flow. So on an active table the rows do go when
            their snapshots expire, but that is never confirmed. A snapshot.age of 0 sec confirms at once, but ends rollback, fails scans that
            are running or behind, and lets a FlowFile that NiFi replays after a crash be written twice.
            """);
    Flow flow = example.flow();
    Table table = example.table("target", "The table to erase from");
    Processor get = example.takeFiles("Take the requests", Cell.at(0, 0));
    // A batch of one, so that iceberg.deleted.count is this request's own. A rewrite always gives
    // that count, and does not store the person's key in a delete file.
    Processor delete =
        example
            .step("Delete the rows", PUT_ICEBERG, table, Cell.at(0, 1))
            .set("content-format", "CSV")
            .set("write-mode", "DELETE")
            .set(
                "key-columns",
                example.parameter("key.columns", null, "What names a person, such as email"))
            .set("upsert-strategy", "REWRITE")
            .set("batch-max-flowfiles", "1");
    // Each check is a whole run. An expiry alone would have nothing to report once another flow's
    // expiry had removed the snapshot that marks this erasure.
    Processor erase =
        example
            .step("Rewrite and expire", MAINTAIN_ICEBERG, table, Cell.at(0, 2))
            .set("compact-files", "WITH_DELETES")
            .set("max-snapshot-age", snapshotAge(example));
    // Rows that something else has deleted are still in old snapshots, so every request waits. A
    // table that has never lost a row reports no erasure at all.
    Processor check =
        flow.processor("Is it gone?", Kind.ROUTE_ON_ATTRIBUTE, Cell.at(0, 3))
            .set(
                "no rows matched",
                "${iceberg.deleted.count:equals('0'):and(${iceberg.erasure.complete:equals('false'):not()})}")
            .set(
                "erased",
                "${iceberg.erasure.complete:equals('true'):and(${iceberg.deleted.count:equals('0'):not()})}");
    Processor wait =
        flow.processor("Wait an hour", Kind.RETRY_FLOW_FILE, Cell.at(1, 3))
            .set("maximum-retries", "336")
            .penalizeFor("1 hour");
    flow.connect(get, "success", delete);
    flow.connect(delete, "success", erase);
    flow.connect(erase, "success", check);
    flow.collect(check, "erased", Cell.at(0, 4));
    flow.collect(check, "no rows matched", Cell.at(0, 4).beside());
    flow.connect(check, "unmatched", wait);
    flow.connect(wait, "retry", erase);
    flow.collect(wait, "retries_exceeded", Cell.at(1, 4)).and("failure");
    return example.finish(
        "the request's report is in the queue \"erased\". One in \"no rows matched\" named someone who was already deleted, or never there.");
  }

  static Flow maintainCatalog() {
    Example example =
        new Example(
            "Maintain a catalog",
            """
            Every hour, compacts each table and expires its old snapshots. Every day, removes the files that no table refers to.
            Both begin as dry runs, which change nothing. Read their reports, and then set routine.dry.run and orphans.dry.run to false.
            """);
    String namespace = example.parameter("namespace", null, "Optional: only this database");
    String pattern =
        example.parameter(
            "table.pattern", null, "Optional: a regular expression for the tables' names");
    Sweep sweep = new Sweep(example, namespace, pattern);
    sweep
        .run("hourly", "1 hour", "Compact and expire", 0)
        .set("max-snapshot-age", snapshotAge(example))
        .set(
            "dry-run",
            example.parameter(
                "routine.dry.run", "true", "Set to false once the reports look right"));
    sweep
        .run("daily", "1 day", "Remove orphans", 1)
        .set("operation", "REMOVE_ORPHANS")
        .set(
            "dry-run",
            example.parameter(
                "orphans.dry.run",
                "true",
                "Set to false once the reports list only files that may go"));
    return example.finish(
        "the queues at the bottom hold a JSON report for each table and run of the last day.");
  }

  /** Runs a MaintainIceberg on each of the chosen tables. */
  private record Sweep(Example example, String namespace, String pattern) {
    Processor run(String often, String interval, String name, int column) {
      Flow flow = example.flow();
      // The two sweeps stand side by side, with their failure queues on the outside.
      UnaryOperator<Cell> outward = cell -> column == 0 ? cell.mirrored() : cell;
      Processor list =
          flow.processor("List the tables " + often, Kind.LIST_ICEBERG_TABLES, Cell.at(column, 0))
              .set("catalog-service", example.catalog())
              .set("catalog-namespace", namespace)
              .set("table-pattern", pattern)
              .set("min-run-interval", interval);
      Table listed = new Table("${iceberg.namespace}", "${iceberg.table}");
      Processor maintain =
          example.step(name, MAINTAIN_ICEBERG, listed, outward.apply(Cell.at(column, 1)));
      flow.collect(list, "failure", outward.apply(Cell.at(column, 0)).beside());
      flow.connect(list, "success", maintain);
      flow.collect(maintain, "success", Cell.at(column, 2)).keepFor("1 day");
      return maintain;
    }
  }

  private static String snapshotAge(Example example) {
    return example.parameter(
        "snapshot.age",
        null,
        "Older snapshots expire, so keep it longer than NiFi may be down. Unset: the table's own setting, usually 5 days");
  }
}
