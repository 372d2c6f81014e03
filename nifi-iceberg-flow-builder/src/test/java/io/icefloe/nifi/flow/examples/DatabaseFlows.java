package io.icefloe.nifi.flow.examples;

import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.flow.examples.Example.Table;

/** The flows between a SQL database and a table. */
final class DatabaseFlows {
  private static final String POOL = "Database Connection Pooling Service";
  private static final String WHY_TWO_QUERIES =
      """
      The first query reads no rows, and only gives the table its column types. The rows then come with decimals and times as text,
      because ExecuteSQL's Avro types would round them. PutIceberg stores each value exactly, or refuses it.
      """;

  private DatabaseFlows() {}

  static Flow databaseToTable() {
    Example example =
        new Example(
            "Database to a table",
            """
            Replaces the target with the rows of a database table, in one snapshot: when started, and then on the schedule of "Start a run".
            An empty or broken extract is a failure, and leaves the target as it is.
            """
                + WHY_TWO_QUERIES);
    Extract extract = new Extract(example, "1 day");
    Processor read = extract.readRows(Cell.at(0, 3)).set("SQL select query", extract.selectAll());
    Processor put =
        example
            .step("Replace the rows", PUT_ICEBERG, extract.target, Cell.at(0, 4))
            .set("write-mode", "OVERWRITE")
            .terminate("success");
    example.flow().connect(extract.create, "success", read);
    example.flow().connect(read, "success", put);
    return example.finish(Example.ROWS_WRITTEN);
  }

  static Flow databaseIncrements() {
    Example example =
        new Example(
            "Database increments",
            """
            Every 5 minutes, upserts the rows of a database table whose updated.column has risen. The first run takes all rows.
            Rows that are deleted in the database stay in the target.
            Each row is asked for only once, so never just empty the last two failure queues. Send their FlowFiles back, or clear the state
            of "Find what changed" to read all rows again.
            """
                + WHY_TWO_QUERIES);
    Flow flow = example.flow();
    Extract extract = new Extract(example, "5 min");
    String updated =
        example.parameter(
            "updated.column", null, "A NOT NULL timestamp that every insert and update sets");
    // NiFi asks only for values above the highest that it has seen, so it would miss a row that is
    // committed later with that value or a lower one. Hence it reads only values that have settled.
    String settled =
        example.parameter(
            "settled.before",
            "CURRENT_TIMESTAMP - INTERVAL '5' MINUTE",
            "SQL for a time before the oldest open transaction began; newer rows wait. It must use updated.column's own clock,"
                + " such as (now() AT TIME ZONE 'UTC') - INTERVAL '5' MINUTE for a column without a zone that holds UTC");
    Processor find =
        flow.processor("Find what changed", Kind.GENERATE_TABLE_FETCH, Cell.at(0, 3))
            .set(POOL, extract.pool)
            .set("db-fetch-db-type", databaseType(example))
            .set("Table Name", extract.table)
            .set("Columns to Return", extract.columns)
            .set("Maximum-value Columns", updated)
            .set("db-fetch-where-clause", "%1$s < %2$s OR %1$s IS NULL".formatted(updated, settled))
            // Pages would shift while rows change, so it is one query.
            .set("gen-table-fetch-partition-size", "0");
    Processor read = extract.readRows(Cell.at(0, 4));
    Processor put =
        example
            .step("Upsert the rows", PUT_ICEBERG, extract.target, Cell.at(0, 5))
            .set("write-mode", "UPSERT")
            .set("key-columns", primaryKey(example))
            .set("sequence-column", updated)
            .terminate("success");
    flow.connect(extract.create, "success", find);
    flow.collect(find, "failure", Cell.at(0, 3).beside());
    flow.connect(find, "success", read);
    flow.connect(read, "success", put);
    return example.finish(Example.ROWS_WRITTEN);
  }

