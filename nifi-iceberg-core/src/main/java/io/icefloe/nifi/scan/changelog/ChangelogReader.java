package io.icefloe.nifi.scan.changelog;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Concatenation;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import java.io.Closeable;
import java.util.List;
import org.apache.iceberg.ChangelogOperation;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;

/** Reads {@link ChangelogTask}s as rows. Use one for a whole scan, from any number of threads. */
public final class ChangelogReader implements Closeable {
  private static final long SORT_MEMORY = 16L << 20;
  private static final List<NestedField> FIELDS =
      ImmutableList.of(
          MetadataColumns.CHANGE_TYPE,
          MetadataColumns.CHANGE_ORDINAL,
          MetadataColumns.COMMIT_SNAPSHOT_ID);

  private final Schema projection;
  private final Schema stored;
  private final RowReader rows;
  private final long sortMemory;

  /**
   * The filter is bound to {@code schema}. The projection holds any fields of {@link
   * #withChangeFields}, in any order.
   */
  public ChangelogReader(Table table, Schema schema, Schema projection, RowFilter filter) {
    this(table, schema, projection, filter, SORT_MEMORY);
  }

  ChangelogReader(
      Table table, Schema schema, Schema projection, RowFilter filter, long sortMemory) {
    this.projection = projection;
    this.stored =
        new Schema(projection.columns().stream().filter(c -> fieldIndex(c) < 0).collect(toList()));
    this.rows = new RowReader(table, schema, stored, filter);
    this.sortMemory = sortMemory;
  }

  /** Returns {@code schema} followed by the change's type, ordinal and snapshot id. */
  public static Schema withChangeFields(Schema schema) {
    for (NestedField field : FIELDS) {
      if (schema.asStruct().field(field.name()) != null) {
        throw Fault.permanent(
            ErrorCode.UNSUPPORTED,
            "the table has a column "
                + field.name()
                + ", which is also a field of the changelog. Rename the column, or set Scan Mode"
                + " to Incremental.");
      }
    }
    return new Schema(ImmutableList.copyOf(Iterables.concat(schema.columns(), FIELDS)));
  }

  /** The rows of a change, deletes first. */
  public CloseableIterable<Record> read(ChangelogTask change) {
    CloseableIterable<Record> deleted = read(change, change.deleted());
    CloseableIterable<Record> inserted = read(change, change.inserted());
    if (!change.isRewrite()) {
      return change.inserted().isEmpty()
          ? label(deleted, change, ChangelogOperation.DELETE)
          : label(inserted, change, ChangelogOperation.INSERT);
    }
    NetChanges net = new NetChanges(stored, deleted, inserted, sortMemory);
    return CloseableIterable.combine(
        Iterables.concat(
            label(net.deleted(), change, ChangelogOperation.DELETE),
            label(net.inserted(), change, ChangelogOperation.INSERT)),
        net);
  }

  private CloseableIterable<Record> read(ChangelogTask change, List<DataFileTask> files) {
    List<DeleteFile> hitBy = change.onlyHitBy();
    return Concatenation.of(
        files, file -> hitBy.isEmpty() ? rows.read(file) : rows.readDeletedBy(file, hitBy));
  }

  private CloseableIterable<Record> label(
      CloseableIterable<Record> changed, ChangelogTask change, ChangelogOperation type) {
    Object[] values = {type.name(), change.ordinal(), change.snapshotId()};
    GenericRecord template = GenericRecord.create(projection);
    int[] targets = new int[stored.columns().size()];
    int next = 0;
    for (int i = 0; i < template.size(); i++) {
      int field = fieldIndex(projection.columns().get(i));
      if (field < 0) {
        targets[next++] = i;
      } else {
        template.set(i, values[field]);
      }
    }
    return CloseableIterable.transform(
        changed,
        row -> {
          Record labelled = template.copy();
          for (int i = 0; i < targets.length; i++) {
            labelled.set(targets[i], row.get(i));
          }
          return labelled;
        });
  }

  private static int fieldIndex(NestedField column) {
    return Iterables.indexOf(FIELDS, field -> field.fieldId() == column.fieldId());
  }

  @Override
  public void close() {
    rows.close();
  }
}
