package io.icefloe.nifi.processors.support;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.processor.DataUnit;

/** Parses numbers as they are typed into properties. Each method throws a fault for other text. */
public final class Numerals {
  private Numerals() {}

  public static long bytes(String text) {
    String size = text.trim().toUpperCase(Locale.ROOT);
    Long bytes = Longs.tryParse(size);
    if (bytes == null && DataUnit.DATA_SIZE_PATTERN.matcher(size).matches()) {
      bytes = DataUnit.parseDataSize(size, DataUnit.B).longValue();
    }
    if (bytes == null || bytes <= 0) {
      throw refuse(text, "a size. Write it like 256 MB, or in bytes.");
    }
    return bytes;
  }

  public static long snapshotId(String text) {
    Long id = Longs.tryParse(text.trim());
    if (id == null) {
      throw refuse(
          text,
          "a snapshot ID. Give a whole number. To see the IDs, add $snapshots to the"
              + " table's name and read that with ScanIceberg.");
    }
    return id;
  }

  public static long maxRecords(String text) {
    Long limit = Longs.tryParse(text.trim());
    if (limit == null || limit < 1) {
      throw refuse(text, "a count above zero. Change Max Records, or unset it for no limit.");
    }
    return limit;
  }

  private static Fault refuse(String text, String wanted) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING, "\"" + StringUtils.abbreviate(text, 60) + "\" is not " + wanted);
  }
}
