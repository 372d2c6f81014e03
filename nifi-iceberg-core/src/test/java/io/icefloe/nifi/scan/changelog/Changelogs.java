package io.icefloe.nifi.scan.changelog;

import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.testing.Scans;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/** Whole changelog scans, with every change split small and passed through JSON. */
final class Changelogs {
  private Changelogs() {}

  static List<Record> since(Table table, Long position) {
    return since(table, position, ChangelogReader.withChangeFields(table.schema()), RowFilter.ALL);
  }

  static List<Record> since(Table table, Long position, Schema projection, RowFilter filter) {
    ChangelogPlanner planner = new ChangelogPlanner(table, table.schema(), filter.pruning());
    List<Record> rows = new ArrayList<>();
    int ordinal = 0;
    try (ChangelogReader reader =
        new ChangelogReader(table, table.schema(), projection, filter, 64 << 10)) {
      for (Snapshot commit : SnapshotRange.between(table, position, table.currentSnapshot())) {
        for (ChangelogTask whole : planner.changelog(commit, ordinal++)) {
          for (ChangelogTask change : whole.split(whole.length() / 2 + 1)) {
            rows.addAll(
                Scans.list(
                    reader.read(ChangelogTask.fromJson(Scans.sent(change.toJson()), table))));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