  static Flow tableToDatabase() {
    Example example =
        new Example(
            "Table to a database",
            """
            Upserts a table's rows into an existing database table: when started, and then after each copy.interval. A row that is sent
            twice is stored once. Rows that are deleted from the source stay in the database. For PostgreSQL, end database.url with
            ?stringtype=unspecified. The next run sends every row again, so you may empty the failure queue of "Upsert the rows".
            """);
    Flow flow = example.flow();
    Processor scan =
        CopyFlows.readAll(example, "Read the table", SCAN_ICEBERG)
            .set("type-mapping", "TEXT_TIMES")
            .set(
                "columns",
                example.parameter(
                    "source.columns",
                    "*",
                    "Leave out uuid and nested columns; name a struct's field as ship.city. PutDatabaseRecord cuts a time of day to whole seconds, unless its column in the database is text"));
    Processor put =
        flow.processor("Upsert the rows", Kind.PUT_DATABASE_RECORD, Cell.at(0, 1))
            .set("put-db-record-record-reader", flow.service("Avro", Kind.AVRO_READER))
            .set("put-db-record-dcbp-service", pool(example))
            .set("db-type", databaseType(example))
            .set("put-db-record-statement-type", "UPSERT")
            .set(
                "put-db-record-schema-name",
                example.parameter("target.schema", null, "Optional: the schema of target.table"))
            .set(
                "put-db-record-table-name",
                example.parameter("target.table", null, "A table in the database"))
            .set("put-db-record-update-keys", primaryKey(example))
            .set("put-db-record-unmatched-field-behavior", "Fail on Unmatched Fields")
            .set("put-db-record-max-batch-size", "10000")
            .retry("retry", 10)
            .terminate("success");
    flow.connect(scan, "success", put).firstInFirstOut();
    flow.collect(put, "failure", Cell.at(0, 1).beside()).and("retry");
    return example.finish(
        "the rows are in the database, and Counters, in the main menu, has \"Records Read\" for the table.");
  }

  private static Service pool(Example example) {
    return example
        .flow()
        .service("Database", Kind.CONNECTION_POOL)
        .set(
            "Database Connection URL",
            example.parameter("database.url", null, "Such as jdbc:postgresql://host:5432/shop"))
        .set(
            "Database Driver Class Name",
            example.parameter("database.driver", null, "Such as org.postgresql.Driver"))
        .set(
            "database-driver-locations",
            example.parameter(
                "database.driver.jar", null, "The path of the driver's jar on each node"))
        .set("Database User", example.parameter("database.user", null, "The user to connect as"))
        .setSensitive("Password", example.secret("database.password", "That user's password"));
  }

  private static String databaseType(Example example) {
    return example.parameter(
        "database.type",
        "PostgreSQL",
        "A choice of the property Database Type, such as MySQL or Oracle 12+");
  }

  private static String primaryKey(Example example) {
    return example.parameter(
        "key.columns", null, "The database table's primary key, separated by commas");
  }

  /** The start of both flows from a database: a trigger, and a target with the source's columns. */
  private static final class Extract {
    final Example example;
    final Service pool;
    final String table;
    final String columns;
    final Table target;
    final Processor create;

    Extract(Example example, String period) {
      this.example = example;
      pool = pool(example);
      table =
          example.parameter(
              "source.table", null, "A table or view in the database, such as public.orders");
      columns =
          example.parameter(
              "source.columns",
              "*",
              "The list after SELECT. Cast a TIME to text, or ExecuteSQL drops its fraction of a second");
      target = example.table("target", "Created if it is missing");
      Flow flow = example.flow();
      Processor trigger =
          flow.processor("Start a run", Kind.GENERATE_FLOW_FILE, Cell.at(0, 0))
              .every(period)
              .onPrimaryNode();
      Processor describe =
          query("Read the column types", Cell.at(0, 1))
              .set("SQL select query", selectAll() + " WHERE 1 = 0")
              .set("dbf-user-logical-types", "true")
              .set("dbf-default-precision", "38")
              .set(
                  "dbf-default-scale",
                  example.parameter(
                      "decimal.scale",
                      "10",
                      "The decimal places of a new column whose source declares none"));
      create =
          example
              .step("Create the table and columns", PUT_ICEBERG, target, Cell.at(0, 2))
              .set("create-table", "true")
              .set("unmatched-field-behavior", "EVOLVE");
      flow.connect(trigger, "success", describe).backPressureAt(1);
      flow.connect(describe, "success", create);
    }

    String selectAll() {
      return "SELECT %s FROM %s".formatted(columns, table);
    }

    Processor readRows(Cell cell) {
      return query("Read the rows", cell)
          .set("dbf-user-logical-types", "false")
          .set("esql-max-rows", "100000")
          .set("esql-fetch-size", "10000")
          // PostgreSQL's driver otherwise ignores Fetch Size, and holds the whole result in memory.
          .set("esql-auto-commit", "false");
    }

    private Processor query(String name, Cell cell) {
      Processor query = example.flow().processor(name, Kind.EXECUTE_SQL, cell).set(POOL, pool);
      example.flow().collect(query, "failure", cell.beside());
      return query;
    }
  }
}
