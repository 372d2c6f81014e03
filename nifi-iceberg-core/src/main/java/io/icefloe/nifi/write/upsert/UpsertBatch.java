package io.icefloe.nifi.write.upsert;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles;
import io.icefloe.nifi.write.StoredFiles.Stored;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import java.util.Iterator;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/**
 * One batch of an upsert. It writes its data and delete files only at the commit, against the
 * snapshot that the commit builds on.
 *
 * <p>If another writer commits first, the batch is planned again against the new snapshot. The
 * files already written are reused if the stored rows that they depend on are unchanged.
 */
final class UpsertBatch extends WriteBatch {

  private final Upsert upsert;
  private final ColumnsAddedSinceStaging addedColumns;
  private final WriteOptions options;
  private final List<Payload> staged;
  private final KeyLayout layout;
  private final SortedChanges changes;
  private @Nullable UpsertPlan plan;
  private @Nullable FileChanges files;
  private @Nullable String openUpdate;
  private long deletedRows;
  private boolean deletedUnknown;
  private long rowsWithoutSource;

  UpsertBatch(Table table, Upsert upsert, WriteOptions options, List<Payload> staged) {
    super(table);

    this.upsert = upsert;
    this.addedColumns = new ColumnsAddedSinceStaging(table);
    this.options = options;
    this.staged = staged;
    this.layout = new KeyLayout(table.schema(), upsert.key);
    this.changes = new SortedChanges(table.schema(), layout, options.memory() / 4);
  }

  @Override
  public ChangeSink sink(int place, int scanPlace) {
    return changes.sink(place, scanPlace);
  }

  @Override
  protected void finish() {
    for (Payload payload : staged) {
      addedColumns.read(payload, sink(0, 0));
    }
  }

  @Override
  protected void apply(Table base, BatchSummary summary) {
    if (changes.count() == 0) {
      return;
    }
    requireSameShape(base);
    if (!upsert.mayWriteNull) {
      addedColumns.refuseIfFilled(base);
    }
    UpsertPlan chosen = upsert.plan(base);
    // A blind write deletes every key without reading the table. An empty table is not written
    // blind: the look-up is free there, and avoids a delete file that deletes nothing.
    boolean blind =
        chosen.strategy() == UpsertStrategy.EQUALITY_DELETES
            && upsert.key.sequence() == null
            && !changes.needsStoredValues()
            && !StoredFiles.specsInUse(base).isEmpty();
    StoredFiles stored =
        blind ? StoredFiles.unread() : StoredFiles.plan(base, changes.pruning(), task -> false);
    if (files == null || plan == null || !plan.sameAs(chosen) || !files.holdFor(base, stored)) {
      deleteFiles();
      plan = chosen;
      files = new FileChanges(base, options.withMemory(options.memory() / 2), stored);
      write(
          base,
          chosen,
          blind ? null : PositionDeletes.inOrder(base, stored.files()),
          files,
          summary);
    }
    deletedUnknown = blind && changes.hasDeletes();
    SnapshotUpdate<?> update = files.operation(base);
    if (openUpdate != null) {
      update.set(OpenUpdates.PROPERTY, openUpdate);
    }
    // Commit even if there are no files, so that the batch is recorded. Otherwise a delete that
    // matches no row now could be replayed later, and delete a row that was added since.
    summary.commit(base, update);
  }

  @Override
  public @Nullable Long deletedRows() {
    return deletedUnknown ? null : deletedRows;
  }

  @Override
  protected void afterCommit() {
    if (rowsWithoutSource > 0) {
      upsert.warnings.accept(
          String.format(
              "%d of the records had Debezium's placeholder for a key that has no row, so the value that it stands for was not written. Have Debezium take a snapshot of the source table.",
              rowsWithoutSource));
    }
  }

  @Override
  protected void deleteFiles() {
    if (files != null) {
      files.abort();
    }
  }

  @Override
  public void close() {
    super.close();
    changes.close();
  }

  /**
   * Writes the batch's data and delete files. For a blind write {@code stored} is null, and every
   * key is assumed to have a stored row.
   */
  private void write(
      Table base,
      UpsertPlan chosen,
      @Nullable List<Stored> stored,
      FileChanges into,
      BatchSummary summary) {
    long memory = options.memory() / 8;
    List<Stored> lookedUp = stored == null ? ImmutableList.of() : stored;
    RowMerger merger = new RowMerger(base.schema(), layout);
    deletedRows = 0;
    try (DeleteStrategy deletes = deleteStrategy(base, chosen, stored, memory)) {
      try (StoredKeys found = new StoredKeys(base, upsert.key, memory);
          LinkedChanges linked =
              new LinkedChanges(changes, merger, new OpenUpdates(base, layout, summary), memory)) {
        found.lookUp(changes, lookedUp);
        linked.apply(found, lookedUp);
        openUpdate = linked.openUpdate();
        try (StoredKeys.Cursor rows = found.open()) {
          changes.forEachKey(
              (key, own) -> {
                KeyState before = rows.moveTo(key);
                KeyState workedOut = linked.stateOf(key);
                KeyState after = workedOut == null ? merger.applyAll(before, own) : workedOut;
                if (after.changed) {
                  replace(rows, before.hasRow || stored == null, after, deletes, into);
                }
              });
        }
      }
      merger.throwIfRefused();
      rowsWithoutSource = merger.rowsWithoutSource();
      deletes.writeTo(into);
    }
    into.finish();
  }

  /** Appends may have left several rows with one key, and all of them are replaced. */
  private void replace(
      StoredKeys.Cursor rows,
      boolean isStored,
      KeyState state,
      DeleteStrategy deletes,
      FileChanges into) {
    Record row = changes.row(state.row);
    if (isStored) {
      deletes.deleteByKey(row);
    }
    if (state.hasRow) {
      into.add(row, rows.rowId());
    }
    for (Iterator<byte[]> addresses = rows.addresses(); addresses.hasNext(); ) {
      deletes.deleteByAddress(addresses.next());
      deletedRows += state.hasRow ? 0 : 1;
    }
  }

  private DeleteStrategy deleteStrategy(
      Table base, UpsertPlan chosen, @Nullable List<Stored> stored, long memory) {
    PartitionSpec deleteSpec = chosen.deleteSpec();
    if (deleteSpec != null) {
      return new EqualityDeletes(deleteSpec, layout, memory);
    }
    return chosen.strategy() == UpsertStrategy.REWRITE
        ? new CopyOnWrite(base, requireNonNull(stored), memory)
        : new PositionDeletes(base, requireNonNull(stored), memory);
  }
}
