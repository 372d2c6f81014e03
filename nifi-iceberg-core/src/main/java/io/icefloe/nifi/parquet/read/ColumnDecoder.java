package io.icefloe.nifi.parquet.read;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.convert.out.AvroEncoders;
import java.io.IOException;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Decodes a column's pages into an {@link AvroColumnVector}. Each dictionary entry is converted to
 * Avro once per row group, and rows then only copy its packed value.
 */
final class ColumnDecoder {
  private final ColumnDescriptor descriptor;
  private final Transcoder transcoder;
  private final AvroColumnVector vector;

  private long[] dictionary = {};
  private @Nullable PageReader pages;
  private @Nullable Page page;
  private int rowsInPage;

  private ColumnDecoder(NestedField field, ColumnDescriptor descriptor, Transcoder transcoder) {
    this.descriptor = descriptor;
    this.transcoder = transcoder;
    this.vector = new AvroColumnVector(field);
  }

  /** Returns null if the column is stored in a way that only {@code RowReader} can read. */
  static @Nullable ColumnDecoder of(NestedField field, @Nullable ColumnDescriptor descriptor) {
    if (descriptor == null) {
      return null;
    }
    Transcoder transcoder = Transcoders.of(field.type(), descriptor.getPrimitiveType());
    return transcoder == null ? null : new ColumnDecoder(field, descriptor, transcoder);
  }

  ColumnDescriptor descriptor() {
    return descriptor;
  }

  AvroColumnVector vector() {
    return vector;
  }

  /**
   * False for a chunk that {@code RowReader} must read: one with nulls in a required column, or one
   * from an early writer that stored levels as BIT_PACKED or let a page depend on the one before.
   */
  boolean canRead(ColumnChunkMetaData chunk, String createdBy) {
    boolean nullable = descriptor.getMaxDefinitionLevel() > 0;
    Set<Encoding> encodings = chunk.getEncodings();
    boolean packedLevels =
        nullable
            && encodings.stream().anyMatch(encoding -> encoding.name().equals("BIT_PACKED"))
            && !encodings.contains(Encoding.RLE);
    boolean chainedPages =
        encodings.contains(Encoding.DELTA_BYTE_ARRAY)
            && CorruptDeltaByteArrays.requiresSequentialReads(createdBy, Encoding.DELTA_BYTE_ARRAY);
    boolean strayNulls =
        nullable
            && descriptor.getPath().length == 1
            && vector.field().isRequired()
            && chunk.getStatistics() != null
            && chunk.getStatistics().getNumNulls() > 0;
    return !packedLevels && !chainedPages && !strayNulls;
  }

  void start(PageReader chunk) throws IOException {
    pages = chunk;
    rowsInPage = 0;
    vector.startRowGroup();
    DictionaryPage entries = chunk.readDictionaryPage();
    dictionary = new long[entries == null ? 0 : entries.getDictionarySize()];
    if (entries != null) {
      PageValues values = new PlainValues(descriptor, Page.buffer(entries.getBytes()));
      transcoder.fill(dictionary, dictionary.length, values, vector);
    }
    vector.keepHeap();
  }

  /** The rows left in the current page, after moving on from one that is used up. */
  int rowsInPage() throws IOException {
    while (rowsInPage == 0) {
      DataPage next = requireNonNull(pages).readPage();
      if (next == null) {
        throw new ParquetDecodingException(descriptor + " ends before its row group does");
      }
      page = new Page(descriptor, next);
      rowsInPage = next.getValueCount();
    }
    return rowsInPage;
  }

  /**
   * Reads {@code size} rows into the vector. The arrays are scratch space that all columns share.
   */
  void read(int size, int[] levels, int[] numbers) {
    int present = requireNonNull(page).readLevels(levels, size);
    readValues(present, size, numbers);
    if (present < size) {
      spread(vector.rows, levels, present, size);
    }
  }

  /**
   * Reads so many entries of a nested column: their levels into the arrays, and the values that are
   * present into the first places of the vector.
   */
  void readNested(int size, int[] definitions, int[] repetitions, int[] numbers) {
    requireNonNull(page).readLevels(definitions, repetitions, size);
    int highest = descriptor.getMaxDefinitionLevel();
    int present = 0;
    for (int i = 0; i < size; i++) {
      present += definitions[i] == highest ? 1 : 0;
    }
    readValues(present, size, numbers);
  }

  private void readValues(int present, int size, int[] numbers) {
    Page current = requireNonNull(page);
    long[] rows = vector.rows;
    vector.startBatch();
    if (current.ids != null) {
      current.ids.read(numbers, present);
      for (int i = 0; i < present; i++) {
        rows[i] = dictionary[numbers[i]];
      }
    } else {
      transcoder.fill(rows, present, requireNonNull(current.values), vector);
    }
    vector.finish();
    rowsInPage -= size;
  }

  /** Moves the values that are present to their rows, with nulls between them. */
  private void spread(long[] rows, int[] levels, int present, int size) {
    if (vector.field().isRequired()) {
      throw AvroEncoders.nullInRequired(vector.field());
    }
    int from = present;
    for (int row = size - 1; row >= from; row--) {
      // A mask is used in place of a branch, which the CPU would mispredict where nulls are
      // irregular.
      long mask = -levels[row];
      from -= levels[row];
      rows[row] = (rows[from] & mask) | (AvroColumnVector.NULL & ~mask);
    }
  }
}
