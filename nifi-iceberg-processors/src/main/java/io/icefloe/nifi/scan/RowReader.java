package io.icefloe.nifi.scan;

import io.icefloe.nifi.compat.ParquetFiles;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.deletes.DeleteCache;
import io.icefloe.nifi.scan.deletes.RowDeletes;
import io.icefloe.nifi.scan.files.FileRows;
import io.icefloe.nifi.scan.files.Projector;
import io.icefloe.nifi.scan.files.Pushdown;
import io.icefloe.nifi.scan.files.ReadSchemas;
import java.io.Closeable;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Reads the live rows of file parts. Use one for a whole scan, from any number of threads: it loads
 * each delete file once. Closing it makes reads in progress throw {@link CancellationException}.
 */
public final class RowReader implements Closeable {
  private static final long DELETE_MEMORY = 32L << 20;

  private final FileIO io;
  private final Schema projection;
  private final RowFilter filter;
  private final Expression pruning;
  private final Expression pruningWithTimes;
  private final boolean prunesByTime;
  private final Schema scanSchema;
  private final ReadSchemas schemas;
  private final @Nullable NameMapping mapping;
  private final DeleteCache deleteCache;
  private volatile boolean closed;

  /** Reads under the table's current schema. */
  public RowReader(Table table, Schema projection, RowFilter filter) {
    this(table, table.schema(), projection, filter);
  }

  /**
   * Reads under {@code scanSchema}, to which the filter is bound. The projection holds any of its
   * fields in any order, and may hold {@link MetadataColumns#ROW_POSITION}.
   */
  public RowReader(Table table, Schema scanSchema, Schema projection, RowFilter filter) {
    this(table, scanSchema, projection, filter, DELETE_MEMORY);
  }

  RowReader(Table table, Schema scanSchema, Schema projection, RowFilter filter, long memory) {
    this.io = table.io();
    this.projection = projection;
    this.filter = filter;
    this.pruning = filter.readerPruning();
    this.pruningWithTimes = filter.readerPruningWithTimestamps();
    this.prunesByTime = !pruningWithTimes.toString().equals(pruning.toString());
    this.scanSchema = scanSchema;
    this.schemas = new ReadSchemas(table, scanSchema);
    String names = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.mapping = names == null ? null : NameMappingParser.fromJson(names);
    this.deleteCache = new DeleteCache(io, ids -> TypeUtil.select(schemaWith(ids), ids), memory);
  }

  /** The live rows that pass the filter, in file order and exactly in the projection. */
  public CloseableIterable<Record> read(FilePart part) {
    return read(part, deletes(part), null);
  }

  /** Those rows of {@link #read(FilePart)} that {@code further} delete files remove. */
  public CloseableIterable<Record> readDeletedBy(FilePart part, List<DeleteFile> further) {
    RowDeletes known = deletes(part);
    RowDeletes wanted = deleteCache.load(part.path(), part.recordCount(), further);
    return wanted.mayExceed(known) ? read(part, known, wanted) : CloseableIterable.empty();
  }

  /** Loads a part's deletes, for a caller that decodes the data file by itself. */
  public RowDeletes deletes(FilePart part) {
    return deleteCache.load(part.path(), part.recordCount(), part.deletes());
  }

  /** Finds the columns of files that have no field ids. */
  public @Nullable NameMapping mapping() {
    return mapping;
  }

  /** The projection, followed by the columns that hold {@code fieldIds}, even dropped ones. */
  public Schema schemaWith(Set<Integer> fieldIds) {
    return schemas.widen(projection, fieldIds);
  }

  private CloseableIterable<Record> read(
      FilePart part, RowDeletes deletes, @Nullable RowDeletes wanted) {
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
            stored(part, schema),
            row -> {
              if (closed) {
                throw new CancellationException("The reader is closed");
              }
              return chosen.test(row) && !deleted.test(row);
            });
    return CloseableIterable.transform(live, Projector.of(schema, projection));
  }

  private CloseableIterable<Record> stored(FilePart part, Schema schema) {
    InputFile file = io.newInputFile(part.path());
    Expression usable =
        prunesByTime && part.format() == FileFormat.PARQUET && ParquetFiles.keepsTimesInMicros(file)
            ? pruningWithTimes
            : pruning;
    FileRows rows =
        new FileRows(file, part.fileSize(), part.format(), schema)
            .mapping(mapping)
            .constants(part.partition().constants(schema))
            .pruning(Pushdown.keep(usable, scanSchema, field -> hasSameName(schema, field)));
    if (part.length() < part.fileSize()) {
      rows.range(part.start(), part.length());
    }
    return rows.read();
  }

  private boolean hasSameName(Schema schema, NestedField field) {
    return scanSchema
        .findColumnName(field.fieldId())
        .equals(schema.findColumnName(field.fieldId()));
  }

  @Override
  public void close() {
    closed = true;
    deleteCache.close();
  }
}
