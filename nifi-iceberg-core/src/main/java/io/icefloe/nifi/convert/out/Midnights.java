package io.icefloe.nifi.convert.out;

import java.sql.Date;
import java.time.LocalDate;
import javax.annotation.Nullable;

/**
 * Caches the start of each day in the JVM's zone, as a {@code java.sql.Date} needs it. The calendar
 * calculation is slow, and the same dates tend to recur. Thread-safe.
 */
final class Midnights {
  /** Enough slots for eleven consecutive years of dates without a collision. */
  private static final int SLOTS = 4096;

  /** Threads may race for a slot. Each then sees one whole entry or another, and checks its day. */
  private final Midnight[] known = new Midnight[SLOTS];

  /** Returns null if the zone skipped the day, which must be in the Gregorian calendar. */
  @Nullable
  Date of(LocalDate day) {
    long key = (day.getYear() * 12L + day.getMonthValue()) * 31 + day.getDayOfMonth();
    int slot = (int) (key % SLOTS);
    Midnight midnight = known[slot];
    if (midnight == null || midnight.day != key) {
      Date date = Date.valueOf(day);
      if (!date.toLocalDate().equals(day)) {
        return null;
      }
      midnight = new Midnight(key, date.getTime());
      known[slot] = midnight;
    }
    return new Date(midnight.millis);
  }

  private static final class Midnight {
    final long day;
    final long millis;

    Midnight(long day, long millis) {
      this.day = day;
      this.millis = millis;
    }
  }
}
