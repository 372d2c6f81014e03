package io.icefloe.nifi.flow.examples;

import static io.icefloe.nifi.flow.Kind.LIST_ICEBERG_SPLITS;
import static io.icefloe.nifi.flow.Kind.MAINTAIN_ICEBERG;
import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.examples.Example.Table;
import java.util.Map;

/** The source of the definitions in flows/. */
final class Examples {
  private Examples() {}

  static Map<String, Flow> byFileName() {
    return Map.of(
        "table-copy.json", tableCopy(),
        "daily-sync.json", dailySync(),
        "files-to-table.json", filesToTable(),
        "cdc-to-table.json", cdcToTable(),
        "incremental-chain.json", incrementalChain(),
        "cluster-copy.json", clusterCopy());
  }

  private static Flow tableCopy() {
    Example example =
        new Example(
            "Table copy",
            """
            Replaces the target with the source's current rows, in one snapshot: when started, and then after each copy.interval.
            A missing target is created. An empty source is a failure, and leaves the target as it is.
            """);
    Processor scan = readAll(example, "Read the source", SCAN_ICEBERG);
    example.flow().connect(scan, "success", replaceAll(example, 1));
    return example.finish();
  }

  private static Flow dailySync() {
    Example example =
        new Example(
            "Daily sync",
            """
            At 02:00, replaces one day of the target with the same day of the source. Other days are untouched, so a day can be run again.
            The day is the parameter bizdate, which is yesterday. For another, set it to a date such as 20240301, stop "Choose the day" and
            choose Run Once. A day that has no rows in the source is emptied in the target.
            """);
    // Twelve hours before midnight is yesterday, also on the days when the clocks change.
    String yesterday =
        "${now():format('yyyyMMdd'):toDate('yyyyMMdd'):toNumber():minus(43200000):format('yyyyMMdd')}";
    String column =
        example.parameter("day.column", null, "A date column, or text or a number like 20240301");
    Processor trigger =
        example
            .flow()
            .processor("Choose the day", Kind.GENERATE_FLOW_FILE, Cell.at(0, 0))
            .set("bizdate", example.parameter("bizdate", yesterday, "The day to copy, as yyyyMMdd"))
            .at("0 0 2 * * ?")
            .onPrimaryNode();
    Processor scan =
        example
            .step(
                "Read the day",
                SCAN_ICEBERG,
                example.table("source", "The table to read"),
                Cell.at(0, 1))
            .set("filter", column + " = :bizdate");
    Processor put =
        example
            .step(
                "Replace the day",
                PUT_ICEBERG,
                example.table("target", "The table to write"),
                Cell.at(0, 2))
            .set("write-mode", "OVERWRITE")
            .set("overwrite-scope", "FILTER")
            .set("overwrite-filter", column + " = :bizdate")
            .set("empty-overwrite", "TRUNCATE")
            .set("create-table", "true")
            .set("partition-by", column)
            .terminate("success");
    example.flow().connect(trigger, "success", scan);
    example.flow().connect(scan, "success", put);
    return example.finish();
  }

  private static Flow filesToTable() {
    Example example =
        new Example(
            "Files to a table",
            """
            Takes CSV files with a header out of inbox.folder, and appends them to an existing table. Columns are matched by name.
            Bad records go to rejects.folder as JSON lines, each with its reason, and so does the file that they came from, byte for byte.
            A file with more than max.bad.records fails as a whole, and stays in the failure queue.
            """);
    Flow flow = example.flow();
    Processor get =
        flow.processor("Take the files", Kind.GET_FILE, Cell.at(0, 0))
            .set(
                "Input Directory",
                example.parameter("inbox.folder", null, "Files are removed from here"))
            .set(
                "Minimum File Age",
                example.parameter("settle.time", "10 sec", "How long a file must be unchanged"))
            .set("Batch Size", "1000");
    Processor put =
        example
            .step(
                "Append the rows",
                PUT_ICEBERG,
                example.table("target", "An existing table"),
                Cell.at(0, 1))
            .set("content-format", "CSV")
            .set(
                "max-invalid-records",
                example.parameter("max.bad.records", "100", "Per file; at least 1"));
    String rejects = example.parameter("rejects.folder", null, "Not inside inbox.folder");
    Processor sort =
        flow.processor("Were records set aside?", Kind.ROUTE_ON_ATTRIBUTE, Cell.at(0, 2))
            .set("some set aside", "${iceberg.invalid.count:equals('0'):not()}")
            .terminate("unmatched");
    flow.connect(get, "success", put);
    flow.connect(put, "success", sort);
    flow.connect(
        put, "invalid", save(flow, "Save the bad records", rejects, "bad-records", Cell.at(1, 2)));
    flow.connect(
        sort,
        "some set aside",
        save(flow, "Save the original", rejects, "original", Cell.at(0, 3)));
    return example.finish();
  }

