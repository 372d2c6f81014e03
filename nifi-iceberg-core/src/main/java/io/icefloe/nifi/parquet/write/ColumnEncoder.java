package io.icefloe.nifi.parquet.write;

import com.google.common.base.Preconditions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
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
 * One leaf column of a file. It only gathers values until a page is full, and then encodes them in
 * tight loops. As in parquet-java, a chunk gives up its dictionary when that grows past its limit,
 * or if it does not make the first page smaller.
 */
abstract class ColumnEncoder {
  /**
   * The files use version 1 data pages, which every reader supports. Those pages use the deprecated
   * names of the encodings.
   */
  @SuppressWarnings("deprecation")
  private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  final NestedField field;
  final PageSettings pages;
  final DictionaryBuilder dictionary;

  /** How many values, not counting nulls, the open page has. */
  int count;

  private final ColumnDescriptor descriptor;
  private final boolean mayHaveDictionary;
  private final Levels definitions;
  private final Levels repetitions = new Levels(0);
  private long firstRowOfPage;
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

  ColumnEncoder(NestedField field, ColumnDescriptor descriptor, PageSettings pages) {
    PrimitiveTypeName stored = descriptor.getPrimitiveType().getPrimitiveTypeName();
    this.mayHaveDictionary =
        stored != PrimitiveTypeName.BOOLEAN && stored != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    this.dictionary = new DictionaryBuilder(pages.dictionaryBytes);
    this.field = field;
    this.descriptor = descriptor;
    this.definitions = new Levels(descriptor.getMaxDefinitionLevel());
    this.pages = pages;
  }

  /** Adds a value of Iceberg's generic Java type. */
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

  /** Adds a null in a top-level column. */
  final void addNull() {
    Preconditions.checkArgument(field.isOptional(), "The column %s is required", field.name());
    addNull(0);
  }

  /** Adds an entry without a value, for a null or an empty list at that definition level. */
  final void addNull(int definition) {
    definitions.set(count + nulls++, definition);
    pages.someMayBeFull |= nulls >= pages.values;
  }

  /** Says that the next entry goes on with a list or map of that repetition level. */
  final void repeat(int repetition) {
    repetitions.set(count + nulls, repetition);
  }

  /**
   * Is called between rows, since a page must hold whole rows. {@code rows} counts from the start
   * of the group.
   */
  final void endPageIfFull(long rows) {
    if (rows - firstRowOfPage >= pages.rows
        || count + nulls >= pages.values
        || plainSize() >= pages.bytes) {
      endPage(rows);
    }
  }

  /** The number of rows in the group at which the open page is full. */
  final long lastRowOfPage() {
    return firstRowOfPage + pages.rows;
  }

  final long bufferedSize() {
    return (chunk == null ? 0 : chunk.getMemSize()) + bytesInUse + plainSize();
  }

  final void startChunk(ColumnChunkPageWriteStore store) {
    chunk = store.getPageWriter(descriptor);
    triesDictionary = mayHaveDictionary;
    firstRowOfPage = 0;
  }

  final void endChunk(long rows) throws IOException {
    endPage(rows);
    if (entriesInUse > 0) {
      BytesInput entries = BytesInput.from(dictionary.plain.bytes, 0, bytesInUse);
      Objects.requireNonNull(chunk)
          .writeDictionaryPage(new DictionaryPage(entries, entriesInUse, DICTIONARY));
    }
    dictionary.clear();
    entriesInUse = 0;
    bytesInUse = 0;
  }

  private void endPage(long rowsInGroup) {
    int rows = (int) (rowsInGroup - firstRowOfPage);
    int entries = count + nulls;
    if (rows == 0) {
      return;
    }
    firstRowOfPage = rowsInGroup;
    PageBuffer page = pages.page;
    page.size = 0;
    Encoding repeated = repetitions.drain(entries, descriptor.getMaxRepetitionLevel(), pages);
    Encoding defined = definitions.drain(entries, descriptor.getMaxDefinitionLevel(), pages);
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

    try {
      Objects.requireNonNull(chunk)
          .writePage(
              page.view(),
              entries,
              rows,
              statistics,
              repeated,
              defined,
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
