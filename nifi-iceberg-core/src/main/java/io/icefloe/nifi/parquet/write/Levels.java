package io.icefloe.nifi.parquet.write;

import java.util.Arrays;
import org.apache.parquet.column.Encoding;

/**
 * The definition or repetition levels of a column's open page. Most entries have the usual level,
 * so only the others are set.
 */
final class Levels {
  /** How a version 1 data page says that a column has no levels. */
  @SuppressWarnings("deprecation")
  private static final Encoding NONE = Encoding.BIT_PACKED;

  private final int usual;

  /** For each entry, the bits in which its level differs from the usual one. */
  private byte[] differences = {};

  /** How many entries there are up to the last that was set. */
  private int length;

  Levels(int usual) {
    this.usual = usual;
  }

  void set(int entry, int level) {
    if (entry >= differences.length) {
      differences = Arrays.copyOf(differences, entry + entry / 2 + Long.SIZE);
    }
    differences[entry] = (byte) (level ^ usual);
    length = entry + 1;
  }

  /**
   * Appends the levels of so many entries to the shared page, forgets them, and returns their
   * encoding.
   */
  Encoding drain(int entries, int highest, PageSettings pages) {
    if (highest == 0) {
      return NONE;
    }
    PageBuffer page = pages.page;
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(highest);
    int start = page.claim(Integer.BYTES);
    if (length == 0) {
      page.putRun(usual, entries, bits);
    } else {
      int[] levels = pages.numbers(entries);
      for (int i = 0; i < length; i++) {
        levels[i] = (differences[i] & 0xFF) ^ usual;
      }
      Arrays.fill(levels, length, entries, usual);
      page.putRuns(levels, entries, bits);
      Arrays.fill(differences, 0, length, (byte) 0);
      length = 0;
    }
    page.set(start, page.size - start - Integer.BYTES, Integer.BYTES);
    return Encoding.RLE;
  }
}
