package io.icefloe.nifi.processors.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.processors.ExecuteIcebergStatement;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.nifi.util.LogMessage;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** An ExecuteIcebergStatement on a warehouse. Rows are spelled "1,eu,a". */
public final class StatementFlow {
  public final Warehouse warehouse;
  public final TestRunner runner = TestRunners.newTestRunner(ExecuteIcebergStatement.class);

  public StatementFlow(Warehouse warehouse) {
    this.warehouse = warehouse;
    Runners.register(runner, warehouse);
  }

  /** Runs a script, which must succeed, and returns the report of its last statement. */
  public JsonNode run(String script, String... attributes) {
    trigger(script, attributes);
    return Iterables.getLast(statements());
  }

  /** Runs a script, which must fail, and returns the code and the message. */
  public String refuse(String script, String... attributes) {
    trigger(script, attributes);
    runner.assertAllFlowFilesTransferred("failure", 1);
    MockFlowFile failed = out("failure");
    return failed.getAttribute("iceberg.error.code") + " " + failed.getAttribute("iceberg.error");
  }

  /** Triggers once with a new FlowFile, whose attributes are given as names and values in turn. */
  public void trigger(String script, String... attributes) {
    Map<String, String> named = new HashMap<>();
    for (int i = 0; i < attributes.length; i += 2) {
      named.put(attributes[i], attributes[i + 1]);
    }
    runner.setProperty("statement", script);
    runner.enqueue("", named);
    retry();
  }

  /** Triggers once with what is queued. */
  public void retry() {
    runner.clearTransferState();
    runner.run();
  }

  /** Sends a FlowFile again, as NiFi does after a crash. */
  public void replay(String relationship) {
    runner.enqueue(out(relationship));
    retry();
  }

  public MockFlowFile out(String relationship) {
    return Iterables.getOnlyElement(runner.getFlowFilesForRelationship(relationship));
  }

  /** The reports of the statements of the last run, which must have succeeded. */
  public JsonNode statements() {
    assertThat(runner.getFlowFilesForRelationship("failure"))
        .extracting(failed -> failed.getAttribute("iceberg.error"))
        .isEmpty();
    assertThat(runner.isQueueEmpty())
        .as(
            () ->
                Lists.transform(runner.getLogger().getWarnMessages(), LogMessage::getMsg)
                    .toString())
        .isTrue();
    try {
      return new ObjectMapper().readTree(out("success").toByteArray()).get("statements");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Table table() {
    return warehouse.load("orders");
  }

  public List<String> rows() {
    return Warehouse.rows(table()).stream().map(OrdersFlow::spell).sorted().toList();
  }

  /** Makes sales.orders, partitioned by region, with properties that are given in SQL. */
  public void createOrders(String... properties) {
    run(
        "CREATE NAMESPACE IF NOT EXISTS sales; CREATE TABLE sales.orders (id BIGINT NOT NULL, region STRING, note STRING) PARTITIONED BY (region)"
            + (properties.length == 0
                ? ""
                : " TBLPROPERTIES (" + String.join(",", properties) + ")"));
  }

  /** Writes one file with Iceberg's own writer. The rows must be of one region. */
  public DataFile append(String... rows) {
    return new Writers(table(), FileFormat.PARQUET).append(Stream.of(rows).map(this::row).toList());
  }

  public Record row(String spelled) {
    String[] values = spelled.split(",", -1);
    return Warehouse.row(table().schema(), Long.valueOf(values[0]), values[1], values[2]);
  }

  /** Every file in the warehouse. */
  public List<Path> files() {
    try (Stream<Path> paths = Files.walk(warehouse.folder())) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
