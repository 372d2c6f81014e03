package io.icefloe.nifi.flow.examples;

import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.flow.examples.Example.Table;

/** The flow that enriches one table from another. */
final class LookupFlow {
  private LookupFlow() {}

  static Flow enrichByLookup() {
    Example example =
        new Example(
            "Enrich by look-up",
            """
            Once a minute, reads the rows appended to the source, adds to each the matching row of the look-up table, and upserts it into
            an existing target. The look-up table's key is its column id; for another, rename the property id of "Look up each row" and
            change the service's Key Columns. Rows without a match wait in the unmatched queue.
            Once the look-up table has their keys, connect that queue's funnel to "Look up each row" until they have gone through.
            """);
    Flow flow = example.flow();
    Service service = lookupService(example);
    Processor scan =
        example
            .step(
                "Read new rows",
                SCAN_ICEBERG,
                example.table("source", "A table that is only appended to"),
                Cell.at(0, 0))
            .set("scan-mode", "INCREMENTAL")
            .set("type-mapping", "TEXT_TIMES")
            .every("1 min");
    Processor lookUp =
        flow.processor("Look up each row", Kind.LOOKUP_RECORD, Cell.at(0, 1))
            .set("record-reader", flow.service("Avro in", Kind.AVRO_READER))
            .set("record-writer", flow.service("Avro out", Kind.AVRO_WRITER))
            .set("lookup-service", service)
            .set("routing-strategy", "route-to-matched-unmatched")
            .set(
                "id",
                "/"
                    + example.parameter(
                        "match.column",
                        null,
                        "The source's column that holds the id, such as customer_id"))
            .set(
                "result-record-path",
                "/"
                    + example.parameter(
                        "result.column",
                        null,
                        "The target's struct column for lookup.columns, such as customer"));
    // A scan's FlowFile may be divided or have no match at all, so its group would never complete.
    Processor put =
        example
            .step(
                "Write the enriched rows",
                PUT_ICEBERG,
                example.table("target", "An existing table"),
                Cell.at(0, 2))
            .set("batch-by", "QUEUE")
            .set("write-mode", "UPSERT")
            .set(
                "key-columns",
                example.parameter(
                    "key.columns", null, "What identifies a row of the source, such as order_id"))
            .terminate("success");
    flow.connect(scan, "success", lookUp);
    flow.connect(lookUp, "matched", put);
    flow.collect(lookUp, "failure", Cell.at(0, 1).beside());
    flow.collect(lookUp, "unmatched", Cell.at(0, 1).mirrored().beside());
    return example.finish(Example.ROWS_WRITTEN);
  }

  private static Service lookupService(Example example) {
    Table lookup = example.table("lookup", "A table that fits in memory, such as customers");
    // Times travel as text, because NiFi's readers and writers keep only milliseconds.
    return example
        .flow()
        .service("Look-up table", Kind.ICEBERG_LOOKUP)
        .set("catalog-service", example.catalog())
        .set("catalog-namespace", lookup.namespace())
        .set("table-name", lookup.name())
        .set("key-columns", "id")
        .set(
            "refresh-interval",
            example.parameter(
                "refresh.interval", "1 min", "How often to look for changes of the look-up table"))
        .set(
            "columns",
            example.parameter("lookup.columns", null, "The columns to add, such as name, segment"))
        .set("type-mapping", "TEXT_TIMES");
  }
}
