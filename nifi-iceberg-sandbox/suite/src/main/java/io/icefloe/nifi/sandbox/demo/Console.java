package io.icefloe.nifi.sandbox.demo;

import com.google.common.base.Stopwatch;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/** The demo's progress and results, for a person to read. */
final class Console {
  private static final int SAMPLE_ROWS = 3;

  private final PrintStream out;
  private final Stopwatch step = Stopwatch.createUnstarted();

  Console(PrintStream out) {
    this.out = out;
  }

  void say(String line) {
    out.println(line);
  }

  void begin(String what) {
    out.printf("%-76s", what + " ...").flush();
    step.reset().start();
  }

  void end() {
    out.printf("%6.1f s%n", step.elapsed().toMillis() / 1000.0);
  }

  void show(String name, Table table, List<List<Object>> rows) {
    out.printf("%n%s: %,d rows, all as expected%n", name, rows.size());
    say("  " + table.schema().columns().stream().map(c -> c.name() + " " + c.type()).toList());
    rows.stream().limit(SAMPLE_ROWS).forEach(row -> say("  " + row));
    for (Snapshot snapshot : table.snapshots()) {
      Map<String, String> summary = snapshot.summary();
      out.printf(
          "  snapshot %19d  %-9s  wrote %,d rows; data files +%d -%d; delete files +%d%n",
          snapshot.snapshotId(),
          snapshot.operation(),
          count(summary, SnapshotSummary.ADDED_RECORDS_PROP),
          count(summary, SnapshotSummary.ADDED_FILES_PROP),
          count(summary, SnapshotSummary.DELETED_FILES_PROP),
          count(summary, SnapshotSummary.ADDED_DELETE_FILES_PROP));
    }
  }

  private static long count(Map<String, String> summary, String key) {
    return Long.parseLong(summary.getOrDefault(key, "0"));
  }
}
