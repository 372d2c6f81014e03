package io.icefloe.nifi.write.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Preconditions;
import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.RowPacker;
import io.icefloe.nifi.convert.in.ContentKind;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.convert.in.source.ReadFaults;
import io.icefloe.nifi.convert.in.source.RecordSource;
import io.icefloe.nifi.convert.in.source.RecordSources;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.ContentFile;
import io.icefloe.nifi.io.FileCodecs;
import io.icefloe.nifi.parquet.ParquetFiles;
import io.icefloe.nifi.parquet.read.BatchPacker;
import io.icefloe.nifi.parquet.read.FlatColumns;
import io.icefloe.nifi.parquet.read.SlotRule;
import io.icefloe.nifi.scan.read.parquet.LeafColumns;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Reads a FlowFile that is a Parquet file. Its fields are matched to columns by name, and not by
 * id.
 */
public final class ParquetSource implements RecordSource {
  /** parquet-java holds a row group's compressed bytes whole. */
  private static final long LARGEST_ROW_GROUP = Runtime.getRuntime().maxMemory() / 3;

  private final ParquetFileReader file;
  private final MessageType stored;
  private final Set<PrimitiveType> untyped;
  private final FieldEncoding encoding;
  private final SourceSchema schema;

  /** One of these two decodes the rows: the first for a flat file, and the second for any other. */
  private final @Nullable FlatColumns flat;

  private final LeafColumns leaves;
  private final LeafColumns.Reader nestedRows;

  private @Nullable BatchPacker packer;
  private boolean choseFastPath;
  private boolean batchIsPacked;
  private int group = -1;
  private long leftInGroup;
  private int batchSize;
  private int inBatch;
  private long number;

  private ParquetSource(ParquetFileReader file, ParquetFooter footer) {
    this.file = file;
    this.stored = file.getFileMetaData().getSchema();
    file.getRowGroups().forEach(ParquetSource::requireReadable);
    String json = file.getFileMetaData().getKeyValueMetaData().get(ParquetFiles.SCHEMA_KEY);
    Schema iceberg =
        json == null
            ? null
            : new Schema(SourceSchema.parseIceberg(json, "Parquet file's footer").fields());
    this.untyped = footer.untyped(stored);
    this.encoding = new ParquetEncodings(iceberg, untyped).struct(stored, 0);
    StructType types = encoding.type().asStructType();
    RawSchema names = new RawSchema(Lists.transform(types.fields(), NestedField::name));

    this.schema =
        iceberg != null && ParquetFooter.isStoredAs(iceberg, stored)
            ? SourceSchema.typed(names, iceberg.asStruct(), SourceSchema.Origin.ICEBERG, null)
            : SourceSchema.typed(names, types, SourceSchema.Origin.EMBEDDED, null);
    this.flat = FlatColumns.of(file);
    this.leaves = new LeafColumns(stored);
    this.nestedRows = leaves.physicalRows();
  }

