package io.icefloe.nifi.sandbox.sql;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A processor in front of PutIceberg, set up as people usually do.
 *
 * @param outputs the relationships that lead on
 */
record Step(String label, Kind kind, List<String> outputs, BiConsumer<Processor, Canvas> setUp) {
  private static final String DATABASE = "Database Connection Pooling Service";
  private static final String LOGICAL_TYPES = "dbf-user-logical-types";

  static Step trigger() {
    return new Step("GenerateFlowFile", Kind.GENERATE_FLOW_FILE, List.of("success"), (p, c) -> {});
  }

  /** Selects the whole table. */
  static Step executeSql() {
    return select("", "*");
  }

  /** For QueryRecord, which itself shifts a timestamp field by the offset of the JVM's zone. */
  static Step executeSqlWithTextTimestamps() {
    return select(
        " of text timestamps",
        "id, region, revision, due, slot, placed::text, paid::text, amount, note, token, urgent,"
            + " reference");
  }

  /** Each row says how many FlowFiles the result makes. The query is slow, as a large one is. */
  static Step executeSqlCountingPieces(int rows) {
    String query =
        "SELECT o.*, (SELECT CEIL(COUNT(*) / %2$d.0) FROM %1$s) AS pieces,"
            + " pg_sleep(0.05)::text AS pause FROM %1$s o";
    return fetchPage()
        .and(
            " counting its pieces",
            (p, c) -> p.set("SQL select query", query.formatted(c.orders().name(), rows)))
        .with("", "esql-auto-commit", "false")
        .with("", "esql-fetch-size", Integer.toString(rows))
        .maxRows(rows);
  }

  /** Copies the field "pieces" into an attribute. */
  static Step partitionRecordByPieces() {
    return onRecords("PartitionRecord", Kind.PARTITION_RECORD, "success")
        .with(" by pieces", "pieces", "/pieces");
  }

  /** Runs the query that GenerateTableFetch sends it. */
  static Step fetchPage() {
    return new Step(
        "ExecuteSQL",
        Kind.EXECUTE_SQL,
        List.of("success"),
        (p, c) -> p.set(DATABASE, c.database()).set(LOGICAL_TYPES, "true"));
  }

  static Step queryDatabaseTable() {
    return onOrders("QueryDatabaseTable", Kind.QUERY_DATABASE_TABLE)
        .with("", LOGICAL_TYPES, "true");
  }

  static Step generateTableFetch(int pages) {
    return onOrders("GenerateTableFetch", Kind.GENERATE_TABLE_FETCH)
        .with("", "gen-table-custom-orderby-column", "id")
        .with(
            " of " + pages,
            "gen-table-fetch-partition-size",
            pages == 1 ? "10000" : Integer.toString(30 / pages));
  }

  /** The only page is full, and so looks like the first of several. */
  static Step generateTableFetchOfOneFullPage() {
    return generateTableFetch(1).with(" full page", "gen-table-fetch-partition-size", "30");
  }

  static Step scanIceberg(int splits) {
    return new Step(
        "ScanIceberg of " + splits,
        Kind.SCAN_ICEBERG,
        List.of("success"),
        (p, c) ->
            p.set("catalog-service", c.catalog())
                .set("catalog-namespace", c.copy().name().namespace().toString())
                .set("table-name", c.copy().name().name())
                .set("split-key", "id")
                .set("split-count", Integer.toString(splits)));
  }

  static Step splitRecord(int rows) {
    return new Step(
        "SplitRecord by " + rows,
        Kind.SPLIT_RECORD,
        List.of("splits"),
        (p, c) ->
            p.set("Record Reader", c.reader())
                .set("Record Writer", c.writer())
                .set("Records Per Split", Integer.toString(rows))
                .terminate("original"));
  }

  static Step partitionRecord() {
    return onRecords("PartitionRecord", Kind.PARTITION_RECORD, "success")
        .with("", "region", "/region");
  }

  static Step queryRecord() {
    return query("QueryRecord", "all").with("", "all", "SELECT * FROM FLOWFILE");
  }

  /** Both routes get as many records, so that only their content tells them apart. */
  static Step queryRecordWithTwoRoutes() {
    return query("QueryRecord with two routes", "even", "odd")
        .with("", "even", "SELECT * FROM FLOWFILE WHERE MOD(id, 2) = 0")
        .with("", "odd", "SELECT * FROM FLOWFILE WHERE MOD(id, 2) = 1");
  }

  static Step mergeRecord(int rows) {
    return onRecords("MergeRecord", Kind.MERGE_RECORD, "merged")
        .with(" to " + rows, "min-records", Integer.toString(rows))
        .with("", "max-records", Integer.toString(rows));
  }

  static Step defragmentRecords() {
    return onRecords("MergeRecord", Kind.MERGE_RECORD, "merged")
        .with(" by fragments", "merge-strategy", "Defragment");
  }

  static Step mergeContent(int flowFiles) {
    return mergeAvro()
        .with(" of " + flowFiles, "Minimum Number of Entries", Integer.toString(flowFiles))
        .with("", "Maximum Number of Entries", Integer.toString(flowFiles));
  }

  static Step defragmentContent() {
    return mergeAvro().with(" by fragments", "Merge Strategy", "Defragment");
  }

  Step maxRows(int rows) {
    String property = kind == Kind.EXECUTE_SQL ? "esql-max-rows" : "qdbt-max-rows";
    return with(" with Max Rows " + rows, property, Integer.toString(rows));
  }

  Step outputBatches() {
    String property =
        kind == Kind.EXECUTE_SQL ? "esql-output-batch-size" : "qdbt-output-batch-size";
    return with(" and Output Batch Size", property, "1");
  }

  /** NiFi's default, which sends dates, times and decimals as text. */
  Step withoutLogicalTypes() {
    return with(" without logical types", LOGICAL_TYPES, "false");
  }

  Step with(String remark, String property, String value) {
    return and(remark, (p, c) -> p.set(property, value));
  }

  Processor addTo(Canvas canvas, Cell cell) {
    Processor processor = canvas.add(kind, cell);
    setUp.accept(processor, canvas);

    return processor;
  }

  private Step and(String remark, BiConsumer<Processor, Canvas> more) {
    return new Step(label + remark, kind, outputs, setUp.andThen(more));
  }

  private static Step select(String remark, String columns) {
    String query = "SELECT " + columns + " FROM %s ORDER BY id";
    return fetchPage()
        .and(remark, (p, c) -> p.set("SQL select query", query.formatted(c.orders().name())));
  }

  private static Step onOrders(String label, Kind kind) {
    return new Step(
        label,
        kind,
        List.of("success"),
        (p, c) ->
            p.set(DATABASE, c.database())
                .set("db-fetch-db-type", "PostgreSQL")
                .set("Table Name", c.orders().name()));
  }

  private static Step onRecords(String label, Kind kind, String... outputs) {
    return new Step(
        label,
        kind,
        List.of(outputs),
        (p, c) ->
            p.set("record-reader", c.reader())
                .set("record-writer", c.writer())
                .terminate("original"));
  }

  /** QueryRecord forgets the digits of a decimal, and takes these defaults in their place. */
  private static Step query(String label, String... routes) {
    return onRecords(label, Kind.QUERY_RECORD, routes)
        .with("", "dbf-default-precision", "20")
        .with("", "dbf-default-scale", "2");
  }

  private static Step mergeAvro() {
    return new Step(
        "MergeContent",
        Kind.MERGE_CONTENT,
        List.of("merged"),
        (p, c) -> p.set("Merge Format", "Avro").terminate("original"));
  }
}
