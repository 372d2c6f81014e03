package io.icefloe.nifi.processors.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;

/** Runs maintenance at the same time as a write, and checks that no snapshot's rows change. */
public final class BusyMaintenance {
  public static final List<String> OPERATIONS =
      List.of(
          "ROUTINE",
          "ROUTINE",
          "COMPACT",
          "REWRITE_MANIFESTS",
          "EXPIRE_SNAPSHOTS",
          "REMOVE_ORPHANS");

  private final MaintainFlow flow;

  public BusyMaintenance(Warehouse warehouse) {
    flow = new MaintainFlow(warehouse);
    // More snapshots than one step commits, so that the one the write is reading stays.
    flow.set(
        "min-input-files",
        "2",
        "rewrite-threads",
        "2",
        "max-snapshot-age",
        "0 sec",
        "min-snapshots",
        "8");
  }

  /** Returns what the write returns. */
  public String beside(String operation, Supplier<String> write) {
    Map<Long, List<String>> before = flow.rowsBySnapshot();
    flow.age();
    CompletableFuture<?> maintenance = CompletableFuture.runAsync(() -> flow.run(operation));
    String action;
    try {
      action = write.get() + " beside " + operation;
    } finally {
      maintenance.join();
    }

    Map<Long, List<String>> after = flow.rowsBySnapshot();
    Map<Long, List<String>> expected = new HashMap<>(after);
    expected.putAll(before);
    for (Snapshot snapshot : flow.snapshots()) {
      List<String> rows = after.get(snapshot.snapshotId());
      assertThat(rows).as(action).isEqualTo(expected.get(snapshot.snapshotId()));
      if (snapshot.operation().equals("replace") && expected.containsKey(snapshot.parentId())) {
        assertThat(firstColumns(rows))
            .as(action)
            .isEqualTo(firstColumns(expected.get(snapshot.parentId())));
      }
    }
    return action;
  }

  /** The schema may have changed between a snapshot and the next. */
  private static List<List<String>> firstColumns(List<String> rows) {
    return rows.stream().map(row -> List.of(row.split(",")).subList(0, 3)).toList();
  }
}
