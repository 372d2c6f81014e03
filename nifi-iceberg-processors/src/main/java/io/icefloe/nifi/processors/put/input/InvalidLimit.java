package io.icefloe.nifi.processors.put.input;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.value.NumberConverters;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.math.BigDecimal;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/** How many bad records a FlowFile or a group may have: a count, or else a share. */
public final class InvalidLimit {
  private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

  private final long count;
  private final @Nullable BigDecimal percent;

  public InvalidLimit(@Nullable String count, @Nullable String percent) {
    this.count = count == null ? 0 : parseCount(count);
    this.percent = percent == null ? null : parsePercent(percent);
  }

  static long parseCount(String text) {
    Long count = Longs.tryParse(text.trim());
    if (count == null || count < 0) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "\"" + text + "\" is not a whole number of 0 or more.");
    }
    return count;
  }

  static BigDecimal parsePercent(String text) {
    BigDecimal percent = NumberConverters.exact(StringUtils.removeEnd(text.trim(), "%"));
    if (percent == null || percent.signum() < 0 || percent.compareTo(HUNDRED) > 0) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "\"" + text + "\" is not a number from 0 to 100.");
    }
    return percent;
  }

  public boolean allowsAny() {
    return percent == null ? count > 0 : percent.signum() > 0;
  }

  /**
   * Checks the counts of input that is not yet fully read. A percentage above zero cannot be judged
   * until the end, because more good records may follow.
   */
  public void checkSoFar(RecordCounts counts) {
    if (percent == null || percent.signum() == 0) {
      check(counts);
    }
  }

  /**
   * Throws if there are too many bad records. The fault's direct cause is a {@link BadRecord}, so
   * that callers can tell it from a fault about unreadable content.
   */
  public void check(RecordCounts counts) {
    long invalid = counts.invalid();
    long total = counts.records() + invalid;
    boolean within =
        percent == null
            ? invalid <= count
            : BigDecimal.valueOf(invalid, -2).compareTo(percent.multiply(BigDecimal.valueOf(total)))
                <= 0;
    if (within) {
      return;
    }
    String first = Objects.toString(counts.firstReason(), "a record is bad");
    String setting = percent == null ? "Max Invalid Records" : "Max Invalid Percent";
    String message;
    if (!allowsAny()) {
      message =
          first
              + ". Fix the record, or raise "
              + setting
              + " to send such records to the relationship invalid.";
    } else {
      String excess =
          percent == null
              ? "more records are bad than the " + count
              : invalid
                  + " of "
                  + total
                  + " records are bad, more than the "
                  + percent.toPlainString()
                  + "%";
      message =
          String.format(
              "%s that %s allows. The first is %s. Fix them, or raise the limit.",
              excess, setting, first);
    }
    throw Fault.permanent(ErrorCode.BAD_RECORDS, message, new BadRecord(null, first));
  }
}
