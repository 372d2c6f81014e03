package io.icefloe.nifi.sandbox.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;

import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/**
 * Spark in local mode. Each connection sends one SQL statement, and gets back {@code ok} and the
 * rows as JSON lines, or a stack trace.
 */
public final class SparkMain {
  private static final String HOST = "127.0.0.1";
  private static final Map<String, String> JSON_TO_THE_MICROSECOND =
      Map.of(
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");

  private SparkMain() {}

  /** Takes the port, the metastore's URI and the warehouse. */
  public static void main(String[] args) throws IOException {
    SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.driver.host", HOST)
            .config("spark.driver.bindAddress", HOST)
            .config("spark.ui.enabled", false)
            .config("spark.local.dir", "scratch")
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.sql.session.timeZone", "UTC")
            .config(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .config("spark.sql.defaultCatalog", "iceberg")
            .config("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.iceberg.uri", args[1])
            .config("spark.sql.catalog.iceberg.warehouse", args[2])
            .config("spark.sql.catalog.iceberg.cache-enabled", false)
            .getOrCreate();
    spark.sparkContext().setLogLevel("WARN");
    try (ServerSocket server = new ServerSocket()) {
      server.bind(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])));
      while (true) {
        try (Socket client = server.accept()) {
          answer(spark, client);
        }
      }
    }
  }

  private static void answer(SparkSession spark, Socket client) throws IOException {
    String statement = new String(client.getInputStream().readAllBytes(), UTF_8);
    PrintStream reply = new PrintStream(client.getOutputStream(), true, UTF_8);
    try {
      List<String> rows =
          spark
              .sql(statement)
              .select(to_json(struct("*"), JSON_TO_THE_MICROSECOND))
              .as(Encoders.STRING())
              .collectAsList();
      reply.print("ok\n" + String.join("\n", rows));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      e.printStackTrace(reply);
    }
  }
}
