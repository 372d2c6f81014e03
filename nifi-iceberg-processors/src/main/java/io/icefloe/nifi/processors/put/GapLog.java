package io.icefloe.nifi.processors.put;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.icefloe.nifi.commit.AppliedScans.Gap;
import java.time.Duration;
import org.apache.nifi.logging.ComponentLog;

/**
 * Tells of changelog scans that wait for an earlier one. A short wait is normal in a cluster, so
 * only one that lasts becomes a bulletin.
 */
public final class GapLog {
  private final ComponentLog log;
  private final Duration patience;
  private final Cache<String, Long> lastTold = CacheBuilder.newBuilder().maximumSize(1000).build();

  public GapLog(ComponentLog log, Duration patience) {
    this.log = log;
    this.patience = patience;
  }

  public void met(String table, Gap gap) {
    String key = table + " " + gap.id();
    long now = System.nanoTime();
    Long told = lastTold.asMap().putIfAbsent(key, now);
    if (told == null) {
      log.info("{}: {}", table, gap.getMessage());
    } else if (now - told >= patience.toNanos()) {
      lastTold.put(key, now);
      log.warn("{}: {}", table, gap.getMessage());
    }
  }
}
