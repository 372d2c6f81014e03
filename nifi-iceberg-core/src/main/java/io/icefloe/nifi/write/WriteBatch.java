package io.icefloe.nifi.write;

import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.commit.CommitRequest;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.error.Fault;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Rows on their way into one snapshot. Closing a batch deletes the files that it wrote, unless they
 * may have been committed.
 */
public abstract class WriteBatch implements AutoCloseable {
  protected final Table table;
  private final Committer tableCommitter;
  private final Schema schema;
  protected final int specId;
  private boolean mayBeCommitted;

  protected WriteBatch(Table table) {
    this.table = table;
    this.tableCommitter = new Committer(table);
    this.schema = table.schema();
    this.specId = table.spec().specId();
  }

  /**
   * Returns the sink for the next FlowFile.
   *
   * @param place the FlowFile's place in the batch
   * @param scanPlace the place of the first FlowFile of the same scan, within which changelog
   *     ordinals can be compared
   */
  public abstract ChangeSink sink(int place, int scanPlace);

  /** Returns the new snapshot's id, or null if there was nothing to commit. */
  public final @Nullable Long commit(IdempotentCommitter committer, CommitRequest request) {
    finish();
    mayBeCommitted = true;
    Long snapshotId;
    try {
      snapshotId = committer.commit(tableCommitter, table, request, this::apply);
    } catch (CommitStateUnknownException e) {
      throw Fault.temporary(
          "the catalog did not say whether the commit went through. The next attempt"
              + " checks the table before it writes, so nothing is written twice.",
          e);
    } catch (RuntimeException e) {
      mayBeCommitted = false;
      throw e;
    }
    afterCommit();
    return snapshotId;
  }

  /**
   * After the commit, how many stored rows it deleted by key and did not replace. It is null if
   * that is unknown, or if the batch does not write by key.
   */
  public @Nullable Long deletedRows() {
    return null;
  }

  @Override
  public void close() {
    if (!mayBeCommitted) {
      deleteFiles();
    }
  }

  /**
   * Finishes the work that does not depend on the stored rows. It runs before the table is locked.
   */
  protected abstract void finish();

  /** Commits the batch to {@code base}. Called again, with a newer base, after contention. */
  protected abstract void apply(Table base, BatchSummary summary);

  protected abstract void deleteFiles();

  protected void afterCommit() {}

  /** Replacing rows under an outdated schema would drop the values of a column added since. */
  protected final void requireSameShape(Table base) {
    if (base.schema().schemaId() != schema.schemaId() || base.spec().specId() != specId) {
      throw Fault.temporary(
          "the table's columns or partitioning changed during the write, which will start"
              + " again.");
    }
  }

  /** Rows that were checked under an outdated schema may hold a null that is no longer allowed. */
  protected final void requireNoNewlyRequiredColumn(Table base) {
    for (NestedField now : TypeUtil.indexById(base.schema().asStruct()).values()) {
      NestedField then = schema.findField(now.fieldId());
      if (now.isRequired() && (then == null || then.isOptional())) {
        requireSameShape(base);
      }
    }
  }
}
