package io.icefloe.nifi.parquet.read;

import io.icefloe.nifi.convert.out.AvroBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * A leaf column below a struct, list or map. It decodes a few hundred entries at a time, and hands
 * them over one by one, since the leaves of a row have different numbers of them.
 */
final class NestedLeaf {
  private final ColumnDecoder decoder;
  private final int highest;
  private final int[] definitions = new int[ColumnBatch.MAX_ROWS];
  private final int[] repetitions = new int[ColumnBatch.MAX_ROWS];
  private final int[] numbers = new int[ColumnBatch.MAX_ROWS];
  private long undecoded;
  private int size;
  private int entry;
  private int value;

  NestedLeaf(ColumnDecoder decoder) {
    this.decoder = decoder;
    this.highest = decoder.descriptor().getMaxDefinitionLevel();
  }

  ColumnDecoder decoder() {
    return decoder;
  }

  void start(PageReader chunk) throws IOException {
    decoder.start(chunk);
    undecoded = chunk.getTotalValueCount();
    decode();
  }

  /**
   * Throws unless the column ends where its row group does, as it may not if its levels are
   * damaged.
   */
  void requireUsedUp() {
    if (size != 0) {
      throw misaligned();
    }
  }

  int definition() {
    return definitions[entry];
  }

  /** The next entry's repetition level, which is 0 after the last. */
  int repetition() {
    return repetitions[entry];
  }

  /** Writes the entry's value, which the levels of the fields above must show to be there. */
  void writeValue(AvroBuffer out) {
    if (definitions[entry] != highest) {
      throw misaligned();
    }
    decoder.vector().write(value++, out);
    advance();
  }

  /** Passes over an entry that stands for a null or an empty list. */
  void skipNull() {
    if (definitions[entry] == highest) {
      throw misaligned();
    }
    advance();
  }

  private void advance() {
    if (++entry >= size) {
      if (size == 0) {
        throw misaligned();
      }
      decode();
    }
  }

  private void decode() {
    entry = 0;
    value = 0;
    repetitions[0] = 0;
    try {
      size = undecoded == 0 ? 0 : Math.min(definitions.length, decoder.rowsInPage());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    undecoded -= size;
    if (size > 0) {
      decoder.readNested(size, definitions, repetitions, numbers);
    }
  }

  private ParquetDecodingException misaligned() {
    return new ParquetDecodingException(
        decoder.descriptor() + " does not agree with the other columns of its row group");
  }
}
