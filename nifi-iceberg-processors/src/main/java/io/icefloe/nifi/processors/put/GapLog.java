package io.icefloe.nifi.processors.put;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.icefloe.nifi.commit.AppliedScans.Gap;
import java.time.Duration;
import org.apache.nifi.logging.ComponentLog;

/**
 * Logs changelog scans that are waiting for an earlier scan. A short wait is normal in a cluster,
 * so only a long one becomes a warning, and thus a bulletin.
 */
public final class GapLog {
  private final ComponentLog log;
  private final Duration warnAfter;
  private final Cache<String, Long> lastLogged =
      CacheBuilder.newBuilder().maximumSize(1000).build();

  public GapLog(ComponentLog log, Duration warnAfter) {
    this.log = log;
    this.warnAfter = warnAfter;
  }

  public void report(String table, Gap gap) {
    String key = table + " " + gap.id();
    long now = System.nanoTime();
    Long logged = lastLogged.asMap().putIfAbsent(key, now);
    if (logged == null) {
      log.info("{}: {}", table, gap.getMessage());
    } else if (now - logged >= warnAfter.toNanos()) {
      lastLogged.put(key, now);
      log.warn("{}: {}", table, gap.getMessage());
    }
  }
}
