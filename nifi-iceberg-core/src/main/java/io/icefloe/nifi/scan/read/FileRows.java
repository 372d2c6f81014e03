package io.icefloe.nifi.scan.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.scan.read.avro.AvroCursor;
import io.icefloe.nifi.scan.read.orc.OrcCursor;
import io.icefloe.nifi.scan.read.parquet.ParquetCursor;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.orc.ORC;

/**
 * A read of one Parquet, ORC or Avro file, with the same Java types in each format. The file is
 * checked against what the table lists, and any failure is a fault that names it.
 *
 * <p>The readers are ours, over each format's own decoder. Iceberg 1.1.0's generic readers misread
 * many files that other engines wrote, and verify no checksum. {@code ForeignFilesTest} holds such
 * files, and {@code DamagedFilesTest} and {@code MutationTest} the damage that must be noticed.
 */
public final class FileRows {
  /** Some imported files have this for their record count. */
  public static final long UNKNOWN_ROWS = -1;

  private final CheckedFile file;
  private final FileFormat format;
  private final long listedRows;
  private final Schema schema;
  private final FieldResolver resolver;
  private Map<Integer, Object> constants = Collections.emptyMap();
  private Map<Integer, LongUnaryOperator> inherited = Collections.emptyMap();
  private Set<Integer> expectedFields = Collections.emptySet();
  private Schema pruningSchema;
  private Expression pruning = Expressions.alwaysTrue();
  private long start;
  private long end = Long.MAX_VALUE;

  public FileRows(
      CheckedFile file, FileFormat format, long listedRows, Schema schema, FieldResolver resolver) {
    this.file = file;
    this.format = format;
    this.listedRows = listedRows;
    this.schema = schema;
    this.pruningSchema = schema;
    this.resolver = resolver;
  }

  /** Values to use in place of top-level columns, by field id. */
  public FileRows constants(Map<Integer, Object> constants) {
    this.constants = constants;
    return this;
  }

  /**
   * Values for the rows in which a top-level column is null, by field id, as functions of the
   * position.
   */
  FileRows inheriting(Map<Integer, LongUnaryOperator> inherited) {
    this.inherited = inherited;
    return this;
  }

  /** What a field's nulls are replaced with, or null if they stay. */
  public @Nullable LongUnaryOperator inherited(int fieldId) {
    return inherited.get(fieldId);
  }

  /**
   * Sets the fields that the file is known to hold. If one is not found, the file is reported as
   * damaged, and the field is not read as null.
   */
  public FileRows expectedFields(Set<Integer> fieldIds) {
    this.expectedFields = fieldIds;
    return this;
  }

  /** Lets the reader skip row groups; it may still return rows that do not match. */
  public FileRows pruning(Schema names, Expression pruning) {
    this.pruningSchema = names;
    this.pruning = pruning;
    return this;
  }

  /** Reads only the row groups, stripes or blocks that belong to these bytes. */
  public FileRows range(long start, long end) {
    this.start = start;
    this.end = end;
    return this;
  }

  /** Opens the file when iterated. Closing the result closes its iterators. */
  public CloseableIterable<Record> read() {
    CloseableGroup cursors = new CloseableGroup();
    return CloseableIterable.combine(
        () -> {
          RowCursor cursor = open();
          cursors.addCloseable(cursor);
          return iterator(cursor);
        },
        cursors);
  }

  public CheckedFile file() {
    return file;
  }

  public Schema schema() {
    return schema;
  }

  public FileColumns columns() {
    return new FileColumns(file, resolver, constants, expectedFields);
  }

  /** The schema whose names {@link #pruning()} uses. */
  public Schema pruningSchema() {
    return pruningSchema;
  }

  public Expression pruning() {
    return pruning;
  }

  public long start() {
    return start;
  }

  public long end() {
    return end;
  }

  /** Throws unless the whole file has as many rows as the table lists. */
  public void requireRows(long stored) {
    if (listedRows >= 0 && stored != listedRows) {
      throw file.damaged(
          String.format("has %d rows, where the table lists %d", stored, listedRows));
    }
  }

  private RowCursor open() {
    file.fetch();
    try {
      switch (format) {
        case PARQUET:
          return ParquetCursor.open(this);
        case ORC:
          return OrcCursor.open(this);
        case AVRO:
          return AvroCursor.open(this);
        default:
          throw Fault.permanent(
              ErrorCode.UNSUPPORTED,
              file.location() + " is a " + format + " file. Only Parquet, ORC and Avro hold rows.");
      }
    } catch (IOException | RuntimeException | Error e) {
      throw file.explain(e);
    }
  }

  private Iterator<Record> iterator(RowCursor cursor) {
    int position = RowPosition.indexIn(schema);
    int[] heirs =
        IntStream.range(0, schema.columns().size())
            .filter(i -> inherited.containsKey(schema.columns().get(i).fieldId()))
            .toArray();
    boolean whole =
        start == 0 && end == Long.MAX_VALUE && pruning.op() == Expression.Operation.TRUE;
    return new AbstractIterator<Record>() {
      private long rows;

      @Override
      protected @Nullable Record computeNext() {
        try {
          Record row = cursor.next();
          if (row == null) {
            cursor.close();
            if (whole) {
              requireRows(rows);
            }
            return endOfData();
          }
          rows++;

          if (position >= 0) {
            row.set(position, cursor.position());
          }
          for (int column : heirs) {
            if (row.get(column) == null) {
              row.set(
                  column,
                  requireNonNull(inherited(schema.columns().get(column).fieldId()))
                      .applyAsLong(cursor.position()));
            }
          }
          return row;
        } catch (IOException | RuntimeException | Error e) {
          throw file.explain(e);
        }
      }
    };
  }
}
