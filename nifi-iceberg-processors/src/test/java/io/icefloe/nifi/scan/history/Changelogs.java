package io.icefloe.nifi.scan.history;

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
    return since(table, position, ChangeReader.withChangeFields(table.schema()), RowFilter.ALL);
  }

  static List<Record> since(Table table, Long position, Schema projection, RowFilter filter) {
    ChangePlanner planner = new ChangePlanner(table, table.schema(), filter.pruning());
    List<Record> rows = new ArrayList<>();
    int ordinal = 0;
    try (ChangeReader reader =
        new ChangeReader(table, table.schema(), projection, filter, 64 << 10)) {
      for (Snapshot commit : Commits.between(table, position, table.currentSnapshot())) {
        for (Change whole : planner.changelog(commit, ordinal++)) {
          for (Change change : whole.split(whole.length() / 2 + 1)) {
            rows.addAll(
                Scans.list(reader.read(Change.fromJson(Scans.sent(change.toJson()), table))));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