  /**
   * Saves under the time at which the file was taken and its place in the inbox, which no two files
   * share. So a name that is taken means that NiFi is repeating its own work after a crash.
   */
  private static Processor save(Flow flow, String name, String rejects, String folder, Cell cell) {
    String taken = "${lineageStartDate:format('yyyyMMdd-HHmmss-SSS', 'UTC')}";
    Processor save =
        flow.processor(name, Kind.PUT_FILE, cell)
            .set("Directory", String.join("/", rejects, taken, folder, "${path}"))
            .set("Conflict Resolution Strategy", "replace")
            .terminate("success");
    flow.collect(save, "failure", cell.beside());
    return save;
  }

  private static Flow cdcToTable() {
    Example example =
        new Example(
            "CDC to a table",
            """
            Follows a file of Debezium events, one JSON object to a line, and applies them in order to an existing table. For Kafka, put a
            consumer in the place of "Follow the events". Writing pauses while a FlowFile is in its failure queue. Below it, "Maintain the table"
            compacts files and expires snapshots.
            """);
    Flow flow = example.flow();
    Table table = example.table("target", "An existing table");
    Processor tail =
        flow.processor("Follow the events", Kind.TAIL_FILE, Cell.at(0, 0))
            .set(
                "File to Tail",
                example.parameter("events.file", null, "Debezium events, one to a line"))
            .every("1 sec");
    Processor put =
        example
            .orderedStep("Apply the changes", PUT_ICEBERG, table, Cell.at(0, 1))
            .set("content-format", "JSON")
            .set("write-mode", "UPSERT")
            .set("change-format", "DEBEZIUM")
            .set(
                "key-columns",
                example.parameter(
                    "key.columns", null, "Separated by commas; else the table's identifier fields"))
            .set(
                "batch-max-wait",
                example.parameter(
                    "commit.interval", "1 min", "How long events gather for one snapshot"))
            .terminate("success");
    flow.connect(tail, "success", put).firstInFirstOut();
    example
        .step("Maintain the table", MAINTAIN_ICEBERG, table, Cell.at(0, 2))
        .set(
            "min-run-interval",
            example.parameter("maintenance.interval", "1 hour", "The time between runs"))
        .terminate("success");
    return example.finish();
  }

  private static Flow incrementalChain() {
    Example example =
        new Example(
            "Incremental chain",
            """
            Reads only what is new, once a minute. Rows appended to the log table are upserted into the latest table, where the highest
            version of a key wins. That table's inserts, updates and deletes are then applied to its mirror. Both are created if missing.
            """);
    Table log = example.table("log", "A table that is only appended to");
    Table latest = example.table("latest", "One row for each key");
    Table mirror = example.table("mirror", "A copy of latest.table");
    String key = example.parameter("key.columns", null, "Separated by commas");
    Processor appended =
        example
            .step("Read new rows", SCAN_ICEBERG, log, Cell.at(0, 0))
            .set("scan-mode", "INCREMENTAL")
            .every("1 min");
    Processor upsert =
        upsert(example.step("Keep the latest", PUT_ICEBERG, latest, Cell.at(0, 1)), key)
            .set(
                "sequence-column",
                example.parameter(
                    "version.column", null, "A number or a time that orders the rows of a key"));
    Processor changes =
        example
            .step("Read the changes", SCAN_ICEBERG, latest, Cell.at(0, 2))
            .set("scan-mode", "CHANGELOG");
    Processor apply =
        upsert(example.orderedStep("Mirror the changes", PUT_ICEBERG, mirror, Cell.at(0, 3)), key)
            .set("change-format", "FIELD")
            .set("changelog-order", "WAIT")
            .terminate("success");
    example.flow().connect(appended, "success", upsert).firstInFirstOut();
    example.flow().connect(upsert, "success", changes);
    example.flow().connect(changes, "success", apply).firstInFirstOut();
    return example.finish();
  }

  private static Flow clusterCopy() {
    Example example =
        new Example(
            "Cluster copy",
            """
            A table copy that uses every node. The primary node lists the source's splits, and the load-balanced queue deals them out.
            Each node reads and writes its share, and the node that finishes last commits them all as one snapshot.
            """);
    Flow flow = example.flow();
    Processor list = readAll(example, "List the splits", LIST_ICEBERG_SPLITS);
    Processor fetch =
        flow.processor("Read a split", Kind.FETCH_ICEBERG_SPLIT, Cell.at(0, 1))
            .set("catalog-service", example.catalog())
            .tasks(2);
    flow.collect(fetch, "failure", Cell.at(0, 1).beside());
    flow.connect(list, "success", fetch).roundRobin();
    flow.connect(fetch, "success", replaceAll(example, 2));
    return example.finish();
  }

  private static Processor readAll(Example example, String name, Kind kind) {
    return example
        .step(name, kind, example.table("source", "The table to read"), Cell.at(0, 0))
        .set(
            "min-run-interval",
            example.parameter("copy.interval", "1 day", "The time between copies"));
  }

  private static Processor replaceAll(Example example, int row) {
    return example
        .step(
            "Replace the target",
            PUT_ICEBERG,
            example.table("target", "The table to replace"),
            Cell.at(0, row))
        .set("write-mode", "OVERWRITE")
        .set("create-table", "true")
        .tasks(2)
        .terminate("success");
  }

  private static Processor upsert(Processor put, String key) {
    return put.set("write-mode", "UPSERT").set("key-columns", key).set("create-table", "true");
  }
}
