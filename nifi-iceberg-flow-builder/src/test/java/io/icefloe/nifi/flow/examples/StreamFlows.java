package io.icefloe.nifi.flow.examples;

import static io.icefloe.nifi.flow.Kind.MAINTAIN_ICEBERG;
import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Port;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.examples.Example.Table;

/** The flows that apply a stream of events. */
final class StreamFlows {
  private static final String EACH_TABLE =
      "after commit.interval, Counters, in the main menu, has \"Records written\" for each table.";

  private StreamFlows() {}

  static Flow cdcToTable() {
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
            .set("batch-max-wait", commitInterval(example))
            .terminate("success");
    flow.connect(tail, "success", put).firstInFirstOut();
    example
        .step("Maintain the table", MAINTAIN_ICEBERG, table, Cell.at(0, 2))
        .set(
            "min-run-interval",
            example.parameter("maintenance.interval", "1 hour", "The time between runs"))
        .terminate("success");
    return example.finish(Example.ROWS_WRITTEN);
  }

  static Flow kafkaToTables() {
    Example example =
        new Example(
            "Kafka to tables",
            """
            Writes each JSON event to the table that its route.field names, and creates tables and columns as events need them.
            Kafka may deliver an event twice, so events are upserted by their ID. An event that fits no table waits in the invalid queue,
            with its reason. Set Security Protocol on "Consume the events" if your brokers need it.
            """);
    Flow flow = example.flow();
    Processor consume =
        consume(example)
            .set("topic", example.parameter("kafka.topics", null, "Separated by commas"));
    Processor put =
        routed(
                example,
                example.parameter(
                    "route.field", null, "The field that names an event's table, such as type"))
            .set(
                "key-columns",
                example.parameter(
                    "key.columns", null, "The field that identifies one event, such as event_id"))
            .set("unmatched-column-behavior", "IGNORE_UNMATCHED_COLUMN")
            .set(
                "max-invalid-records",
                example.parameter("max.bad.records", "100", "Per FlowFile; at least 1"))
            .set("batch-max-wait", commitInterval(example));
    flow.connect(consume, "success", put).firstInFirstOut();
    flow.collect(put, "invalid", Cell.at(0, 2));
    return example.finish(EACH_TABLE);
  }

  static Flow debeziumToTables() {
    Example example =
        new Example(
            "Debezium to tables",
            """
            Keeps a table equal to each table of one database schema, from Debezium's topics in Kafka, and creates tables and columns as needed.
            Events must be JSON with their schemas (schemas.enable=true). They are gathered in order, and applied one FlowFile at a time.
            If one fails, it waits inside "Apply in order" and holds back all later changes.
            """);
    Flow flow = example.flow();
    // Tables are told apart by name alone, so the pattern admits only one schema. It also leaves
    // out Debezium's topics for heartbeats, transactions and schema changes.
    String prefix =
        example.parameter(
            "topic.prefix",
            null,
            "The topics' names up to the table's, such as shop.public for shop.public.orders");
    Processor consume =
        consume(example)
            .set("topic_type", "pattern")
            .set("topic", "\\Q" + prefix + "\\E\\.[^.]+")
            .onPrimaryNode();
    // With a limit on size, a small FlowFile could fit into an earlier bin and so overtake others.
    Processor gather =
        flow.processor("Gather for one commit", Kind.MERGE_CONTENT, Cell.at(0, 1))
            .set("Delimiter Strategy", "Text")
            .set("Demarcator File", "\n")
            .set("Minimum Number of Entries", "1000")
            .set("Maximum Number of Entries", "1000")
            .set("Max Bin Age", commitInterval(example))
            .terminate("original");
    Flow inOrder = flow.serialGroup("Apply in order", Cell.at(0, 3));
    Port in = inOrder.inputPort("changes", Cell.at(0, 0));
    Processor put =
        routed(example.inside(inOrder), "source.table")
            .set("change-format", "DEBEZIUM")
            .set("update-columns", "PRESENT")
            .set(
                "key-columns",
                example.parameter(
                    "key.columns",
                    null,
                    "The tables' primary key, such as id, or ${iceberg.route:equals('items'):ifElse('order_id,line', 'id')}"));
    inOrder.connect(in, put);
    inOrder.explain(
        """
        The next FlowFile enters only when this group is empty, so no change overtakes one that has failed.
        Mend the cause that iceberg.error gives, and connect the funnel to "Write each table" until the FlowFile has gone through.""");
    // A new primary node must not apply its events beside those that the old one still holds.
    flow.connect(consume, "success", gather).firstInFirstOut().toOneNode();
    flow.collect(gather, "failure", Cell.at(0, 1).beside()).backPressureAt(1);
    flow.connect(gather, "merged", in).firstInFirstOut();
    return example.finish(EACH_TABLE);
  }

  /** Gives the messages of one partition as they are, one to a line, from the oldest on. */
  private static Processor consume(Example example) {
    return example
        .flow()
        .processor("Consume the events", Kind.CONSUME_KAFKA, Cell.at(0, 0))
        .set(
            "bootstrap.servers",
            example.parameter("kafka.brokers", null, "Such as host1:9092,host2:9092"))
        .set(
            "group.id",
            example.parameter("kafka.group", null, "A consumer group that nothing else uses"))
        .set("auto.offset.reset", "earliest")
        .set("message-demarcator", "\n");
  }

  private static Processor routed(Example example, String routeField) {
    Table byRoute =
        new Table(
            example.parameter("target.namespace", null, "The database that holds the tables"),
            "${iceberg.route:toLower()}");
    return example
        .step("Write each table", PUT_ICEBERG, byRoute, Cell.at(0, 1))
        .set("content-format", "JSON")
        .set("route-field", routeField)
        .set("write-mode", "UPSERT")
        .set("create-table", "true")
        .set("unmatched-field-behavior", "EVOLVE")
        .terminate("success");
  }

  private static String commitInterval(Example example) {
    return example.parameter("commit.interval", "1 min", "How long events gather for one snapshot");
  }
}
