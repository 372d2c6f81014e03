package io.icefloe.nifi.processors.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.xml.XMLRecordSetWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An Error, or a mistake in our own code, fails its own FlowFile and no other. */
class ScanErrorsTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();

  static Stream<Runnable> faults() {
    return Stream.of(
        () -> {
          throw new NoClassDefFoundError("org/example/Codec");
        },
        () -> {
          throw new StackOverflowError();
        },
        () -> {
          throw new OutOfMemoryError("Java heap space");
        },
        () -> {
          throw new NullPointerException();
        },
        () -> {
          throw new CancellationException();
        });
  }

  @ParameterizedTest
  @MethodSource("faults")
  void whileATableIsLoaded(Runnable fault) {
    ScanTables.orders(warehouse, "orders", 1);
    ScanTables.orders(warehouse, "broken", 1);
    for (Class<? extends Processor> type :
        List.of(ScanIceberg.class, ListIcebergSplits.class, MaintainIceberg.class)) {
      ScanFlow flow = new ScanFlow(type, warehouse).set("table-name", "${table}");
      flow.catalog.onLoad = only("broken", fault);

      flow.send(Map.of("table", "broken")).send(Map.of("table", "orders")).runner.run(2);

      assertOnlyTheBrokenTableFailed(flow);
    }
  }

  @ParameterizedTest
  @MethodSource("faults")
  void inAThreadOfAScan(Runnable fault) {
    ScanTables.orders(warehouse, "orders", 1);
    ScanTables.orders(warehouse, "broken", 1);
    ScanFlow flow = ScanFlow.scan(warehouse).set("table-name", "${table}");
    flow.catalog.onOpen = only("/broken/", fault);

    flow.send(Map.of("table", "broken")).send(Map.of("table", "orders")).runner.run(2);

    assertOnlyTheBrokenTableFailed(flow);
  }

  @ParameterizedTest
  @MethodSource("faults")
  void inAThreadOfACompaction(Runnable fault) {
    ScanTables.orders(warehouse, "orders", 2);
    Table broken = ScanTables.orders(warehouse, "broken", 2);
    ScanFlow flow =
        new ScanFlow(MaintainIceberg.class, warehouse)
            .set("table-name", "${table}")
            .set("min-input-files", 2)
            .set("rewrite-threads", 2);
    flow.catalog.onOpen = only("/broken/", fault);

    flow.send(Map.of("table", "broken")).send(Map.of("table", "orders")).runner.run(2);

    assertOnlyTheBrokenTableFailed(flow);
    broken.refresh();
    assertThat(Warehouse.rows(broken)).hasSize(20);
  }

  @ParameterizedTest
  @MethodSource("faults")
  void whileASplitIsFetched(Runnable fault) {
    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, warehouse);
    for (String table : List.of("broken", "orders")) {
      ScanTables.orders(warehouse, table, 1);
      new ScanFlow(ListIcebergSplits.class, warehouse)
          .set("table-name", table)
          .run()
          .forEach(split -> fetch.runner.enqueue(split.toByteArray(), split.getAttributes()));
    }
    fetch.catalog.onOpen = only("/broken/", fault);

    fetch.runner.run(2);

    assertOnlyTheBrokenTableFailed(fetch);
  }

  private static Consumer<String> only(String broken, Runnable fault) {
    return name -> {
      if (name.contains(broken)) {
        fault.run();
      }
    };
  }

  private static void assertOnlyTheBrokenTableFailed(ScanFlow flow) {
    flow.runner.assertQueueEmpty();
    assertThat(ScanFlow.values(flow.routed("success"), "iceberg.table")).containsExactly("orders");
    assertThat(flow.routed("failure")).hasSize(1);
    String error = flow.routed("failure").get(0).getAttribute("iceberg.error");
    assertThat(error).startsWith("sales.broken: ");
    // NiFi would add the class and message of a Throwable, and of each cause, to the bulletin.
    assertThat(flow.errors()).singleElement().asString().endsWith(error);
    assertThat(flow.runner.getLogger().getErrorMessages().get(0).getArgs())
        .noneMatch(Throwable.class::isInstance);
  }

  @Test
  void recordWriterThatIsSetUpWronglyFailsTheScanAndIsNotRetried(@TempDir Path tables) {
    Warehouse own = new Warehouse(tables);
    ScanTables.orders(own, "orders", 1);

    assertThat(ScanFlow.scan(own).service("record-writer", new XMLRecordSetWriter()).failure())
        .contains("the Record Writer failed", "Record Tag");
  }
}
