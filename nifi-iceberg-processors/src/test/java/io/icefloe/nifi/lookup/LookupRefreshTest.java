package io.icefloe.nifi.lookup;

import static io.icefloe.nifi.processors.testing.ScanTables.ORDERS;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.serialization.record.Record;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a look-up finds while the table changes, or cannot be reached. */
class LookupRefreshTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final Table table = ScanTables.orders(warehouse, "orders", 3);
  private final LookupRig rig = new LookupRig(warehouse, "orders").set("key-columns", "id");

  @AfterEach
  void disable() {
    rig.close();
  }

  @Test
  @Timeout(60)
  void followsCommitsByItselfUntilItIsDisabled() throws InterruptedException {
    rig.set("refresh-interval", "1 sec").enable();
    for (String note : List.of("second", "third")) {
      ScanTables.upsert(table, 1, note);
      while (!note.equals(note(1))) {
        Thread.sleep(20);
      }
    }
    rig.runner.disableControllerService(rig.service);
    while (Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().startsWith("iceberg-lookup"))) {
      Thread.sleep(20);
    }
    assertThat(rig.errors()).isEmpty();
  }

  @Test
  void followsDeletesAndRollbacksAndReadsNoFileOfAnUnchangedTable() {
    long first = table.currentSnapshot().snapshotId();
    rig.enable();
    Writers writers = new Writers(table, FileFormat.PARQUET);
    writers.commit(writers.equality(List.of(row(ORDERS, 1L)), false, "id"));
    rig.service.refresh();
    assertThat(note(1)).isNull();

    table.manageSnapshots().rollbackTo(first).commit();
    rig.service.refresh();
    assertThat(note(1)).isEqualTo("n1");
    assertThat(stepsOfARefresh()).containsExactly("loadTable");
  }

  @Test
  void anotherThreadSeesOnlyTheOldSnapshotUntilTheNewOneIsWhole() {
    rig.enable();
    List<String> before = notes();
    rewriteFirstAndLastRow();
    List<List<String>> seen = new CopyOnWriteArrayList<>();
    rig.catalog.onStep(step -> seen.add(CompletableFuture.supplyAsync(this::notes).join()));
    rig.service.refresh();

    assertThat(seen).hasSizeGreaterThan(5).containsOnly(before);
    assertThat(notes()).startsWith("new").endsWith("new");
  }

  @Test
  void anOutageAtAnyStepKeepsTheLastSnapshot() {
    rig.enable();
    List<String> before = notes();
    rewriteFirstAndLastRow();
    int failures = 0;
    for (AtomicBoolean reached = rig.catalog.crashAt(0);
        ;
        reached = rig.catalog.crashAt(++failures)) {
      rig.service.refresh();
      if (!reached.get()) {
        break;
      }
      assertThat(notes()).isEqualTo(before);
    }
    assertThat(failures).isGreaterThan(5);
    assertThat(rig.warnings()).hasSize(failures).allMatch(w -> w.contains("still use 30 rows"));
    assertThat(notes()).startsWith("new").endsWith("new");
  }

  @Test
  void theWarningBecomesAnErrorAfterFiveMinutesWithoutSuccess() {
    rig.enable().catalog.crashAt(0);
    rig.service.refresh();
    rig.pass(Duration.ofMinutes(4));
    rig.service.refresh();
    assertThat(rig.errors()).isEmpty();
    rig.pass(Duration.ofMinutes(1));
    rig.service.refresh();
    assertThat(rig.errors()).singleElement().asString().contains("failing for 5 minutes");

    rig.catalog.mend();
    rig.service.refresh();
    rig.catalog.crashAt(0);
    rig.service.refresh();
    assertThat(rig.warnings()).hasSize(3);
    assertThat(rig.errors()).hasSize(1);
  }

  @Test
  void aSnapshotWithARepeatedKeyIsReportedEachTimeButReadOnce() {
    rig.enable();
    ScanTables.append(table, 29, 31);
    rig.service.refresh();
    assertThat(stepsOfARefresh()).containsExactly("loadTable");
    assertThat(rig.errors()).hasSize(2).allMatch(error -> error.contains("the key id = 29"));
    assertThat(note(30)).isNull();

    ScanTables.upsert(table, 29, "only");
    rig.service.refresh();
    assertThat(note(29)).isEqualTo("only");
    assertThat(note(30)).isEqualTo("n30");
  }

  @Test
  void aTableThatOutgrowsMaxMemoryKeepsItsLastSnapshot() {
    rig.set("max-memory", "10 KB").enable();
    ScanTables.append(table, 30, 1_000);
    rig.service.refresh();
    assertThat(rig.errors()).singleElement().asString().contains("raise Max Memory", "use 30 rows");
    assertThat(note(29)).isEqualTo("n29");
    assertThat(note(30)).isNull();
  }

  @Test
  void aRecreatedTableTakesOverOnceItIsWrittenTo() {
    rig.enable();
    warehouse.catalog().dropTable(TableIdentifier.of(Warehouse.NAMESPACE, "orders"));
    rig.service.refresh();
    assertThat(rig.errors()).singleElement().asString().contains("does not exist");

    Table second = ScanTables.orders(warehouse, "orders", 0);
    rig.service.refresh();
    assertThat(rig.warnings()).singleElement().asString().contains("created again");
    assertThat(note(1)).isEqualTo("n1");

    ScanTables.append(second, 100, 101);
    rig.service.refresh();
    assertThat(note(1)).isNull();
    assertThat(note(100)).isEqualTo("n100");
  }

  @Test
  void anEmptiedTableMatchesNothing() {
    rig.enable();
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    rig.service.refresh();
    assertThat(notes()).containsOnlyNulls();
  }

  @Test
  void aRenamedColumnKeepsItsNameUntilTheServiceIsEnabledAgain() {
    rig.enable();
    table.updateSchema().renameColumn("note", "remark").commit();
    rig.service.refresh();
    assertThat(note(1)).isEqualTo("n1");
    assertThat(rig.errors()).singleElement().asString().contains("[note]", "[remark]", "enable");

    rig.runner.disableControllerService(rig.service);
    assertThat(rig.enable().find(1).getValue("remark")).isEqualTo("n1");
  }

  @Test
  void aRenameIsRefusedInsideAReturnedColumnButNotInAnother() {
    Types.StructType ship =
        Types.StructType.of(Types.NestedField.optional(9, "city", Types.StringType.get()));
    table.updateSchema().addColumn("ship", ship).commit();
    rig.set("columns", "ship").enable();
    table.updateSchema().renameColumn("note", "remark").commit();
    rig.service.refresh();
    assertThat(rig.errors()).isEmpty();

    table.updateSchema().renameColumn("ship.city", "town").commit();
    rig.service.refresh();
    assertThat(rig.errors()).singleElement().asString().contains("[ship.city]", "[ship.town]");
  }

  @Test
  void addedAndDroppedColumnsAreFollowedButARenamedKeyIsNot() {
    rig.enable();
    table.updateSchema().addColumn("paid", Types.BooleanType.get()).commit();
    rig.service.refresh();
    assertThat(rig.find(1).getValues()).containsExactly(1L, "n1", null);
    table.updateSchema().deleteColumn("note").commit();
    rig.service.refresh();
    assertThat(rig.find(1).getSchema().getFieldNames()).containsExactly("id", "paid");

    table.updateSchema().renameColumn("id", "number").commit();
    rig.service.refresh();
    assertThat(rig.errors()).singleElement().asString().contains("no column \"id\"");
    assertThat(rig.find(1).getValue("id")).isEqualTo(1L);
  }

  @Test
  void disablingEndsARefreshWithoutABulletin() {
    rig.enable();
    rewriteFirstAndLastRow();
    int whole = stepsOfARefresh().size();
    ScanTables.upsert(table, 5, "again");
    List<String> steps = new CopyOnWriteArrayList<>();
    rig.catalog.onStep(
        step -> {
          steps.add(step);
          rig.service.disable();
        });
    rig.service.refresh();
    assertThat(steps).hasSizeLessThan(whole);
    assertThat(rig.warnings()).isEmpty();
    assertThat(rig.errors()).isEmpty();
  }

  private void rewriteFirstAndLastRow() {
    new Writers(table, FileFormat.PARQUET)
        .upsert(List.of(row(ORDERS, 0L, "new"), row(ORDERS, 29L, "new")), "id");
  }

  private List<String> stepsOfARefresh() {
    List<String> steps = new CopyOnWriteArrayList<>();
    rig.catalog.onStep(steps::add);
    rig.service.refresh();
    rig.catalog.mend();
    return steps;
  }

  private List<String> notes() {
    return LongStream.range(0, 30).mapToObj(this::note).toList();
  }

  private String note(long id) {
    Record found = rig.find(id);
    return found == null ? null : found.getAsString("note");
  }
}
