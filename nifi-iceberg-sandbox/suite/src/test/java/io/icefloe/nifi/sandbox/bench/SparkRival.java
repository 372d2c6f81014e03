package io.icefloe.nifi.sandbox.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.spark.Spark;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;

/** Spark in local mode on one thread, over the benchmark's tables. It starts at first use. */
final class SparkRival implements AutoCloseable {
  private final Warehouse warehouse;
  private @Nullable Metastore metastore;
  private @Nullable Spark spark;

  SparkRival(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** Decodes every value, and writes nothing. */
  Race.Job read(Table table) {
    Spark engine = engine();
    String counts =
        table.schema().columns().stream()
            .map(column -> "count(" + column.name() + ")")
            .collect(Collectors.joining(", "));
    return () -> {
      String row = engine.sql("SELECT count(*) AS n, %s FROM %s", counts, name(table)).get(0);
      return () -> new Digest(new ObjectMapper().readTree(row).get("n").asLong(), null);
    };
  }

  Runnable copy(Table from, Table to) {
    Spark engine = engine();
    return () -> engine.sql("INSERT INTO %s SELECT * FROM %s", name(to), name(from));
  }

  Runnable merge(Table changes, Table into, String key) {
    Spark engine = engine();
    return () ->
        engine.sql(
            "MERGE INTO %s t USING %s s ON t.%3$s = s.%3$s WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
            name(into), name(changes), key);
  }

  Runnable compact(Table table) {
    Spark engine = engine();
    return () -> engine.sql("CALL bench.system.rewrite_data_files('%s')", name(table));
  }

  /** Loads what {@link Duck#export} wrote. */
  Runnable load(Path file, Format format, Table to) {
    Spark engine = engine();
    String columns =
        to.schema().columns().stream()
            .map(c -> c.name() + " " + c.type().toString().replace("timestamptz", "timestamp"))
            .collect(Collectors.joining(", "));
    engine.sql(
        "CREATE OR REPLACE TEMPORARY VIEW input (%s) USING %s"
            + " OPTIONS (path '%s', header 'true', nullValue 'NULL', timeZone 'UTC')",
        columns, format, file);
    return () -> engine.sql("INSERT INTO %s SELECT * FROM input", name(to));
  }

  private Spark engine() {
    if (spark == null) {
      metastore = new Metastore(Scratch.folder("metastore")).start();
      spark = new Spark(Scratch.folder("spark"), metastore);
      spark.sql("SET spark.sql.catalog.bench = org.apache.iceberg.spark.SparkCatalog");
      spark.sql("SET spark.sql.catalog.bench.type = hadoop");
      spark.sql("SET spark.sql.catalog.bench.warehouse = %s", warehouse.folder());
      spark.sql("SET `spark.sql.iceberg.aggregate-push-down.enabled` = false");
    }
    return spark;
  }

  private static String name(Table table) {
    return "bench." + Warehouse.NAMESPACE + "." + Tables.name(table);
  }

  @Override
  public void close() {
    if (spark != null) {
      spark.close();
      spark = null;
    }
    if (metastore != null) {
      metastore.close();
    }
  }
}
