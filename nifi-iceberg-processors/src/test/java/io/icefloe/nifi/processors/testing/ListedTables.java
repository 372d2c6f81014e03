package io.icefloe.nifi.processors.testing;

import io.icefloe.nifi.processors.ListIcebergTables;
import java.util.List;
import java.util.function.Consumer;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** ListIcebergTables on any catalog service. */
public final class ListedTables {
  private final TestRunner runner = TestRunners.newTestRunner(ListIcebergTables.class);

  /** {@code enable} adds the service under {@link Runners#SERVICE_ID}. */
  public ListedTables(Consumer<TestRunner> enable) {
    enable.accept(runner);
    runner.setProperty("catalog-service", Runners.SERVICE_ID);
    runner.removeProperty("catalog-namespace");
  }

  /** Each table as "namespace:table", or else the failure's code. */
  public List<String> all() {
    runner.clearTransferState();
    runner.enqueue("");
    runner.run();
    List<String> failed =
        ScanFlow.values(runner.getFlowFilesForRelationship("failure"), "iceberg.error.code");
    return !failed.isEmpty()
        ? failed
        : runner.getFlowFilesForRelationship("success").stream()
            .map(f -> f.getAttribute("iceberg.namespace") + ":" + f.getAttribute("iceberg.table"))
            .toList();
  }

  public List<String> in(String namespace) {
    runner.setProperty("catalog-namespace", namespace);
    return all();
  }
}
