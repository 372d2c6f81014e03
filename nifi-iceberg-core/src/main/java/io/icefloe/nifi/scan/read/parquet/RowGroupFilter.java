package io.icefloe.nifi.scan.read.parquet;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.filter.pruning.Pushdown;
import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.spill.ColumnValue;
import io.icefloe.nifi.table.types.TimestampCodec;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.parquet.ParquetBloomRowGroupFilter;
import org.apache.iceberg.parquet.ParquetDictionaryRowGroupFilter;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Skips the row groups that cannot hold a matching row. Bounds are decoded as the column's values
 * are, and judged by {@link TrustedStats}. Iceberg's dictionary and bloom filters are shown only
 * the columns that are stored as Iceberg stores them.
 */
final class RowGroupFilter implements Predicate<BlockMetaData> {
  private final FileRows read;
  private final ParquetFileReader reader;
  private final FileColumns columns;
  private final Map<ColumnPath, NestedField> fields = new HashMap<>();
  private final Map<ColumnPath, PrimitiveType> asIceberg = new LinkedHashMap<>();
  private final InclusiveMetricsEvaluator bounds;
  private final ParquetDictionaryRowGroupFilter dictionaries;
  private final ParquetBloomRowGroupFilter blooms;

  private RowGroupFilter(FileRows read, RowGroups file, ParquetFileReader reader) {
    this.read = read;
    this.reader = reader;
    this.columns = file.columns();
    Schema schema = read.pruningSchema();
    Set<Integer> filtered = Pushdown.fieldIds(read.pruning(), schema);
    Set<Integer> withBounds = new HashSet<>();
    Set<Integer> withEntries = new HashSet<>();
    List<NestedField> wanted = read.schema().columns();
    for (int i = 0; i < wanted.size(); i++) {
      NestedField field = wanted.get(i);
      ColumnDescriptor column = filtered.contains(field.fieldId()) ? file.flatColumn(i) : null;
      if (column != null && TrustedStats.skipsRowGroupsBy(field.type())) {
        ColumnPath path = ColumnPath.get(column.getPath());
        fields.put(path, field);
        withBounds.add(field.fieldId());
        // Those two filters do not know nanoseconds in every release.
        if (ParquetValues.isAsIceberg(field, column.getPrimitiveType())
            && !TimestampCodec.countsNanos(field.type())) {
          asIceberg.put(path, column.getPrimitiveType().withId(field.fieldId()));
          withEntries.add(field.fieldId());
        }
      }
    }
    this.bounds = new InclusiveMetricsEvaluator(schema, only(withBounds));
    this.dictionaries = new ParquetDictionaryRowGroupFilter(schema, only(withEntries));
    this.blooms = new ParquetBloomRowGroupFilter(schema, only(withEntries));
  }

  static Predicate<BlockMetaData> of(FileRows read, RowGroups file, ParquetFileReader reader) {
    return read.pruning().op() == Expression.Operation.TRUE
        ? group -> true
        : new RowGroupFilter(read, file, reader);
  }

  @Override
  public boolean test(BlockMetaData group) {
    Map<Integer, TrustedStats> stats = new HashMap<>();
    BlockMetaData shown = new BlockMetaData();
    shown.setRowCount(group.getRowCount());
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      NestedField field = fields.get(chunk.getPath());
      if (field != null) {
        stats.put(field.fieldId(), stats(field, chunk, group.getRowCount()));
      }
      if (asIceberg.containsKey(chunk.getPath())) {
        shown.addColumn(chunk);
      }
    }
    if (!bounds.eval(TrustedStats.asFile(group.getRowCount(), stats))) {
      return false;
    }
    if (asIceberg.isEmpty()) {
      return true;
    }
    MessageType type = new MessageType("row", new ArrayList<>(asIceberg.values()));
    if (!dictionaries.shouldRead(type, shown, reader.getDictionaryReader(shown))) {
      // A damaged dictionary may wrongly rule the row group out. Such a group is read, so that the
      // damage is reported.
      return !shown.getColumns().stream().allMatch(this::hasSoundDictionary);
    }
    return blooms.shouldRead(type, shown, reader.getBloomFilterDataReader(shown));
  }

  private Expression only(Set<Integer> fieldIds) {
    return Pushdown.keep(read.pruning(), read.pruningSchema(), f -> fieldIds.contains(f.fieldId()));
  }

  private TrustedStats stats(NestedField field, ColumnChunkMetaData chunk, long rows) {
    Statistics<?> stored = chunk.getStatistics();
    Long nulls = stored != null && stored.isNumNullsSet() ? stored.getNumNulls() : null;
    if (stored == null || !stored.hasNonNullValue()) {
      return TrustedStats.ofRowGroup(field.type(), rows, nulls, null, null);
    }
    return TrustedStats.ofRowGroup(
        field.type(),
        rows,
        nulls,
        bound(field, chunk.getPrimitiveType(), stored.genericGetMin()),
        bound(field, chunk.getPrimitiveType(), stored.genericGetMax()));
  }

  /** A bound in Iceberg's binary form, or null if it is no value of the field's type. */
  private @Nullable ByteBuffer bound(NestedField field, PrimitiveType stored, Object raw) {
    Type type = field.type();
    UnaryOperator<Object> decoder = ParquetValues.decoder(type, stored, columns);
    if (decoder == null || stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      return null;
    }
    if (type.typeId() == Type.TypeID.STRING) {
      return ((Binary) raw).toByteBuffer();
    }
    try {
      return Conversions.toByteBuffer(type, ColumnValue.conversion(type).apply(decoder.apply(raw)));
    } catch (ArithmeticException | DateTimeException outOfRange) {
      return null;
    }
  }

  /**
   * Verifies the checksum of a chunk's dictionary page. Parquet does so only when it reads the data
   * pages too, and not for a dictionary filter.
   */
  private boolean hasSoundDictionary(ColumnChunkMetaData chunk) {
    try (SeekableInputStream file = read.file().newStream()) {
      file.seek(chunk.getStartingPos());
      InputStream in = new BufferedInputStream(file);
      PageHeader header = Util.readPageHeader(in);
      if (!header.isSetDictionary_page_header() || !header.isSetCrc()) {
        return true;
      }
      byte[] page =
          ByteStreams.toByteArray(ByteStreams.limit(in, header.getCompressed_page_size()));
      return Hashing.crc32().hashBytes(page).asInt() == header.getCrc();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
