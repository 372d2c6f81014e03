package io.icefloe.nifi.jobs.script;

import java.math.BigDecimal;

/** A job's {@code errorLimit} and {@code speed}. Zero stands for a setting that is absent. */
public final class Limits {
  private static final int MAX_CHANNELS = 256;

  private final long badRecords;
  private final BigDecimal badPercent;
  private final int channels;
  private final long bytesPerSecond;
  private final long recordsPerSecond;

  Limits(Node setting) {
    Node errors = setting.get("errorLimit");
    Node count = errors.get("record");
    Node share = errors.get("percentage");
    badRecords = whole(count);
    if (badRecords < 0) {
      count.problem("must be 0 or more.");
    }
    badPercent = count.isEmpty() ? percent(share) : BigDecimal.ZERO;
    if (!count.isEmpty() && !share.isEmpty()) {
      share.note("does not apply, because \"record\" is set.");
    } else if (count.isEmpty() && share.isEmpty()) {
      errors.note("is not set, so one bad record fails a run.");
    }
    Node speed = setting.get("speed");
    Node channel = speed.get("channel");
    long asked = Math.max(0, whole(channel));
    channels = (int) Math.min(asked, MAX_CHANNELS);
    if (asked > channels) {
      channel.note("is lowered to " + MAX_CHANNELS + ", the most threads that a scan takes.");
    }
    bytesPerSecond = Math.max(0, whole(speed.get("byte")));
    recordsPerSecond = Math.max(0, whole(speed.get("record")));
  }

  private static long whole(Node node) {
    BigDecimal number = node.number();
    try {
      return number == null ? 0 : number.longValueExact();
    } catch (ArithmeticException e) {
      node.problem("must be a whole number of at most 18 digits.");
      return 0;
    }
  }

  private static BigDecimal percent(Node node) {
    BigDecimal fraction = node.number();
    if (fraction == null) {
      return BigDecimal.ZERO;
    }
    if (fraction.signum() < 0 || fraction.compareTo(BigDecimal.ONE) > 0) {
      node.problem("must be a fraction from 0 to 1, such as 0.02 for 2%.");
    }
    return fraction.movePointRight(2).stripTrailingZeros();
  }

  public long badRecords() {
    return badRecords;
  }

  /** From 0 to 100. */
  public BigDecimal badPercent() {
    return badPercent;
  }

  public int channels() {
    return channels;
  }

  public long bytesPerSecond() {
    return bytesPerSecond;
  }

  public long recordsPerSecond() {
    return recordsPerSecond;
  }
}
