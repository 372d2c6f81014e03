package io.icefloe.nifi.processors.put.queue;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.OrdersFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which FlowFiles share a batch, and their order after an outage. */
class PutQueueTest {
  @TempDir Path folder;

  /** nifi-mock puts a FlowFile that is rolled back behind all others, as a swapping queue does. */
  @Test
  void batchThatMeetsAnOutageStaysAheadOfALongQueueThroughARestart() {
    PutFlow flow = new PutFlow(folder);
    flow.create(FLAT, 2);
    flow.set("write-mode", "UPSERT", "key-columns", "id", "batch-max-flowfiles", "600");
    flow.set("max-invalid-records", "1");
    for (String note : List.of("old", "newer", "newest")) {
      IntStream.range(0, 600)
          .forEach(id -> flow.runner.enqueue(json(id + ",eu," + note, "bad,eu,x")));
    }
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    faults.before(
        FaultInjectingCatalog.COMMIT,
        () -> {
          throw FaultInjectingCatalog.outage();
        });

    flow.runner.run(1);
    assertThat(flow.rows()).isEmpty();
    flow.runner.run(3);

    flow.runner.assertQueueEmpty();
    flow.runner.assertTransferCount("success", 1800);
    flow.runner.assertTransferCount("invalid", 1800);
    assertThat(flow.rows()).hasSize(600).allMatch(row -> row.endsWith(",newest"));
  }

  @Test
  void tablesWhoseNamesDifferOnlyInWhereTheNamespaceEndsGetTheirOwnRows() {
    PutFlow flow = new PutFlow(folder);
    flow.set("catalog-namespace", "${ns}", "table-name", "${table}", "create-table", "true");
    flow.runner.enqueue(json("1,eu,a"), Map.of("ns", "a.b", "table", "c"));
    flow.runner.enqueue(json("2,us,b"), Map.of("ns", "a", "table", "b.c"));
    flow.run();

    Catalog catalog = flow.warehouse.catalog();
    assertThat(Warehouse.rows(catalog.loadTable(TableIdentifier.of("a", "b", "c"))))
        .map(OrdersFlow::spell)
        .containsExactly("1,eu,a");
    assertThat(Warehouse.rows(catalog.loadTable(TableIdentifier.of("a", "b.c"))))
        .map(OrdersFlow::spell)
        .containsExactly("2,us,b");
  }
}
