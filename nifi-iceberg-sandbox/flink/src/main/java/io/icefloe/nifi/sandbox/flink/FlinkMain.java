package io.icefloe.nifi.sandbox.flink;

import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Flink in one JVM. Each row of a query is printed after the word {@code row}. */
public final class FlinkMain {
  private FlinkMain() {}

  /** Takes SQL statements, and runs each to its end. */
  public static void main(String[] statements) throws ExecutionException, InterruptedException {
    Configuration settings = new Configuration();
    for (String server : List.of("jobmanager", "taskmanager")) {
      settings.setString(server + ".bind-host", "127.0.0.1");
    }
    for (String address :
        List.of(
            "rest.bind-address", "rest.address", "taskmanager.host", "jobmanager.rpc.address")) {
      settings.setString(address, "127.0.0.1");
    }
    settings.setString("parallelism.default", "1");
    settings.setString("table.exec.iceberg.infer-source-parallelism", "false");
    TableEnvironment flink = TableEnvironment.create(settings);
    for (String statement : statements) {
      TableResult result = flink.executeSql(statement);
      if (statement.startsWith("SELECT")) {
        result.collect().forEachRemaining(row -> System.out.println("row " + row.getField(0)));
      } else {
        result.await();
      }
    }
    System.exit(0);
  }
}
