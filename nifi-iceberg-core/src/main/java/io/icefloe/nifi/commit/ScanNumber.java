package io.icefloe.nifi.commit;

import com.google.common.hash.Hashing;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.iceberg.SnapshotRef;

/**
 * A changelog scan's place among the scans of its source. Snapshot ids cannot serve: they have no
 * order, and a scan that finds nothing passes over some without telling anyone.
 */
public final class ScanNumber {
  /** Oldest first. It means something only for scans of one {@link #source}. */
  public static final Comparator<ScanNumber> ORDER =
      Comparator.<ScanNumber>comparingLong(scan -> scan.since)
          .thenComparingLong(scan -> scan.number);

  private static final String FORMAT = "version=1,source=%s,since=%s,scan=%s,after=%s";
  private static final String NUMBER = "(\\d{1,18})";
  private static final Pattern PATTERN =
      Pattern.compile(String.format(FORMAT, "([0-9a-f]{16})", NUMBER, NUMBER, NUMBER));

  private final String source;

  /**
   * When the source began to number its scans. The numbering starts again when its state is
   * cleared.
   */
  private final long since;

  private final long number;

  /** The last scan before this one that was not abandoned, or 0 if there is none. */
  private final long after;

  private ScanNumber(String source, long since, long number, long after) {
    this.source = source;
    this.since = since;
    this.number = number;
    this.after = after;
  }

  /**
   * The number of a source's first scan. A source is known by the table's name and not its UUID, so
   * it stays the same when the table is created again.
   */
  public static ScanNumber first(String processorId, String table, @Nullable String ref) {
    String name =
        String.join(
            "\n",
            processorId,
            table.toLowerCase(Locale.ROOT),
            ref == null ? SnapshotRef.MAIN_BRANCH : ref);
    String source = Hashing.sha256().hashUnencodedChars(name).toString().substring(0, 16);
    return new ScanNumber(source, System.currentTimeMillis(), 1, 0);
  }

  /** Parses the stored form. {@code where} says where the text was found, for the error message. */
  public static ScanNumber parse(String text, String where) {
    ScanNumber scan = tryParse(text);
    if (scan == null) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          String.format(
              "%s is \"%s\", which is not a scan number of version 1. If a newer release of this"
                  + " bundle wrote it, install that release; if it was edited, restore it.",
              where, text));
    }
    return scan;
  }

  public static @Nullable ScanNumber tryParse(@Nullable String text) {
    Matcher parts = text == null ? null : PATTERN.matcher(text.trim());
    if (parts == null || !parts.matches()) {
      return null;
    }
    return new ScanNumber(
        parts.group(1),
        Long.parseLong(parts.group(2)),
        Long.parseLong(parts.group(3)),
        Long.parseLong(parts.group(4)));
  }

  /** The number of the scan that goes on from where this one ends. */
  public ScanNumber successor() {
    return new ScanNumber(source, since, number + 1, number);
  }

  /** The number of a scan that begins where this one did, as this one was abandoned. */
  public ScanNumber replacement() {
    return new ScanNumber(source, since, number + 1, after);
  }

  public String source() {
    return source;
  }

  long number() {
    return number;
  }

  boolean isOfSameCount(ScanNumber other) {
    return since == other.since;
  }

  /** Whether a scan is missing between {@code last}, if there is one, and this one. */
  boolean isEarlyAfter(@Nullable ScanNumber last) {
    return after > 0
        && (last == null || last.since < since || (last.since == since && last.number < after));
  }

  @Override
  public String toString() {
    return String.format(FORMAT, source, since, number, after);
  }
}
