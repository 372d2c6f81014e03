package io.icefloe.nifi.scan.changelog;

import static io.icefloe.nifi.testing.Scans.list;
import static io.icefloe.nifi.testing.Scans.text;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangesTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "name", Types.StringType.get()));
  private static final Schema CHANGES = ChangelogReader.withChangeFields(SCHEMA);
  private static final Record A1 = row(SCHEMA, 1L, "a");
  private static final Record A2 = row(SCHEMA, 2L, "a");
  private static final Record A3 = row(SCHEMA, 3L, "a");
  private static final Record B2 = row(SCHEMA, 2L, "b");

  @TempDir Path folder;
  private Table table;
  private Writers writers;
  private DataFile first;
  private long start;

  @BeforeEach
  void createTable() {
    table = new Warehouse(folder).create("t", SCHEMA, PartitionSpec.unpartitioned(), Scans.V2);
    writers = new Writers(table, FileFormat.AVRO);
    first = writers.append(List.of(A1, A2, A3));
    start = head();
  }

  private long head() {
    return table.currentSnapshot().snapshotId();
  }

  private List<String> changes() {
    Schema projection =
        TypeUtil.selectNot(CHANGES, Set.of(MetadataColumns.COMMIT_SNAPSHOT_ID.fieldId()));
    return text(Changelogs.since(table, start, projection, RowFilter.ALL));
  }

  private ChangelogPlanner planner() {
    return new ChangelogPlanner(table, SCHEMA, Expressions.alwaysTrue());
  }

  @Test
  void anUpsertIsADeleteOfTheOldRowAndThenAnInsert() {
    writers.upsert(List.of(B2, row(SCHEMA, 9L, "new")), "id");

    assertThat(Changelogs.since(table, start))
        .containsExactly(
            row(CHANGES, 2L, "a", "DELETE", 0, head()),
            row(CHANGES, 2L, "b", "INSERT", 0, head()),
            row(CHANGES, 9L, "new", "INSERT", 0, head()));
  }

  @Test
  void aRowIsReportedDeletedOnlyOnce() {
    writers.commit(
        writers.positions(Map.of(first, List.of(0L))), writers.equality(List.of(A1), false, "id"));
    writers.commit(writers.equality(List.of(A1, A2), false, "id"));
    writers.commit(writers.positions(Map.of(first, List.of(0L, 1L))));
    table.newDelete().deleteFile(first).commit();

    assertThat(changes()).containsExactly("1,a,DELETE,0", "2,a,DELETE,1", "3,a,DELETE,3");
  }

  @Test
  void rowsCarriedOverByARewriteCancelOutCopyForCopy() {
    DataFile twins = writers.append(List.of(A1, A1, A3));
    start = head();
    DataFile rewritten = writers.data(List.of(A3, A3, A3, B2, A1));
    table.newOverwrite().deleteFile(first).deleteFile(twins).addFile(rewritten).commit();

    assertThat(changes())
        .containsExactlyInAnyOrder(
            "1,a,DELETE,0", "1,a,DELETE,0", "2,a,DELETE,0", "2,b,INSERT,0", "3,a,INSERT,0");
  }

  @Test
  void aRewriteLargerThanTheSortMemoryStillCancelsOut() {
    List<Record> rows =
        new ArrayList<>(LongStream.range(10, 20_000).mapToObj(i -> row(SCHEMA, i, "x")).toList());
    DataFile big = writers.append(rows);
    start = head();
    rows.set(5, row(SCHEMA, 15L, "y"));
    Collections.shuffle(rows, new Random(1));
    table.newOverwrite().deleteFile(big).addFile(writers.data(rows)).commit();

    assertThat(changes()).containsExactly("15,x,DELETE,0", "15,y,INSERT,0");
  }

  @Test
  void aRowThatLeavesTheFilterIsDeletedAndFieldsComeInTheOrderAskedFor() {
    writers.upsert(List.of(B2), "id");
    Schema projection = new Schema(MetadataColumns.CHANGE_TYPE, SCHEMA.findField("id"));

    assertThat(text(Changelogs.since(table, start, projection, Scans.filter("name = 'a'", SCHEMA))))
        .containsExactly("DELETE,2");
  }

  @Test
  void compactionsArePassedOver() {
    table
        .newRewrite()
        .rewriteFiles(Set.of(first), Set.of(writers.data(List.of(A1, A2, A3))))
        .commit();

    assertThat(changes()).isEmpty();
    assertThat(planner().changesRows(table.currentSnapshot())).isFalse();
    assertThat(list(planner().appended(table.currentSnapshot()))).isEmpty();
  }

  @Test
  void aCommitWithNoOperationThatDropsADeleteFileBringsItsRowsBack() throws IOException {
    DeleteFile deletes = writers.positions(Map.of(first, List.of(1L)));
    writers.commit(deletes);
    table.newRewrite().rewriteFiles(Set.of(), Set.of(deletes), Set.of(), Set.of()).commit();
    Path metadata = Path.of(table.location(), "metadata");
    Files.writeString(
        metadata.resolve("v5.metadata.json"),
        Files.readString(metadata.resolve("v4.metadata.json"))
            .replaceAll("\"operation\" ?: ?\"replace\",", ""));
    table.refresh();

    if (StockIceberg.IS_1_1) {
      assertThat(table.currentSnapshot().operation()).isNull();
    }
    assertThat(changes()).containsExactly("2,a,DELETE,0", "2,a,INSERT,1");
  }

  @Test
  void anOverwriteThatOnlyAddsRowsCountsAsAnAppend() throws IOException {
    DataFile file = writers.data(List.of(row(SCHEMA, 7L, "x"), row(SCHEMA, 7L, "y")));
    table
        .newRowDelta()
        .addRows(file)
        .addDeletes(writers.positions(Map.of(file, List.of(0L))))
        .commit();

    assertThat(list(table.newIncrementalAppendScan().fromSnapshotExclusive(start).planFiles()))
        .as("Iceberg's plan")
        .isEmpty();
    assertThat(planner().changesRows(table.currentSnapshot())).isFalse();
    PlannedFile task = Iterables.getOnlyElement(list(planner().appended(table.currentSnapshot())));
    try (RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL)) {
      assertThat(text(list(reader.read(DataFileTask.of(task))))).containsExactly("7,y");
    }
  }

  @Test
  void keysPositionsAndRemovedFilesAllChangeRows() {
    writers.commit(writers.positions(Map.of(first, List.of(0L))));
    writers.upsert(List.of(B2), "id");
    table.newDelete().deleteFile(first).commit();

    assertThat(SnapshotRange.between(table, start, table.currentSnapshot()))
        .hasSize(3)
        .allMatch(planner()::changesRows);
    assertThat(ChangelogPlanner.rowsChanged(table.currentSnapshot()))
        .hasMessageContainingAll("snapshot " + head(), "Changelog", "Skip");
  }

  @Test
  void anAppendThatMergesManifestsGivesOnlyItsOwnFiles() {
    table.updateProperties().set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "1").commit();
    writers.append(List.of(B2));

    assertThat(table.currentSnapshot().dataManifests(table.io())).hasSize(1);
    assertThat(changes()).containsExactly("2,b,INSERT,0");
  }

  @Test
  void anExpiredPositionIsFineIfOnlyAppendsFollowItAndNoneHasExpired() {
    writers.append(List.of(B2));
    table.expireSnapshots().expireSnapshotId(start).commit();

    assertThat(changes()).containsExactly("2,b,INSERT,0");
  }

  @Test
  void anExpiredPositionBeforeADeleteIsAFault() {
    table.newDelete().deleteFile(first).commit();
    table.expireSnapshots().expireSnapshotId(start).commit();

    assertFault(this::changes, "has expired");
    assertThat(planner().changesRows(table.currentSnapshot())).isTrue();
  }

  @Test
  void expiredCommitsAfterThePositionAreAFaultEvenIfThePositionRemains() {
    writers.append(List.of(B2));
    long lost = head();
    writers.append(List.of(B2));
    table.expireSnapshots().expireSnapshotId(lost).cleanExpiredFiles(false).commit();
    assertFault(this::changes, "has expired");

    table.expireSnapshots().expireSnapshotId(start).cleanExpiredFiles(false).commit();
    assertFault(this::changes, "has expired");
    assertFault(() -> Changelogs.since(table, null), "have expired");
  }

  @Test
  void aRollbackPastThePositionIsAFault() {
    long before = start;
    writers.append(List.of(B2));
    start = head();
    table.manageSnapshots().rollbackTo(before).commit();
    assertFault(this::changes, "rolled back");

    writers.append(List.of(A3));
    assertFault(this::changes, "rolled back");
    start = before;
    assertThat(changes()).containsExactly("3,a,INSERT,0");
  }

  @Test
  void aRecreatedTableIsAFault() {
    String uuid = SnapshotRange.uuid(table);
    SnapshotRange.requireSameTable(table, uuid);
    Warehouse warehouse = new Warehouse(folder);
    warehouse.catalog().dropTable(TableIdentifier.of(Warehouse.NAMESPACE, "t"));
    table = warehouse.create("t", SCHEMA, PartitionSpec.unpartitioned(), Map.of());

    assertFault(() -> SnapshotRange.requireSameTable(table, uuid), "created again");
    assertFault(this::changes, "replaced");
  }

  @Test
  void aColumnNamedLikeAChangeFieldIsRefused() {
    table.updateSchema().addColumn("_change_type", Types.StringType.get()).commit();

    assertThatThrownBy(() -> ChangelogReader.withChangeFields(table.schema()))
        .isInstanceOf(Fault.class)
        .hasMessageContainingAll("_change_type", "Rename");
  }

  @Test
  void readsAChangeFromItsStoredForm() throws IOException {
    DeleteFile keys = writers.equality(List.of(A3), false, "id");
    String json =
        """
        {"ordinal":4,"snapshot":77,"inserted":[],
         "deleted":[{"path":"%s","format":"AVRO","size":%d,"records":3,"sequence":1,
                     "start":0,"length":%2$d,"spec":0,"partition":[],"deletes":[]}],
         "onlyHitBy":[{"path":"%s","format":"AVRO","size":%d,"records":1,"keys":[1]}]}"""
            .formatted(first.path(), first.fileSizeInBytes(), keys.path(), keys.fileSizeInBytes());

    try (ChangelogReader reader = new ChangelogReader(table, SCHEMA, CHANGES, RowFilter.ALL)) {
      assertThat(
              text(
                  list(
                      reader.read(
                          ChangelogTask.fromJson(new ObjectMapper().readTree(json), table)))))
          .containsExactly("3,a,DELETE,4,77");
    }
  }

  private static void assertFault(Runnable action, String cause) {
    assertThatThrownBy(action::run)
        .isInstanceOfSatisfying(Fault.class, fault -> assertThat(fault.isTemporary()).isFalse())
        .hasMessageContainingAll(cause, "clear the processor's state");
  }
}
