package io.icefloe.nifi.convert.out;

import java.sql.Date;
import java.time.LocalDate;
import javax.annotation.Nullable;

/**
 * Caches the start of each day in the JVM's zone, as a {@code java.sql.Date} needs it. The calendar
 * calculation is slow, and the same dates tend to recur.
 */
final class Midnights {
  /** Enough slots for eleven consecutive years of dates without a collision. */
  private static final int SLOTS = 4096;

  private final long[] days = new long[SLOTS];
  private final long[] millis = new long[SLOTS];

  /** Returns null if the zone skipped the day, which must be in the Gregorian calendar. */
  @Nullable
  Date of(LocalDate day) {
    long key = (day.getYear() * 12L + day.getMonthValue()) * 31 + day.getDayOfMonth();
    int slot = (int) (key % SLOTS);
    if (days[slot] != key) {
      Date date = Date.valueOf(day);
      if (!date.toLocalDate().equals(day)) {
        return null;
      }
      days[slot] = key;
      millis[slot] = date.getTime();
    }
    return new Date(millis[slot]);
  }
}
