package io.icefloe.nifi.scan.changelog;

import static io.icefloe.nifi.scan.changelog.RandomHistory.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Judges the changelog of random histories by what Iceberg's own reader finds in each snapshot. */
class ChangelogReplayTest {
  @TempDir Path folder;

  @Test
  void replayingTheChangelogGivesEachSnapshot() {
    replay(1, 24);
  }

  @Test
  @Tag("full")
  void replayingTheChangelogGivesEachSnapshotOfManyHistories() {
    LongStream.range(2, 12).forEach(seed -> replay(seed, 30));
  }

  private void replay(long seed, int commits) {
    Table table =
        new Warehouse(folder).create("t" + seed, SCHEMA, PartitionSpec.unpartitioned(), Scans.V2);
    table.updateProperties().set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "3").commit();
    RandomHistory history = new RandomHistory(table, seed);
    IntStream.range(0, commits).forEach(i -> history.commit());
    RowFilter filter = Scans.filter("id > 8 AND value < 3", SCHEMA);
    Replica whole = new Replica(table, RowFilter.ALL);
    Replica filtered = new Replica(table, filter);

    for (Snapshot snapshot : SnapshotRange.between(table, null, table.currentSnapshot())) {
      List<Record> rows =
          Scans.list(IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).build());
      String where = "seed " + seed + ", commit " + snapshot.sequenceNumber();
      whole.replayAndCompare(snapshot, rows, where);
      filtered.replayAndCompare(
          snapshot, rows.stream().filter(filter.over(SCHEMA)).toList(), where);
      assertThat(byId(Scans.rows(table, snapshot, SCHEMA, SCHEMA, RowFilter.ALL)))
          .as(where)
          .isEqualTo(byId(rows));
    }
    assertThat(whole.changes).anyMatch(change -> change.getField("_change_type").equals("DELETE"));
  }

  private static Map<Object, Object> byId(List<Record> rows) {
    Map<Object, Object> byId = new TreeMap<>();
    rows.forEach(row -> byId.put(row.get(0), row.get(1)));
    assertThat(byId).as("one row per id").hasSameSizeAs(rows);
    return byId;
  }

  /** An upsert target, which also insists that each delete and insert is exact. */
  private static final class Replica {
    private final List<Record> changes;
    private final Map<Object, Object> rows = new TreeMap<>();
    private int ordinal;

    Replica(Table table, RowFilter filter) {
      changes = Changelogs.since(table, null, ChangelogReader.withChangeFields(SCHEMA), filter);
    }

    void replayAndCompare(Snapshot snapshot, List<Record> expected, String where) {
      for (Record change : next(snapshot, "DELETE")) {
        assertThat(rows).as(where).containsEntry(change.get(0), change.get(1));
        rows.remove(change.get(0));
      }
      for (Record change : next(snapshot, "INSERT")) {
        assertThat(rows).as(where).doesNotContainKey(change.get(0));
        rows.put(change.get(0), change.get(1));
      }
      ordinal++;
      assertThat(rows).as(where).isEqualTo(byId(expected));
    }

    private List<Record> next(Snapshot snapshot, String type) {
      return changes.stream()
          .filter(change -> change.getField("_change_ordinal").equals(ordinal))
          .filter(change -> change.getField("_commit_snapshot_id").equals(snapshot.snapshotId()))
          .filter(change -> change.getField("_change_type").equals(type))
          .toList();
    }
  }
}
