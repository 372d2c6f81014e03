package io.icefloe.nifi.scan.read;

import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.deletes.DeleteCache;
import io.icefloe.nifi.scan.deletes.RowDeletes;
import java.io.Closeable;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;

/**
 * Reads the live rows of {@link DataFileTask}s as generic records, in any file format. Use one for
 * a whole scan, from any number of threads: it loads each delete file once. Closing it makes
 * running reads throw {@link CancellationException}. {@link FileRows} says why Iceberg's readers
 * are not used.
 */
public final class RowReader implements Closeable {
  private static final long DELETE_MEMORY = 32L << 20;

  private final Table table;
  private final Schema projection;
  private final RowFilter filter;
  private final Expression pruning;

  private final Schema scanSchema;
  private final ReadSchemas schemas;
  private final FieldResolver resolver;
  private final DeleteCache deleteCache;
  private volatile boolean closed;

  /** Reads under the table's current schema. */
  public RowReader(Table table, Schema projection, RowFilter filter) {
    this(table, table.schema(), projection, filter);
  }

  /**
   * Reads under {@code scanSchema}, to which the filter is bound. The projection holds any of its
   * fields in any order, and may hold the {@link RowPosition} and the {@link RowLineage}.
   */
  public RowReader(Table table, Schema scanSchema, Schema projection, RowFilter filter) {
    this(table, scanSchema, projection, filter, DELETE_MEMORY);
  }

  public RowReader(
      Table table, Schema scanSchema, Schema projection, RowFilter filter, long memory) {
    this(table, scanSchema, projection, filter, memory, false);
  }

  private RowReader(
      Table table,
      Schema scanSchema,
      Schema projection,
      RowFilter filter,
      long memory,
      boolean strict) {
    this.table = table;
    this.projection = projection;
    this.filter = filter;
    this.pruning = filter.pruning();
    this.scanSchema = scanSchema;
    this.schemas = new ReadSchemas(table, scanSchema);
    this.resolver = FieldResolver.forData(table, scanSchema, strict);
    this.deleteCache = new DeleteCache(table, ids -> TypeUtil.select(schemaWith(ids), ids), memory);
  }

  /**
   * Reads rows in order to replace or copy them. It refuses a file that it does not fully
   * understand, where a scan would give null, because the loss would then be permanent.
   */
  public static RowReader forRewrite(Table table, Schema projection, RowFilter filter) {
    return new RowReader(table, table.schema(), projection, filter, DELETE_MEMORY, true);
  }

  /**
   * Opens the files that a rewrite has made, and throws unless each has its listed rows and
   * columns.
   */
  public static void requireReadable(Table table, List<DataFile> written) {
    try (RowReader reader = forRewrite(table, table.schema(), RowFilter.ALL)) {
      written.forEach(
          file ->
              Closing.anyMatch(reader.read(DataFileTask.uncommitted(table, file)), row -> true));
    }
  }

  /** The live rows that pass the filter, in file order and exactly in the projection. */
  public CloseableIterable<Record> read(DataFileTask task) {
    return read(task, deletes(task), null);
  }

  /** Those rows of {@link #read(DataFileTask)} that the {@code further} delete files remove. */
  public CloseableIterable<Record> readDeletedBy(DataFileTask task, List<DeleteFile> further) {
    RowDeletes known = deletes(task);
    RowDeletes wanted = deleteCache.load(task.path(), task.recordCount(), further);
    return wanted.mayExceed(known) ? read(task, known, wanted) : CloseableIterable.empty();
  }

  /** Loads a task's deletes, for a caller that decodes the data file by itself. */
  public RowDeletes deletes(DataFileTask task) {
    return deleteCache.load(task.path(), task.recordCount(), task.deletes());
  }

  /** A task's rows as they are stored, deleted ones too, for this or the vectorized reader. */
  public FileRows stored(DataFileTask task, Schema schema) {
    long end = task.start() + task.length();
    return new FileRows(task.open(table), task.format(), task.recordCount(), schema, resolver)
        .constants(task.partition().constants(schema))
        .inheriting(RowLineage.inherited(task))
        .expectedFields(task.fieldsWithValues())
        .pruning(scanSchema, pruning)
        .range(task.start(), end < task.fileSize() ? end : Long.MAX_VALUE);
  }

  /** The projection, followed by the columns that hold {@code fieldIds}, even dropped ones. */
  public Schema schemaWith(Set<Integer> fieldIds) {
    return schemas.widen(projection, fieldIds);
  }

  private CloseableIterable<Record> read(
      DataFileTask task, RowDeletes deletes, @Nullable RowDeletes wanted) {
    Set<Integer> needed = new TreeSet<>(filter.fieldIds());
    needed.addAll(deletes.fieldIds());
    if (wanted != null) {
      needed.addAll(wanted.fieldIds());
    }
    Schema schema = schemaWith(needed);
    Predicate<Record> matches = filter.over(schema);
    Predicate<Record> chosen = wanted == null ? matches : matches.and(wanted.deletesRow(schema));
    Predicate<Record> deleted = deletes.deletesRow(schema);
    CloseableIterable<Record> live =
        CloseableIterable.filter(
            stored(task, schema).read(),
            row -> {
              checkOpen();
              return chosen.test(row) && !deleted.test(row);
            });
    return CloseableIterable.transform(live, Projector.of(schema, projection));
  }

  /** Throws once the reader is closed. */
  public void checkOpen() {
    if (closed) {
      throw new CancellationException("The reader is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    deleteCache.close();
  }
}
