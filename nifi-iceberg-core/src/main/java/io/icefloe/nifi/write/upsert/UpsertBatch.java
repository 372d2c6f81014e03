package io.icefloe.nifi.write.upsert;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles;
import io.icefloe.nifi.write.StoredFiles.Stored;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.PartitionSpec;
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

  private final RowKey key;
  private final UpsertStrategy strategy;
  private final boolean mayWriteNull;
  private final ColumnsAddedSinceStaging addedColumns;
  private final WriteOptions options;
  private final List<Payload> staged;
  private final KeyLayout layout;
  private final SortedChanges changes;
  private @Nullable UpsertPlan plan;
  private @Nullable FileChanges files;

  UpsertBatch(
      Table table,
      RowKey key,
      UpsertStrategy strategy,
      boolean mayWriteNull,
      WriteOptions options,
      List<Payload> staged) {
    super(table);

    this.key = key;
    this.strategy = strategy;
    this.mayWriteNull = mayWriteNull;
    this.addedColumns = new ColumnsAddedSinceStaging(table);
    this.options = options;
    this.staged = staged;
    this.layout = new KeyLayout(table.schema(), key);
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
    if (!mayWriteNull) {
      addedColumns.refuseIfFilled(base);
    }
    UpsertPlan chosen = UpsertPlan.choose(strategy, base, key);
    // A blind write deletes every key without reading the table. An empty table is not written
    // blind: the look-up is free there, and avoids a delete file that deletes nothing.
    boolean blind =
        chosen.strategy() == UpsertStrategy.EQUALITY_DELETES
            && key.sequence() == null
            && !StoredFiles.specsInUse(base).isEmpty();
    StoredFiles stored =
        blind ? StoredFiles.unread() : StoredFiles.plan(base, changes.pruning(), task -> false);
    if (files == null || plan == null || !plan.sameAs(chosen) || !files.holdFor(base, stored)) {
      deleteFiles();
      plan = chosen;
      files = new FileChanges(base, options.withMemory(options.memory() / 2), stored);
      write(base, chosen, blind ? null : PositionDeletes.inOrder(base, stored.files()), files);
    }
    // Commit even if there are no files, so that the batch is recorded. Otherwise a delete that
    // matches no row now could be replayed later, and delete a row that was added since.
    summary.commit(base, files.operation(base));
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
      Table base, UpsertPlan chosen, @Nullable List<Stored> stored, FileChanges into) {
    long memory = options.memory() / 8;
    try (DeleteStrategy deletes = deleteStrategy(base, chosen, stored, memory)) {
      StoredKeys.Outcome outcome =
          new StoredKeys.Outcome() {
            @Override
            public void wins(KeyChange change, boolean isStored, @Nullable Long rowId) {
              Record row = changes.row(change);
              if (isStored) {
                deletes.deleteByKey(row);
              }
              if (!change.delete) {
                into.add(row, rowId);
              }
            }

            @Override
            public void displaces(byte[] address) {
              deletes.deleteByAddress(address);
            }
          };
      if (stored == null) {
        changes.forEachWinner(change -> outcome.wins(change, true, null));
      } else {
        new StoredKeys(base, key, memory).lookUp(changes, stored, outcome);
      }
      deletes.writeTo(into);
    }
    into.finish();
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
