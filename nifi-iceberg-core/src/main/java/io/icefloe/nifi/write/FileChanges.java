package io.icefloe.nifi.write;

import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.write.files.DeleteWriter;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;

/**
 * The files that an upsert or overwrite adds and removes. They are worked out from the stored
 * files, so after a conflict with another writer they can be used again only if those are still the
 * same.
 */
public final class FileChanges {
  private final Table table;
  private final StoredFiles basis;
  private final int formatVersion;
  private final int width;
  private final GenericRecord emptyRow;
  private final TableWriter rows;
  private final DeleteWriter deletes;
  private final List<DataFile> added = new ArrayList<>();
  private final List<DataFile> removed = new ArrayList<>();
  private final List<DeleteFile> addedDeletes = new ArrayList<>();
  private final List<DeleteFile> replacedVectors = new ArrayList<>();

  public FileChanges(Table table, WriteOptions options, StoredFiles basis) {
    this.table = table;
    this.basis = basis;
    this.formatVersion = FormatVersions.of(table);
    this.width = table.schema().columns().size();
    Schema stored = RowLineage.schema(table);
    this.emptyRow = GenericRecord.create(stored);
    this.rows = new TableWriter(table, stored, options, null);
    this.deletes = new DeleteWriter(table, options);
  }

  /**
   * Whether these files are still right for a newer version of the table, which has these stored
   * files.
   */
  public boolean holdFor(Table base, StoredFiles stored) {
    return formatVersion == FormatVersions.of(base) && basis.sameAs(stored);
  }

  /** Copies a row that does not change. It starts with the columns of {@link RowLineage#schema}. */
  public void keep(Record row) {
    rows.write(row);
  }

  /**
   * Adds a row in the table's schema. {@code rowId} is that of the row which it updates, if that
   * has one.
   */
  public void add(Record row, @Nullable Long rowId) {
    if (emptyRow.size() == width) {
      rows.write(row);
      return;
    }
    // The sequence number stays null, so that the row inherits that of this commit.
    Record stored = emptyRow.copy();
    for (int i = 0; i < width; i++) {
      stored.set(i, row.get(i));
    }
    stored.set(width, rowId);
    rows.write(stored);
  }

  public DeleteWriter deletes() {
    return deletes;
  }

  public void remove(DataFile file) {
    removed.add(file);
  }

  /** Removes a deletion vector, whose positions the caller has put into a new one. */
  public void replace(DeleteFile vector) {
    replacedVectors.add(vector);
  }

  public void finish() {
    added.addAll(rows.finish());
    addedDeletes.addAll(deletes.finish());
    if (!removed.isEmpty()) {
      RowReader.requireReadable(table, added);
    }
  }

  public void abort() {
    rows.abort();
    deletes.abort();
  }

  /**
   * The simplest Iceberg operation that makes these changes. An append is preferred, because
   * incremental readers accept only appends.
   */
  public SnapshotUpdate<?> operation(Table base) {
    if (!removed.isEmpty()) {
      return overwrite(base);
    }
    if (!addedDeletes.isEmpty()) {
      RowDelta delta = BinaryPartitions.mergingWhereSafe(base, Table::newRowDelta);
      if (base.currentSnapshot() != null) {
        // The base is pinned, so nothing can conflict. Without this, Iceberg would take an earlier
        // deletion vector for a conflict.
        delta.validateFromSnapshot(base.currentSnapshot().snapshotId());
      }
      added.forEach(delta::addRows);
      addedDeletes.forEach(delta::addDeletes);
      replacedVectors.forEach(
          vector -> IcebergLibrary.INSTANCE.format3().removeVector(delta, vector));
      return delta;
    }
    AppendFiles append = BinaryPartitions.mergingWhereSafe(base, Table::newAppend);
    added.forEach(append::appendFile);
    return append;
  }

  public OverwriteFiles overwrite(Table base) {
    OverwriteFiles overwrite = base.newOverwrite();
    added.forEach(overwrite::addFile);
    removed.forEach(overwrite::deleteFile);
    if (!removed.isEmpty()) {
      // The base is pinned, so nothing can conflict. Validation is asked for only because it makes
      // a missing file an error.
      overwrite.validateFromSnapshot(base.currentSnapshot().snapshotId());
      overwrite.validateNoConflictingDeletes();
    }
    return overwrite;
  }
}
