package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.convert.SizeLimits;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Looks through large text content for a value that is past the size limits. NiFi's readers hold
 * several copies of a value before they hand it over, and would run the whole JVM out of memory
 * first.
 */
final class OversizedText {
  private static final int BUFFER = 64 << 10;

  private final boolean json;
  private final char separator;
  private boolean inString;
  private boolean escaped;
  private long run;

  private OversizedText(ReaderKind kind) {
    this.json = kind == ReaderKind.JSON;
    this.separator = kind == ReaderKind.XML ? '<' : '\n';
  }

  /** Throws a fault if a JSON string, CSV line or XML text node exceeds the limit for a record. */
  static void refuse(Supplier<InputStream> content, long size, ReaderKind kind) {
    if (size <= SizeLimits.RECORD || kind == ReaderKind.OTHER) {
      return;
    }
    OversizedText text = new OversizedText(kind);
    byte[] buffer = new byte[BUFFER];
    try (InputStream in = content.get()) {
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        // A separator ends every run, so only what follows the buffer's last one can be part of a
        // long run.
        int from = Math.max(0, ArrayUtils.lastIndexOf(buffer, (byte) text.separator, count - 1));
        for (int i = from; i < count; i++) {
          text.run = text.continuesRun(buffer[i]) ? text.run + 1 : 0;
        }
        if (text.run > SizeLimits.RECORD) {
          throw SizeLimits.exceeded("a record", SizeLimits.RECORD);
        }
      }
    } catch (IOException e) {
      throw ReadFaults.reader(e, 0);
    }
  }

  private boolean continuesRun(byte next) {
    if (!json) {
      return next != separator && next != '\r';
    }
    // A JSON string cannot contain a line break, so the state is reset at each one. That limits the
    // effect of a stray quote in a comment to its own line.
    if (next == '\n' || (next == '"' && !escaped)) {
      inString = next == '"' && !inString;
    }
    escaped = next == '\\' && !escaped;
    return inString;
  }
}
