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
import io.icefloe.nifi.parquet.ParquetFiles;
import io.icefloe.nifi.table.SoundMetrics;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;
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
import org.apache.iceberg.types.Type;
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

/**
 * Writes a Parquet file with the same schema, statistics and metrics as Iceberg's writer. It
 * encodes the pages itself; parquet-java adds headers, indexes and the footer.
 *
 * <p>This is hand-written for speed. Iceberg's generic writer needs an object for every value and
 * does its bookkeeping value by value, while this one takes a {@link PackedRow} and encodes a page
 * at a time. The case "Put from Avro with no Record Reader" in docs/performance.md measures the
 * whole put against a baseline that uses the generic writer. {@code
 * ParquetAppenderTest.agreesWithIcebergsWriter} checks that the two writers agree.
 */
public final class ParquetAppender implements FileAppender<Record> {
  private final Schema schema;
  private final MessageType type;
  private final ParquetOutput output;
  private final BytesInputCompressor compressor;
  private final PageSettings pages;
  private final Shredder[] fields;

  /** The leaf columns. In a file that can take packed rows, they are the fields. */
  private final ColumnEncoder[] columns;

  /** Where a row has each of the fields. Those of type unknown are not stored. */
  private final int[] positions;

  private final int groupSize;
  private final int mostRowsUnchecked;
  private StructType packedAs;
  private ColumnChunkPageWriteStore group;
  private @Nullable ParquetFileWriter writer;
  private long rows;
  private long nextCheck = 1;
  private long nextPageEnd;
  private boolean closed;

  /** The file is created when the first row group is complete. */
  public ParquetAppender(OutputFile file, Schema schema, Map<String, String> properties) {
    this(file, schema, ParquetSchemaUtil.convert(schema, "table"), properties);
  }

  /**
   * {@code type} is Iceberg's Parquet schema for {@code schema}, perhaps with other names and
   * annotations.
   */
  public ParquetAppender(
      OutputFile file, Schema schema, MessageType type, Map<String, String> properties) {
    this.schema = schema;
    this.packedAs = schema.asStruct();
    this.type = type;
    this.output = new ParquetOutput(file);
    this.groupSize =
        size(properties, PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
    this.mostRowsUnchecked =
        size(
            properties,
            PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT,
            PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT_DEFAULT);
    this.pages =
        new PageSettings(
            size(properties, PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT),
            size(properties, PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT),
            size(properties, PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT));

    this.positions =
        IntStream.range(0, schema.columns().size())
            .filter(i -> !isUnknown(schema.columns().get(i)))
            .toArray();
    Iterator<ColumnDescriptor> descriptors = type.getColumns().iterator();
    this.fields = new Shredder[positions.length];
    Arrays.setAll(
        fields, i -> new Shredder(schema.columns().get(positions[i]), descriptors, pages));
    this.columns = Shredder.leavesOf(fields);
    this.compressor = PageCompressors.compressor(file, properties, pages.bytes);
    this.group = startGroup();
  }

  /**
   * Variant and geospatial columns, empty structs and bloom filters are left to Iceberg's writer.
   */
  public static boolean serves(Schema schema, Map<String, String> properties) {
    return schema.columns().stream()
            .allMatch(column -> isUnknown(column) || canEncode(column.type(), 0))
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
    if (++rows >= nextPageEnd || pages.someMayBeFull) {
      endFullPages();
    }
    if (rows >= nextCheck) {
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
            Arrays.stream(columns).flatMap(ColumnEncoder::metrics),
            SoundMetrics.FULL);
  }

  @Override
  public @Nullable List<Long> splitOffsets() {
    return writer == null ? null : ParquetUtil.getSplitOffsets(writer.getFooter());
  }

  /** Writes a file that has a schema and no rows. An appender that gets no rows makes no file. */
  public static void writeEmpty(OutputFile file, Schema schema, MessageType type)
      throws IOException {
    try (ParquetOutput output = new ParquetOutput(file)) {
      end(start(output, type, 1), schema);
    }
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
        end(writer, schema);
      }
    } finally {
      compressor.release();
    }
  }

  /**
   * Whether a packed row begins with this file's columns. The last matching type is remembered, so
   * that most rows need only a reference comparison.
   */
  @SuppressWarnings("ReferenceEquality")
  private boolean fits(StructType struct) {
    List<NestedField> own = schema.columns();
    if (struct != packedAs
        && struct.fields().size() >= own.size()
        && struct.fields().subList(0, own.size()).equals(own)) {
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
    for (int i = 0; i < fields.length; i++) {
      fields[i].write(row.get(positions[i]));
    }
  }

  private void endFullPages() {
    pages.someMayBeFull = false;
    nextPageEnd = Long.MAX_VALUE;
    for (ColumnEncoder column : columns) {
      column.endPageIfFull(rows);
      nextPageEnd = Math.min(nextPageEnd, column.lastRowOfPage());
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
    for (ColumnEncoder column : columns) {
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
    for (ColumnEncoder column : columns) {
      column.startChunk(store);
    }
    nextPageEnd = pages.rows;
    return store;
  }

  private void endGroup() throws IOException {
    if (rows == 0) {
      return;
    }
    for (ColumnEncoder column : columns) {
      column.endChunk(rows);
    }
    if (writer == null) {
      writer = start(output, type, groupSize);
    }
    writer.startBlock(rows);
    group.flushToFileWriter(writer);
    writer.endBlock();
    rows = 0;
  }

  private static ParquetFileWriter start(ParquetOutput output, MessageType type, int groupSize)
      throws IOException {
    ParquetFileWriter writer =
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
    return writer;
  }

  private static void end(ParquetFileWriter writer, Schema schema) throws IOException {
    writer.end(ImmutableMap.of(ParquetFiles.SCHEMA_KEY, SchemaParser.toJson(schema)));
  }

  private static boolean canEncode(Type type, int depth) {
    if (!type.isNestedType()) {
      return TypeKind.isComparable(type);
    }
    // A level is kept in a byte, and each nested type adds up to two.
    List<NestedField> children = type.asNestedType().fields();
    return depth < Byte.MAX_VALUE
        && !children.isEmpty()
        && children.stream().allMatch(child -> canEncode(child.type(), depth + 1));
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
