package io.icefloe.nifi.parquet.read;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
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
import java.util.Collections;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/**
 * The fast path of a scan: decodes Parquet pages straight into Avro's encoding, with no object per
 * value unless one is asked for. It gives the same rows as {@link RowReader}, the general path,
 * which remains for ORC and Avro files, for variant columns, and for nested values that are needed
 * as objects. Thread-safe.
 *
 * <p>The benchmark's {@code scan} case is the reason for this package. It takes about a tenth of
 * the CPU time of Iceberg's generic reader with NiFi's Avro writer (see docs/performance.md).
 * {@code VectorizedReaderTest} shows that both paths agree.
 */
public final class VectorizedReader {
  private final RowReader general;
  private final RowFilter filter;

  /** The output, if it is the built-in Avro. */
  private final @Nullable AvroFormat avro;

  /** Takes the projection and the deletes from {@code general}, which must have the same filter. */
  public VectorizedReader(RowFilter filter, RowReader general, OutputFormat format) {
    this(general, filter, format instanceof AvroFormat ? (AvroFormat) format : null);
  }

  private VectorizedReader(RowReader general, RowFilter filter, @Nullable AvroFormat avro) {
    this.general = general;
    this.filter = filter;
    this.avro = avro;
  }

  /**
   * Hands over the rows that {@code general.read(task)} would, as packed rows where it can. It is
   * for rewrites and look-ups, whose readers have no filter.
   */
  public static void forEach(RowReader general, DataFileTask task, Consumer<Record> action) {
    try (VectorizedRows rows =
        new VectorizedReader(general, RowFilter.ALL, null).open(task, general::checkOpen)) {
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
    Set<Integer> tested = Sets.union(filter.fieldIds(), deletes.equalityFieldIds());
    Schema schema = general.schemaWith(tested);
    if (!schema.columns().stream()
        .allMatch(field -> field.type().isPrimitiveType() || isOnlyCopied(field, tested))) {
      return null;
    }
    FileRows stored = general.stored(task, schema);
    RowGroups groups = null;
    VectorizedRows rows = null;
    try {
      groups = RowGroups.open(stored);
      ColumnBatch batch = batch(stored, groups);
      if (batch != null) {
        groups.select(Lists.transform(batch.decoders(), ColumnDecoder::descriptor));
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

  /** Whether a nested column goes into Avro as it is, and no condition looks inside it. */
  private boolean isOnlyCopied(NestedField column, Set<Integer> tested) {
    return avro != null
        && column.type().isNestedType()
        && avro.copiesWhole(column)
        && Collections.disjoint(TypeUtil.indexById(StructType.of(column)).keySet(), tested);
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

    for (int i = 0; i < schema.columns().size(); i++) {
      NestedField field = schema.columns().get(i);
      boolean isPosition = field.fieldId() == RowPosition.ID;
      // A file may hold a null in a required column. A Record Writer can write it, but Avro cannot.
      NestedField decoded = avro != null && !isPosition ? field : field.asOptional();
      if (file.match().column(i) == StructMatch.NOT_STORED) {
        if (unstored.get(i) == null && decoded.isRequired()) {
          return null;
        }
        batch.addConstant(decoded, unstored.get(i));
      } else if (field.type().isNestedType()) {
        NestedValue stored =
            NestedValue.of(
                field, file.schema().getType(file.match().column(i)), new String[0], file);
        if (stored == null) {
          return null;
        }
        batch.addNested(field, stored);
      } else {
        ColumnDecoder stored = ColumnDecoder.of(decoded, file.flatColumn(i));
        if (stored == null) {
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
    ListMultimap<ColumnPath, ColumnChunkMetaData> chunks = file.chunks();
    boolean readable =
        batch.decoders().stream()
            .allMatch(
                decoder ->
                    chunks.get(ColumnPath.get(decoder.descriptor().getPath())).stream()
                        .allMatch(chunk -> decoder.canRead(chunk, file.createdBy())));
    return readable ? batch : null;
  }
}
