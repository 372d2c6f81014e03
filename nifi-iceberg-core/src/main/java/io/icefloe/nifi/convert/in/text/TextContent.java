package io.icefloe.nifi.convert.in.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.convert.RowPacker;
import io.icefloe.nifi.convert.SizeLimits;
import io.icefloe.nifi.convert.in.ContentKind;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;

/**
 * The text of a FlowFile, as a parser reads it. It keeps what has been read since the current
 * record began. That gives a bad record its original bytes, lets a new parser go on after a syntax
 * error, and is where the limit on a record's size applies. Offsets count characters from the
 * start.
 *
 * <p>A byte that the character set cannot decode is called garbled. It becomes one of the unpaired
 * surrogates U+DC00 to U+DCFF, from which the byte can be had again.
 */
final class TextContent extends Reader {
  private static final int CHUNK = 16 << 10;
  private static final int GARBLED = 0xDC00;

  private final InputStream in;
  private final CharsetDecoder decoder;
  private final ByteBuffer undecoded = ByteBuffer.allocate(CHUNK);

  private char[] window = new char[4 * CHUNK];

  /** The offset of the window's first character. */
  private long windowStart;

  private long end;
  private long kept;
  private long position;
  private long lastGarbled = -1;
  private boolean ended;

  /** {@code head} is the content's {@link ContentKind#head}. */
  TextContent(InputStream in, String head, Charset charset) throws IOException {
    this.in = in;
    this.decoder = checked(charset, head).newDecoder();
    if (charAt(0) == '\uFEFF') {
      seek(1);
    }
  }

  /**
   * Refuses a character set that the content's first bytes rule out. Plain UTF-16 is given the byte
   * order of its mark, so that text encodes to its original bytes again.
   */
  private static Charset checked(Charset charset, String head) {
    boolean littleEndian = head.startsWith("\377\376") || head.matches("(?s)[^\0]\0[^\0]\0.*");
    boolean bigEndian = head.startsWith("\376\377") || head.matches("(?s)\0[^\0]\0[^\0].*");
    Charset shown =
        littleEndian ? StandardCharsets.UTF_16LE : bigEndian ? StandardCharsets.UTF_16BE : null;
    if (charset.equals(StandardCharsets.UTF_16)) {
      return shown == null ? StandardCharsets.UTF_16BE : shown;
    }
    shown = head.startsWith("\357\273\277") ? UTF_8 : shown;
    if (shown != null && !shown.equals(charset) && !charset.name().startsWith("UTF-32")) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "the content is in %s, but Character Set is %s. Set it to %1$s.", shown, charset));
    }
    return charset;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (!reaches(position)) {
      return -1;
    }
    int count = (int) Math.min(length, end - position);
    System.arraycopy(window, (int) (position - windowStart), into, offset, count);
    position += count;
    return count;
  }

  /** The offset at which the next {@link #read} begins. */
  long position() {
    return position;
  }

  /** Reads on from an offset that is still kept. */
  void seek(long offset) {
    position = offset;
  }

  /** Lets go of the text before an offset. */
  void keepFrom(long offset) {
    kept = offset;
  }

  /** The character at an offset that is still kept or yet to come, or -1 past the end. */
  int charAt(long offset) throws IOException {
    return reaches(offset) ? window[(int) (offset - windowStart)] : -1;
  }

  static boolean isLineBreak(int character) {
    return character == '\n' || character == '\r';
  }

  /** The offset of the first line break at or after an offset, or that of the end. */
  long lineEnd(long from) throws IOException {
    long offset = from;
    while (charAt(offset) >= 0 && !isLineBreak(charAt(offset))) {
      offset++;
    }
    return offset;
  }

  /** The offset of the line after the one that holds an offset. */
  long nextLine(long from) throws IOException {
    long lineEnd = lineEnd(from);
    int mark = charAt(lineEnd);
    return mark < 0 ? lineEnd : lineEnd + (mark == '\r' && charAt(lineEnd + 1) == '\n' ? 2 : 1);
  }

  String slice(long from, long to) {
    return new String(window, (int) (from - windowStart), (int) (to - from));
  }

  /**
   * False if nothing from an offset on has been garbled so far, which is the cheap and usual
   * answer.
   */
  boolean mayBeGarbled(long from) {
    return lastGarbled >= from;
  }

  static boolean isGarbled(String text) {
    return !RowPacker.isWellFormed(text);
  }

  /** The text with U+FFFD for each garbled byte, so that it can be shown. */
  static String readable(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    text.codePoints().forEach(point -> shown.appendCodePoint(isGarbled(point) ? '\uFFFD' : point));
    return shown.toString();
  }

  /** Why garbled text is rejected, as a clause. */
  String garbledReason() {
    return "has bytes that are not "
        + decoder.charset()
        + "; set Character Set to the file's, such as windows-1252 or GBK";
  }

  /** The bytes that a piece of the text was decoded from. */
  byte[] originalBytes(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int from = 0;
    for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
      if (isGarbled(text.codePointAt(i))) {
        bytes.write(text.substring(from, i).getBytes(decoder.charset()));
        bytes.write(text.charAt(i) - GARBLED);
        from = i + 1;
      }
    }
    bytes.write(text.substring(from).getBytes(decoder.charset()));
    return bytes.toByteArray();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private static boolean isGarbled(int codePoint) {
    return (codePoint & ~0xFF) == GARBLED;
  }

  private boolean reaches(long offset) throws IOException {
    while (offset >= end && !ended) {
      decodeChunk();
    }
    return offset < end;
  }

  private void decodeChunk() throws IOException {
    makeRoom();
    int count = in.read(undecoded.array(), undecoded.position(), undecoded.remaining());
    ended = count < 0;
    undecoded.limit(undecoded.position() + Math.max(0, count)).position(0);
    int filled = (int) (end - windowStart);
    CharBuffer out = CharBuffer.wrap(window, filled, window.length - filled);
    for (CoderResult result = decoder.decode(undecoded, out, ended);
        result.isError();
        result = decoder.decode(undecoded, out, ended)) {
      for (int i = 0; i < result.length(); i++) {
        lastGarbled = windowStart + out.position();
        out.put((char) (GARBLED + (undecoded.get() & 0xFF)));
      }
    }
    undecoded.compact();
    end = windowStart + out.position();
  }

  /** Leaves room for two characters from each byte of a chunk, which no character set exceeds. */
  private void makeRoom() {
    int length = (int) (end - kept);
    if (length > SizeLimits.RECORD) {
      throw new TooLong();
    }
    if (end - windowStart + 2 * CHUNK > window.length) {
      int needed = length + 2 * CHUNK;
      int most = (int) SizeLimits.RECORD + 2 * CHUNK;
      char[] next =
          needed > window.length / 4 * 3 && window.length < most
              ? new char[(int) Math.min(2L * needed, most)]
              : window;
      System.arraycopy(window, (int) (kept - windowStart), next, 0, length);
      window = next;
      windowStart = kept;
    }
  }

  /** Thrown when a record is past the limit. The source adds the line to the message. */
  static final class TooLong extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }
}