  /** {@code head} is the content's {@link ContentKind#head}. */
  public static RecordSource open(Supplier<InputStream> content, long size, String head) {
    if (!head.startsWith("PAR1")) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          head.startsWith("PARE")
              ? "the Parquet file is encrypted. Send it without encryption."
              : "the content is not a Parquet file. Set Content Format to the format that it has.");
    }
    try (Closer onFailure = Closer.create()) {
      ContentFile input = new ContentFile(content, size);
      ParquetFooter footer = new ParquetFooter(input);
      if (!footer.hasColumns()) {
        return RecordSources.empty();
      }
      ParquetFileReader file = ParquetFiles.open(input);
      try {
        return new ParquetSource(file, footer);
      } catch (RuntimeException | Error e) {
        onFailure.register(file);
        throw e;
      }
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw ReadFaults.parquet(e, 0);
    }
  }

  @Override
  public @Nullable RawRecord next() {
    try {
      if (!hasRow()) {
        return null;
      }
      Object values = flat == null ? nestedRows.read() : flat.values(inBatch);
      inBatch++;
      number++;
      return (RawRecord) requireNonNull(encoding.decode(values));
    } catch (IOException | RuntimeException e) {
      throw ReadFaults.parquet(e, number + 1);
    }
  }

  /** Stops at the end of the batch, so that only {@link #next} need deal with a damaged file. */
  @Override
  public long passRows(StructType table, ConversionRules rules, ChangeSink sink) {
    if (!choseFastPath && flat != null) {
      choseFastPath = true;
      packer = packer(flat, table, rules);
    }
    if (packer == null || flat == null) {
      return 0;
    }
    if (!batchIsPacked) {
      flat.pack(packer, batchSize);
      batchIsPacked = true;
    }
    long before = number;
    for (; inBatch < batchSize; inBatch++, number++) {
      PackedRow row = packer.row(inBatch);
      if (row == null || !sink.tryPut(row)) {
        break;
      }
    }
    return number - before;
  }

  /**
   * Returns null if some field needs converting, or if a field or a column without its match needs
   * a decision.
   */
  private @Nullable BatchPacker packer(
      FlatColumns columns, StructType table, ConversionRules rules) {
    int[] sources = new int[table.fields().size()];
    SlotRule[] slotRules = new SlotRule[sources.length];
    for (NestedField field : encoding.type().asStructType().fields()) {
      NestedField column = RawSchema.column(table, field.name());
      if (column == null && rules.ignoresUnmatchedFields()) {
        continue;
      }
      int position = table.fields().indexOf(column);
      if (column == null || slotRules[position] != null) {
        return null;
      }
      sources[position] = field.fieldId();
      PrimitiveType source = stored.getType(field.fieldId()).asPrimitiveType();
      slotRules[position] =
          untyped.contains(source)
              ? SlotRule.converting(value -> SlotRule.UNFIT, column.type())
              : SlotRules.of(source, field.type(), column.type());
      if (slotRules[position] == null) {
        return null;
      }
    }
    boolean complete =
        IntStream.range(0, sources.length)
            .allMatch(i -> slotRules[i] != null || rules.mayLack(table.fields().get(i)));
    return complete && RowPacker.serves(table) ? columns.packer(table, sources, slotRules) : null;
  }

  /**
   * Moves on to the next batch or row group where one is used up. Returns false at the end of the
   * file.
   */
  private boolean hasRow() throws IOException {
    if (inBatch < batchSize) {
      return true;
    }
    if (leftInGroup == 0) {
      leaves.requireUsedUp();
      PageReadStore pages = nextGroup();
      if (pages == null) {
        return false;
      }
      leftInGroup = pages.getRowCount();
      if (flat == null) {
        leaves.start(pages);
      } else {
        flat.start(pages);
      }
    }
    batchSize = flat == null ? 1 : flat.read(leftInGroup);
    leftInGroup -= batchSize;
    inBatch = 0;
    batchIsPacked = false;
    return true;
  }

  private @Nullable PageReadStore nextGroup() throws IOException {
    while (++group < file.getRowGroups().size()) {
      if (file.getRowGroups().get(group).getRowCount() != 0) {
        return file.readRowGroup(group);
      }
    }
    return null;
  }

  private static void requireReadable(BlockMetaData group) {
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      if (!FileCodecs.isReadable(chunk.getCodec())) {
        throw Fault.permanent(
            ErrorCode.UNSUPPORTED,
            "the Parquet file is compressed with "
                + Ascii.toLowerCase(chunk.getCodec().name())
                + ", which this bundle cannot read. Write it with another codec, such as zstd or snappy.");
      }
    }
    Preconditions.checkState(group.getRowCount() >= 0, "a row group has a negative number of rows");
    if (group.getCompressedSize() > LARGEST_ROW_GROUP) {
      throw Fault.permanent(
          ErrorCode.TOO_LARGE,
          String.format(
              "a row group of the Parquet file is larger than the limit of %d MB, a third of NiFi's heap. Write it with smaller row groups.",
              LARGEST_ROW_GROUP >> 20));
    }
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public ContentSyntax syntax() {
    return ContentSyntax.BINARY;
  }

  @Override
  public SourceSchema schema() {
    return schema;
  }

  @Override
  public void close() {
    RecordSources.close(file);
  }
}
