package io.icefloe.nifi.parquet.write;

import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.table.SoundMetrics;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Writes a Parquet file without nested columns, with the same schema, statistics and metrics as
 * Iceberg's writer. It encodes the pages itself; parquet-java adds headers, indexes and the footer.
 *
 * <p>This is hand-written for speed. Iceberg's generic writer needs an object for every value and
 * does its bookkeeping value by value, while this one takes a {@link PackedRow} and encodes a page
 * at a time. The case "Put from Avro with no Record Reader" in docs/performance.md measures the
 * whole put against a baseline that uses the generic writer. {@code
 * FlatAppenderTest.agreesWithIcebergsWriter} checks that the two writers agree.
 */
public final class FlatAppender implements FileAppender<Record> {
  private final Schema schema;
  private final MessageType type;
  private final ParquetOutput output;
  private final BytesInputCompressor compressor;
  private final FlatColumn[] columns;

  /** Where a row has each of the columns. Those of type unknown are not stored. */
  private final int[] positions;

  private final int groupSize;
  private final int mostRowsUnchecked;
  private StructType packedAs;
  private ColumnChunkPageWriteStore group;
  private @Nullable ParquetFileWriter writer;
  private long rows;
  private long nextCheck = 1;
  private boolean closed;

  /** The file is created when the first row group is complete. */
  public FlatAppender(OutputFile file, Schema schema, Map<String, String> properties) {
    this.schema = schema;
    this.packedAs = schema.asStruct();
    this.type = ParquetSchemaUtil.convert(schema, "table");
    this.output = new ParquetOutput(file);
    this.groupSize =
        size(properties, PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
    this.mostRowsUnchecked =
        size(
            properties,
            PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT,
            PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT_DEFAULT);
    PageSettings pages =
        new PageSettings(
            size(properties, PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT),
            size(properties, PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT),
            size(properties, PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT));
    List<ColumnDescriptor> descriptors = type.getColumns();
    this.columns = new FlatColumn[descriptors.size()];
    this.positions =
        IntStream.range(0, schema.columns().size())
            .filter(i -> !isUnknown(schema.columns().get(i)))
            .toArray();
    Arrays.setAll(
        columns, i -> column(schema.columns().get(positions[i]), descriptors.get(i), pages));
    this.compressor = PageCompressors.compressor(file, properties, pages.bytes);
    this.group = startGroup();
  }

  /** Nested, variant and geospatial columns and bloom filters are left to Iceberg's writer. */
  public static boolean serves(Schema schema, Map<String, String> properties) {
    return schema.columns().stream()
            .allMatch(column -> TypeKind.isComparable(column.type()) || isUnknown(column))
        && PropertyUtil.propertiesWithPrefix(properties, PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX)
            .isEmpty();
  }

  @Override
  public void add(Record row) {
    if (row instanceof PackedRow && fits(row.struct())) {
      addPacked((PackedRow) row);
    } else {
      addValues(row);
    }
    if (++rows >= nextCheck) {
      checkSize();
    }
  }

  @Override
  public long length() {
    return output.length() + (closed ? 0 : bufferedSize());
  }

  @Override
  public Metrics metrics() {
    Preconditions.checkState(closed, "The file is still open");
    return writer == null
        ? new Metrics(0L, null, null, null, null)
        : ParquetUtil.footerMetrics(
            writer.getFooter(),
            Arrays.stream(columns).flatMap(FlatColumn::metrics),
            SoundMetrics.FULL);
  }

  @Override
  public @Nullable List<Long> splitOffsets() {
    return writer == null ? null : ParquetUtil.getSplitOffsets(writer.getFooter());
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (ParquetOutput unused = output) {
      endGroup();
      if (writer != null) {
        writer.end(ImmutableMap.of("iceberg.schema", SchemaParser.toJson(schema)));
      }
    } finally {
      compressor.release();
    }
  }

  /**
   * Whether a packed row has this file's columns. The last matching type is remembered, so that
   * most rows need only a reference comparison.
   */
  @SuppressWarnings("ReferenceEquality")
  private boolean fits(StructType struct) {
    if (struct != packedAs && struct.equals(packedAs)) {
      packedAs = struct;
    }
    return struct == packedAs;
  }

  private void addPacked(PackedRow row) {
    for (int i = 0; i < columns.length; i++) {
      long slot = row.slot(positions[i]);
      if (slot == PackedRow.NULL) {
        columns[i].addNull();
      } else {
        columns[i].add(slot, row.bytes());
      }
    }
  }

  private void addValues(Record row) {
    for (int i = 0; i < columns.length; i++) {
      Object value = row.get(positions[i]);
      if (value == null) {
        columns[i].addNull();
      } else {
        columns[i].add(value);
      }
    }
  }

  private void checkSize() {
    long size = bufferedSize();
    long rowsLeft = (groupSize - size) / (size / rows + 1);
    if (rowsLeft < 2) {
      try {
        endGroup();
      } catch (IOException e) {
        throw new UncheckedIOException("Could not write a row group", e);
      }
      group = startGroup();
    }
    nextCheck = rows + Math.min(rowsLeft / 2, Math.min(rows, mostRowsUnchecked));
  }

  private long bufferedSize() {
    long size = 0;
    for (FlatColumn column : columns) {
      size += column.bufferedSize();
    }
    return size;
  }

  private ColumnChunkPageWriteStore startGroup() {
    ColumnChunkPageWriteStore store =
        new ColumnChunkPageWriteStore(
            compressor,
            type,
            HeapByteBufferAllocator.getInstance(),
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH);
    for (FlatColumn column : columns) {
      column.startChunk(store);
    }
    return store;
  }

  private void endGroup() throws IOException {
    if (rows == 0) {
      return;
    }
    for (FlatColumn column : columns) {
      column.endChunk();
    }
    if (writer == null) {
      writer =
          new ParquetFileWriter(
              output,
              type,
              ParquetFileWriter.Mode.CREATE,
              groupSize,
              0,
              ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
              ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
              ParquetProperties.DEFAULT_PAGE_WRITE_CHECKSUM_ENABLED);
      writer.start();
    }
    writer.startBlock(rows);
    group.flushToFileWriter(writer);
    writer.endBlock();
    rows = 0;
  }

  private static FlatColumn column(
      NestedField field, ColumnDescriptor descriptor, PageSettings pages) {
    PrimitiveType stored = descriptor.getPrimitiveType();
    switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN:
        return new NumberColumn(field, descriptor, pages, 0);
      case INT32:
      case FLOAT:
        return new NumberColumn(field, descriptor, pages, Integer.BYTES);
      case INT64:
      case DOUBLE:
        return new NumberColumn(field, descriptor, pages, Long.BYTES);
      case BINARY:
        return new BytesColumn(field, descriptor, pages, 0);
      default:
        return new BytesColumn(field, descriptor, pages, stored.getTypeLength());
    }
  }

  private static int size(Map<String, String> properties, String name, int usual) {
    int size = PropertyUtil.propertyAsInt(properties, name, usual);
    Preconditions.checkArgument(size > 0, "The table property %s must be positive", name);
    return size;
  }

  private static boolean isUnknown(NestedField column) {
    return TypeKind.of(column.type()) == TypeKind.UNKNOWN;
  }
}
