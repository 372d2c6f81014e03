package io.icefloe.nifi.write.files;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.convert.RowKey;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;

/**
 * Rejects a row that the table's file format cannot store, while the row can still be reported as
 * one bad record of its FlowFile. An upsert writes its files only at the commit, where the same row
 * would fail the whole batch.
 */
public final class StorableRows implements ChangeSink {
  private final ChangeSink sink;
  private final Consumer<Record> rowCheck;
  private final Consumer<Record> keyCheck;

  private StorableRows(ChangeSink sink, Consumer<Record> rowCheck, Consumer<Record> keyCheck) {
    this.sink = sink;
    this.rowCheck = rowCheck;
    this.keyCheck = keyCheck;
  }

  /**
   * Wraps the sink in the checks that this table needs, if any.
   *
   * @param deleteKey the key that may be written to equality delete files, or null if none is
   */
  public static ChangeSink guard(
      ChangeSink sink, Table table, WriteOptions options, @Nullable RowKey deleteKey) {
    if (!OrcTimestamps.occurIn(table.schema())) {
      return sink;
    }
    boolean orcRows = FileSettings.forData(table.properties(), options).format() == FileFormat.ORC;
    Consumer<Record> rowCheck = orcRows ? OrcTimestamps::check : row -> {};
    if (deleteKey != null
        && FileSettings.forDeletes(table.properties(), options).format() == FileFormat.ORC) {
      Schema keySchema = new Schema(deleteKey.columns());
      return new StorableRows(sink, rowCheck, row -> checkKey(keySchema, row));
    }
    return orcRows ? new StorableRows(sink, rowCheck, row -> {}) : sink;
  }

  @Override
  public void put(Record row, @Nullable Long ordinal) {
    rowCheck.accept(row);
    keyCheck.accept(row);
    sink.put(row, ordinal);
  }

  @Override
  public void delete(Record key, @Nullable Long ordinal) {
    keyCheck.accept(key);
    sink.delete(key, ordinal);
  }

  @Override
  public void move(Record oldKey, Record row, @Nullable Long ordinal) {
    keyCheck.accept(oldKey);
    rowCheck.accept(row);
    keyCheck.accept(row);
    sink.move(oldKey, row, ordinal);
  }

  @Override
  public void merge(List<PartialChange> changes) {
    for (PartialChange change : changes) {
      keyCheck.accept(change.row());
      if (!change.isDelete()) {
        rowCheck.accept(change.row());
      }
    }
    sink.merge(changes);
  }

  private static void checkKey(Schema keySchema, Record row) {
    Record key = GenericRecord.create(keySchema);
    keySchema.columns().forEach(column -> key.setField(column.name(), row.getField(column.name())));
    OrcTimestamps.check(key);
  }
}
