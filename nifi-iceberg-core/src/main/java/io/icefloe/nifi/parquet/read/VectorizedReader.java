package io.icefloe.nifi.parquet.read;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.scan.deletes.RowDeletes;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.scan.read.StructMatch;
import io.icefloe.nifi.scan.read.parquet.RowGroups;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/**
 * The fast path of a scan: decodes Parquet pages straight into Avro's encoding, with no object per
 * value unless one is asked for. It gives the same rows as {@link RowReader}, the general path,
 * which remains for ORC and Avro files and for nested and variant columns. Thread-safe.
 *
 * <p>The benchmark's {@code scan} case is the reason for this package. It takes about a tenth of
 * the CPU time of Iceberg's generic reader with NiFi's Avro writer (see docs/performance.md).
 * {@code VectorizedReaderTest} shows that both paths agree.
 */
public final class VectorizedReader {
  private final RowReader general;
  private final RowFilter filter;
  private final boolean refusesStrayNulls;

  /** Takes the projection and the deletes from {@code general}, which must have the same filter. */
  public VectorizedReader(RowFilter filter, RowReader general, OutputFormat format) {
    // A file may hold a null in a required column. A Record Writer can write it, but Avro cannot.
    this(filter, general, format instanceof AvroFormat);
  }

  private VectorizedReader(RowFilter filter, RowReader general, boolean refusesStrayNulls) {
    this.general = general;
    this.filter = filter;
    this.refusesStrayNulls = refusesStrayNulls;
  }

  /**
   * Hands over the rows that {@code general.read(task)} would, as packed rows where it can. It is
   * for rewrites and look-ups, whose readers have no filter.
   */
  public static void forEach(RowReader general, DataFileTask task, Consumer<Record> action) {
    try (VectorizedRows rows =
        new VectorizedReader(RowFilter.ALL, general, false).open(task, general::checkOpen)) {
      if (rows == null) {
        Closing.forEach(general.read(task), action);
        return;
      }
      for (Supplier<Record> row = rows.packed(general.schemaWith(ImmutableSet.of()));
          rows.next(); ) {
        action.accept(row.get());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Opens the live rows of a task, or returns null if the task needs the general path.
   *
   * @param cancelCheck runs every few hundred rows, matching or not, and may throw to stop the read
   */
  public @Nullable VectorizedRows open(DataFileTask task, Runnable cancelCheck) throws IOException {
    if (task.format() != FileFormat.PARQUET || !FastPaths.areOn()) {
      return null;
    }
    RowDeletes deletes = general.deletes(task);
    Schema schema = general.schemaWith(Sets.union(filter.fieldIds(), deletes.equalityFieldIds()));
    if (schema.columns().stream().anyMatch(field -> !field.type().isPrimitiveType())) {
      return null;
    }
    FileRows stored = general.stored(task, schema);
    RowGroups groups = null;
    VectorizedRows rows = null;
    try {
      groups = RowGroups.open(stored);
      ColumnBatch batch = batch(stored, groups);
      if (batch != null) {
        groups.select(batch.descriptors());
        rows =
            new VectorizedRows(
                stored.file(),
                groups,
                batch,
                new SelectionVector(batch, filter, deletes),
                cancelCheck);
      }
      return rows;
    } catch (IOException | RuntimeException | Error e) {
      throw stored.file().explain(e);
    } finally {
      if (groups != null && rows == null) {
        groups.close();
      }
    }
  }

  /**
   * Sets up the decoders, or returns null if a column needs the general path. That includes a
   * required column with a null that Avro cannot write: decoding it here would fail the read even
   * if its row is deleted or filtered out.
   */
  private @Nullable ColumnBatch batch(FileRows read, RowGroups file) {
    Schema schema = read.schema();
    ColumnBatch batch = new ColumnBatch();
    Record unstored = file.match().newRecord();
    ListMultimap<ColumnPath, ColumnChunkMetaData> chunks = file.chunks();
    for (int i = 0; i < schema.columns().size(); i++) {
      NestedField field = schema.columns().get(i);
      boolean isPosition = field.fieldId() == RowPosition.ID;
      NestedField decoded = refusesStrayNulls && !isPosition ? field : field.asOptional();
      if (file.match().column(i) == StructMatch.NOT_STORED) {
        if (unstored.get(i) == null && decoded.isRequired()) {
          return null;
        }
        batch.addConstant(decoded, unstored.get(i));
      } else {
        ColumnDecoder stored = ColumnDecoder.of(decoded, file.flatColumn(i));
        if (stored == null
            || !chunks.get(ColumnPath.get(stored.descriptor().getPath())).stream()
                .allMatch(chunk -> stored.canRead(chunk, file.createdBy()))) {
          return null;
        }
        batch.add(stored);
      }
      LongUnaryOperator inherited =
          isPosition ? LongUnaryOperator.identity() : read.inherited(field.fieldId());
      if (inherited != null) {
        batch.inherit(field.fieldId(), file.match().column(i) != StructMatch.NOT_STORED, inherited);
      }
    }
    return batch;
  }
}
