package io.icefloe.nifi.table.types;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;

/**
 * Timestamps as microseconds since 1970. Iceberg's {@code DateTimeUtil} goes through {@code
 * ChronoUnit}, which is slow and on some JDKs overflows 292 years from 1970. No release changes it.
 */
public final class EpochMicros {
  private EpochMicros() {}

  public static long of(LocalDateTime time) {
    return of(time.toEpochSecond(ZoneOffset.UTC), time.get(ChronoField.NANO_OF_SECOND));
  }

  public static long of(Instant instant) {
    return of(instant.getEpochSecond(), instant.getNano());
  }

  private static long of(long seconds, int nanos) {
    return seconds * 1_000_000 + nanos / 1000;
  }

  public static LocalDateTime toLocal(long micros) {
    int nanos = (int) Math.floorMod(micros, 1_000_000L) * 1000;
    return LocalDateTime.ofEpochSecond(Math.floorDiv(micros, 1_000_000L), nanos, ZoneOffset.UTC);
  }
}
