package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.StagedChanges;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The columns that a table has gained since an upsert's rows were staged. Those rows would put null
 * in them, and so erase the values that another writer has stored in the meantime.
 */
final class ColumnsAddedSinceStaging {
  private final Table table;
  private final Set<Integer> ids = new TreeSet<>();

  ColumnsAddedSinceStaging(Table table) {
    this.table = table;
  }

  /** Passes a staged fragment's changes to the sink, and notes the columns that its rows lack. */
  void read(Payload payload, ChangeSink sink) {
    boolean[] hasRows = {false};
    Schema staged =
        StagedChanges.read(
            table,
            payload,
            new ChangeSink() {
              @Override
              public void put(Record row, @Nullable Long ordinal) {
                hasRows[0] = true;
                sink.put(row, ordinal);
              }

              @Override
              public void delete(Record key, @Nullable Long ordinal) {
                sink.delete(key, ordinal);
              }

              /**
               * A partial row erases nothing, since the added columns are not among those present.
               */
              @Override
              public void merge(List<PartialChange> changes) {
                sink.merge(changes);
              }
            });
    if (hasRows[0]) {
      TypeUtil.indexById(table.schema().asStruct()).keySet().stream()
          .filter(id -> staged.findField(id) == null)
          .forEach(ids::add);
    }
  }

  /**
   * Throws if one of the added columns may hold values, which is the case once a snapshot has been
   * committed with that column in its schema.
   */
  void refuseIfFilled(Table base) {
    Snapshot current = base.currentSnapshot();
    if (current == null) {
      return;
    }
    Schema written = SnapshotUtil.schemaFor(base, current.snapshotId());
    for (int id : ids) {
      if (written.findField(id) != null) {
        throw Fault.permanent(
            ErrorCode.TABLE_CHANGED,
            String.format(
                "the column %s was added, and the table written to, after part of this group was staged. The group was not committed, because it would erase that column's values. Run the source again with the column, or set Unmatched Column Behavior to Write null and send this FlowFile again.",
                written.findColumnName(id)));
      }
    }
  }
}
