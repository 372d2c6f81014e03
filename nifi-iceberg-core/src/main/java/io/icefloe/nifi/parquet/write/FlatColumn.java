package io.icefloe.nifi.parquet.write;

import com.google.common.base.Preconditions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * One column of a flat file. It only gathers values until a page is full, and then encodes them in
 * tight loops. As in parquet-java, a chunk gives up its dictionary when that grows past its limit,
 * or if it does not make the first page smaller.
 */
abstract class FlatColumn {
  /**
   * The files use version 1 data pages, which every reader supports. Those pages use the deprecated
   * names of the encodings.
   */
  @SuppressWarnings("deprecation")
  private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  @SuppressWarnings("deprecation")
  private static final Encoding NO_LEVELS = Encoding.BIT_PACKED;

  final NestedField field;
  final PageSettings pages;
  final DictionaryBuilder dictionary;

  /** How many values, not counting nulls, the open page has. */
  int count;

  private final ColumnDescriptor descriptor;
  private final boolean mayHaveDictionary;
  private final BitSet nullRows = new BitSet();
  private int nulls;
  private long nullsInFile;
  private @Nullable PageWriter chunk;
  private boolean triesDictionary;

  /**
   * How much of the dictionary the finished pages refer to. Entries added by a page that then fell
   * back to plain encoding are not written.
   */
  private int entriesInUse;

  private int bytesInUse;

  FlatColumn(NestedField field, ColumnDescriptor descriptor, PageSettings pages) {
    PrimitiveTypeName stored = descriptor.getPrimitiveType().getPrimitiveTypeName();
    this.mayHaveDictionary =
        stored != PrimitiveTypeName.BOOLEAN && stored != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    this.dictionary = new DictionaryBuilder(pages.dictionaryBytes);
    this.field = field;
    this.descriptor = descriptor;
    this.pages = pages;
  }

  /** Adds a value of Iceberg's generic Java type, with a UUID as bytes. */
  abstract void add(Object value);

  /** Adds a slot of a {@code PackedRow}. */
  abstract void add(long slot, byte[] bytes);

  /** The size of the open page's values in plain encoding. */
  abstract int plainSize();

  /** Fills in the dictionary id of each value. Returns false if the dictionary is full. */
  abstract boolean lookUp(int[] ids);

  abstract void putPlain(PageBuffer page);

  /**
   * Adds the open page's minimum and maximum to the statistics, and empties the page. {@code ids}
   * is null unless the page is dictionary-encoded.
   */
  abstract void drain(Statistics<?> statistics, @Nullable int[] ids);

  /** The metrics that Parquet's statistics lack: NaN counts, and bounds that ignore NaN. */
  Stream<FieldMetrics<?>> metrics() {
    return Stream.empty();
  }

  /**
   * Adds the file's nulls to the metrics of its other values. Current Iceberg takes all its counts
   * from these.
   */
  final <T> FieldMetrics<T> withNulls(FieldMetrics<T> values) {
    return new FieldMetrics<>(
        values.id(),
        values.valueCount() + nullsInFile,
        nullsInFile,
        values.nanValueCount(),
        values.lowerBound(),
        values.upperBound());
  }

  final void addNull() {
    Preconditions.checkArgument(field.isOptional(), "The column %s is required", field.name());
    nullRows.set(count + nulls++);
    endPageIfFull();
  }

  final void endPageIfFull() {
    if (count + nulls == pages.rows) {
      endPage();
    }
  }

  final long bufferedSize() {
    return (chunk == null ? 0 : chunk.getMemSize()) + bytesInUse + plainSize();
  }

  final void startChunk(ColumnChunkPageWriteStore store) {
    chunk = store.getPageWriter(descriptor);
    triesDictionary = mayHaveDictionary;
  }

  final void endChunk() throws IOException {
    endPage();
    if (entriesInUse > 0) {
      BytesInput entries = BytesInput.from(dictionary.plain.bytes, 0, bytesInUse);
      Objects.requireNonNull(chunk)
          .writeDictionaryPage(new DictionaryPage(entries, entriesInUse, DICTIONARY));
    }
    dictionary.clear();
    entriesInUse = 0;
    bytesInUse = 0;
  }

  final void endPage() {
    int rows = count + nulls;
    if (rows == 0) {
      return;
    }
    PageBuffer page = pages.page;
    page.size = 0;
    if (field.isOptional()) {
      putLevels(page, rows);
    }
    int[] ids = pages.numbers(count);
    // An all-null page stays dictionary-encoded if earlier pages were, because readers can prune by
    // a dictionary only when every page of the chunk uses it.
    boolean byId = triesDictionary && (count > 0 || entriesInUse > 0) && putIds(page, ids);
    if (!byId) {
      putPlain(page);
    }
    Statistics<?> statistics = Statistics.createStats(descriptor.getPrimitiveType());
    statistics.incrementNumNulls(nulls);
    nullsInFile += nulls;
    drain(statistics, byId ? ids : null);
    count = 0;
    nulls = 0;
    nullRows.clear();
    Encoding levels = field.isOptional() ? Encoding.RLE : NO_LEVELS;
    try {
      Objects.requireNonNull(chunk)
          .writePage(
              page.view(),
              rows,
              rows,
              statistics,
              NO_LEVELS,
              levels,
              byId ? DICTIONARY : Encoding.PLAIN);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  final long unscaled(BigDecimal value) {
    return checked(value).scaleByPowerOfTen(value.scale()).longValue();
  }

  final BigDecimal checked(BigDecimal value) {
    DecimalType type = (DecimalType) field.type();
    Preconditions.checkArgument(
        value.scale() == type.scale() && value.precision() <= type.precision(),
        "%s is not a %s",
        value,
        type);
    return value;
  }

  private void putLevels(PageBuffer page, int rows) {
    int length = page.claim(Integer.BYTES);
    if (nulls == 0) {
      page.putRun(1, rows, 1);
    } else {
      int[] levels = pages.numbers(rows);
      Arrays.fill(levels, 0, rows, 1);
      for (int row = nullRows.nextSetBit(0); row >= 0; row = nullRows.nextSetBit(row + 1)) {
        levels[row] = 0;
      }
      page.putRuns(levels, rows, 1);
    }
    page.set(length, page.size - length - Integer.BYTES, Integer.BYTES);
  }

  private boolean putIds(PageBuffer page, int[] ids) {
    triesDictionary = lookUp(ids);
    int bits = Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(dictionary.size - 1));
    if (entriesInUse == 0) {
      triesDictionary &= dictionary.plain.size + (long) count * bits / Byte.SIZE < plainSize();
    }
    if (!triesDictionary) {
      return false;
    }
    entriesInUse = dictionary.size;
    bytesInUse = dictionary.plain.size;
    page.put(bits, 1);
    page.putRuns(ids, count, bits);
    return true;
  }
}
