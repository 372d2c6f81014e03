package io.icefloe.nifi.write;

import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.write.files.DeleteWriter;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;

/**
 * The files that an upsert or overwrite adds and removes. They are worked out from the stored
 * files, so after a conflict with another writer they can be used again only if those are still the
 * same.
 */
public final class FileChanges {
  private final Table table;
  private final StoredFiles basis;
  private final TableWriter rows;
  private final DeleteWriter deletes;
  private final List<DataFile> added = new ArrayList<>();
  private final List<DataFile> removed = new ArrayList<>();
  private final List<DeleteFile> addedDeletes = new ArrayList<>();

  public FileChanges(Table table, WriteOptions options, StoredFiles basis) {
    this.table = table;
    this.basis = basis;
    this.rows = new TableWriter(table, options);
    this.deletes = new DeleteWriter(table, options);
  }

  public boolean holdFor(StoredFiles stored) {
    return basis.sameAs(stored);
  }

  public TableWriter rows() {
    return rows;
  }

  public DeleteWriter deletes() {
    return deletes;
  }

  public void remove(DataFile file) {
    removed.add(file);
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
      RowDelta delta = IcebergLibrary.INSTANCE.newRowDelta(base);
      added.forEach(delta::addRows);
      addedDeletes.forEach(delta::addDeletes);
      return delta;
    }
    AppendFiles append = IcebergLibrary.INSTANCE.newAppend(base);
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
