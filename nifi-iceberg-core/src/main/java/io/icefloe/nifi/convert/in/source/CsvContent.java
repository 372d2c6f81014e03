package io.icefloe.nifi.convert.in.source;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import javax.annotation.Nullable;

/**
 * A stream that hides CSV content from CSVReader's schema inference. It appears empty until the
 * first {@link #reset}, which CSVReader calls once it has inferred a schema. {@link CsvRecords}
 * explains why. The stream also helps to detect a wrong character set.
 */
final class CsvContent extends FilterInputStream {
  private static final int REPLACEMENT_IN_UTF_8 = 0xEFBFBD;

  private boolean shown;
  private int lastBytes;
  private boolean hadReplacement;

  CsvContent(InputStream in) {
    super(in);
  }

  CsvContent show() {
    shown = true;
    return this;
  }

  boolean isShown() {
    return shown;
  }

  /**
   * Whether a cell has bytes that the reader's character set could not decode. Those become U+FFFD,
   * which proves nothing if the content so far has itself contained that character.
   */
  boolean isGarbled(@Nullable Object cell) {
    return cell instanceof String && ((String) cell).indexOf('\uFFFD') >= 0 && !hadReplacement;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count = shown ? in.read(into, offset, length) : -1;
    for (int i = offset; i < offset + count; i++) {
      lastBytes = (lastBytes << 8 | (into[i] & 0xFF)) & 0xFFFFFF;
      hadReplacement |= lastBytes == REPLACEMENT_IN_UTF_8;
    }
    return count;
  }

  @Override
  public boolean markSupported() {
    return true;
  }

  @Override
  public synchronized void mark(int limit) {
    if (shown) {
      in.mark(limit);
    }
  }

  @Override
  public synchronized void reset() throws IOException {
    if (shown) {
      in.reset();
    }
    shown = true;
  }
}
