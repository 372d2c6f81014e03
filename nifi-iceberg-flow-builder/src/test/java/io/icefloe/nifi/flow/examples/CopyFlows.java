package io.icefloe.nifi.flow.examples;

import static io.icefloe.nifi.flow.Kind.LIST_ICEBERG_SPLITS;
import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.examples.Example.Table;

/** The flows that keep one Iceberg table equal to another. */
final class CopyFlows {
  private CopyFlows() {}

  static Flow tableCopy() {
    Example example =
        new Example(
            "Table copy",
            """
            Replaces the target with the source's current rows, in one snapshot: when started, and then after each copy.interval.
            A missing target is created with the source's partitioning and sort order. An empty source is a failure, and leaves the target as it is.
            """);
    Processor scan = readAll(example, "Read the source", SCAN_ICEBERG);
    example.flow().connect(scan, "success", replaceAll(example, 1));
    return example.finish(Example.ROWS_WRITTEN);
  }

  static Flow dailySync() {
    Example example =
        new Example(
            "Daily sync",
            """
            At 02:00, replaces one day of the target with the same day of the source. Other days are untouched, so a day can be run again.
            The day is the parameter bizdate, which is yesterday. For another, set it to a date such as 20240301, stop "Choose the day" and
            choose Run Once. A day that has no rows in the source is emptied in the target.
            A missing target is created with the source's sort order and partitioning, or partitioned by day.column if the source has none.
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
            .terminate("success");
    createLikeSource(put)
        .set("partition-by", "${iceberg.partition.by:replace('()', " + column + ")}");
    example.flow().connect(trigger, "success", scan);
    example.flow().connect(scan, "success", put);
    return example.finish(Example.ROWS_WRITTEN);
  }

  static Flow incrementalChain() {
    Example example =
        new Example(
            "Incremental chain",
            """
            Reads only what is new, once a minute. Rows appended to the log table are upserted into the latest table, where the highest
            version of a key wins. That table's inserts, updates and deletes are then applied to its mirror. Both are created if missing.
            The latest table is then unpartitioned and unsorted. The mirror gets whatever partitioning and sort order the latest table has.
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
    createLikeSource(apply);
    example.flow().connect(appended, "success", upsert).firstInFirstOut();
    example.flow().connect(upsert, "success", changes);
    example.flow().connect(changes, "success", apply).firstInFirstOut();
    return example.finish(
        "Counters, in the main menu, has \"Records written\" for the latest table and then for its mirror.");
  }

  static Flow clusterCopy() {
    Example example =
        new Example(
            "Cluster copy",
            """
            A table copy that uses every node. The primary node lists the source's splits, and the load-balanced queue deals them out.
            Each node reads and writes its share, and the node that finishes last commits them all as one snapshot.
            A missing target is created with the source's partitioning and sort order.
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
    return example.finish(Example.ROWS_WRITTEN);
  }

  static Processor readAll(Example example, String name, Kind kind) {
    return example
        .step(name, kind, example.table("source", "The table to read"), Cell.at(0, 0))
        .set(
            "min-run-interval",
            example.parameter("copy.interval", "1 day", "The time between copies"));
  }

  private static Processor replaceAll(Example example, int row) {
    Table target = example.table("target", "The table to replace");
    return createLikeSource(
            example.step("Replace the target", PUT_ICEBERG, target, Cell.at(0, row)))
        .set("write-mode", "OVERWRITE")
        .tasks(2)
        .terminate("success");
  }

  private static Processor upsert(Processor put, String key) {
    return put.set("write-mode", "UPSERT").set("key-columns", key).set("create-table", "true");
  }

  private static Processor createLikeSource(Processor put) {
    return put.set("create-table", "true")
        .set("partition-by", "${iceberg.partition.by}")
        .set("sort-by", "${iceberg.sort.by}");
  }
}
