package io.icefloe.nifi.convert.out;

import java.sql.Date;
import java.time.LocalDate;
import javax.annotation.Nullable;

/** When days begin in the JVM's zone. Its calendar is slow and days repeat, so this remembers. */
final class Midnights {
  /** Eleven years without a clash. */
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
