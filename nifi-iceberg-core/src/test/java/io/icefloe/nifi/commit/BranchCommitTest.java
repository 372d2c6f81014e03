package io.icefloe.nifi.commit;

import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.table.FrozenTable;
import io.icefloe.nifi.testing.Branches;
import io.icefloe.nifi.testing.MemoryCatalog;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** Commits through a view of a branch, against a catalog that is not ours. */
class BranchCommitTest {
  private static final Schema SCHEMA = new Schema(required(1, "id", Types.LongType.get()));

  private final MemoryCatalog catalog = new MemoryCatalog();
  private final Table table = catalog.create(SCHEMA, PartitionSpec.unpartitioned());

  @Test
  void mainIsTheTableItself() {
    assertThat(Branch.view(table, null)).isSameAs(table);
    assertThat(Branch.view(Branch.view(table, "audit"), " main ")).isSameAs(table);
    assertThat(Branch.nameOf(table)).isEqualTo("main");
  }

  @Test
  void frozenAndPinnedViewsKnowTheirBranch() {
    Table view = Branch.view(table, " audit ");

    assertThat(Branch.nameOf(FrozenTable.latest(view))).isEqualTo("audit");
    assertThat(Branch.nameOf(new Committer(view).dryRun(base -> {}))).isEqualTo("audit");
  }

  @Test
  void missingBranchReadsAsMainAndIsMadeFromIt() {
    append("main", 1);
    Table view = Branch.view(table, "audit");
    assertThat(view.currentSnapshot()).isEqualTo(table.currentSnapshot());
    assertThat(table.refs()).containsOnlyKeys("main");

    append("audit", 2);
    append("main", 3);
    append("audit", 4);

    assertThat(ids("main")).containsExactly(1L, 3L);
    assertThat(ids("audit")).containsExactly(1L, 2L, 4L);
  }

  @Test
  void onlyTheBranchMovesAndItKeepsItsRetention() {
    append("main", 1);
    table
        .manageSnapshots()
        .createBranch("audit", table.currentSnapshot().snapshotId())
        .setMinSnapshotsToKeep("audit", 7)
        .setMaxSnapshotAgeMs("audit", 1000)
        .setMaxRefAgeMs("audit", 2000)
        .setMinSnapshotsToKeep("main", 3)
        .commit();
    SnapshotRef main = table.refs().get("main");
    SnapshotRef audit = table.refs().get("audit");
    List<HistoryEntry> history = table.history();

    long added = append("audit", 2);

    Table after = catalog.table();
    assertThat(after.refs().get("main")).isEqualTo(main);
    assertThat(after.history()).isEqualTo(history);
    assertThat(after.refs().get("audit")).isEqualTo(SnapshotRef.builderFrom(audit, added).build());
  }

  @Test
  void emptyTableStaysWithoutMain() {
    append("audit", 1);
    append("audit", 2);

    assertThat(catalog.table().currentSnapshot()).isNull();
    assertThat(catalog.table().history()).isEmpty();
    assertThat(ids("audit")).containsExactly(1L, 2L);
  }

  @Test
  void schemaAndPropertiesChangeForTheWholeTable() {
    append("audit", 1);

    new Committer(Branch.view(table, "audit"))
        .commit(
            base -> {
              base.updateSchema().addColumn("note", Types.StringType.get()).commit();
              base.updateProperties().set("owner", "sales").commit();
            });

    assertThat(catalog.table().schema().findField("note")).isNotNull();
    assertThat(catalog.table().properties()).containsEntry("owner", "sales");
    assertThat(catalog.table().refs()).containsOnlyKeys("audit");
  }

  @Test
  void namesThatCannotBeMeantAreRefused() {
    long first = append("main", 1);
    table.manageSnapshots().createTag("v1", first).createBranch("audit", first).commit();

    assertThatThrownBy(() -> Branch.view(table, "v1")).hasMessageContaining("v1 is a tag");
    assertThatThrownBy(() -> Branch.view(table, " ")).hasMessageContaining("empty");
    assertThatThrownBy(() -> Branch.view(table, "MAIN")).hasMessageContaining("Write main");
    assertThatThrownBy(() -> Branch.view(table, "Audit")).hasMessageContaining("Write audit");
  }

  @Test
  void tagThatIsMadeDuringTheCommitIsNotMoved() {
    long first = append("main", 1);
    catalog.onNextCommit(
        request -> {
          catalog.table().manageSnapshots().createTag("audit", first).commit();
          request.run();
        });

    assertThatThrownBy(() -> append("audit", 2)).hasMessageContaining("audit is a tag");

    assertThat(catalog.table().snapshots()).hasSize(1);
  }

  @Test
  void commitWhoseReplyIsLostIsRecognised() {
    append("main", 1);
    catalog.onNextCommit(
        request -> {
          request.run();
          throw new IllegalStateException("timed out");
        });

    append("audit", 2);

    assertThat(ids("audit")).containsExactly(1L, 2L);
  }

  @Test
  void commitOfUnknownOutcomeKeepsItsFiles() {
    append("main", 1);
    List<Runnable> delayed = new ArrayList<>();
    catalog.onNextCommit(
        request -> {
          delayed.add(request);
          throw new IllegalStateException("timed out");
        });

    assertThatThrownBy(() -> append("audit", 2)).isInstanceOf(CommitStateUnknownException.class);
    delayed.get(0).run();

    assertThat(ids("audit")).containsExactly(1L, 2L);
    assertThat(ids("main")).containsExactly(1L);
  }

  @Test
  void snapshotsCannotBeExpiredThroughAView() {
    append("audit", 1);
    append("main", 2);
    Table view = Branch.view(table, "audit");

    assertThatThrownBy(() -> view.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit())
        .isInstanceOf(UnsupportedOperationException.class);

    assertThat(ids("main")).containsExactly(2L);
  }

  private long append(String branch, long id) {
    DataFile file = new Writers(table, FileFormat.PARQUET).data(List.of(Warehouse.row(SCHEMA, id)));
    return new Committer(Branch.view(table, branch))
        .commit(base -> base.newAppend().appendFile(file).commit())
        .currentSnapshot()
        .snapshotId();
  }

  private List<Long> ids(String branch) {
    return Branches.rows(catalog.table(), branch).stream()
        .map(row -> (Long) row.get(0))
        .sorted()
        .toList();
  }
}
