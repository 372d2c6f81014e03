package io.icefloe.nifi.sandbox.bench;

import com.google.common.math.Quantiles;
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Measures CPU time, with that of the collector, the compiler and child processes, and heap. */
final class Meter {
  private static final Set<String> HEAP =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .map(MemoryPoolMXBean::getName)
          .collect(Collectors.toSet());
  private static final int NAP_MILLIS = 40;
  private static final int MOST_NAPS = 100;
  private static final AtomicLong PEAK = new AtomicLong();

  static {
    for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector)
          .addNotificationListener(
              (event, unused) -> collected((CompositeData) event.getUserData()), null, null);
    }
  }

  private final boolean inChild;
  private final double cpu;
  private final long start;

  /** Starts to measure either this JVM or the servers that it has started. */
  Meter(boolean inChild) throws InterruptedException {
    System.gc();
    this.inChild = inChild;
    awaitIdle();
    PEAK.set(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    cpu = cpuSeconds();
    start = System.nanoTime();
  }

  Reading stop() throws InterruptedException {
    double wall = (System.nanoTime() - start) / 1e9;
    if (!inChild) {
      awaitIdle();
    }
    return new Reading(cpuSeconds() - cpu, wall, PEAK.get() / 1e6);
  }

  /** The compiler goes on with a contender's code after its lap, and that lap pays for it. */
  private void awaitIdle() throws InterruptedException {
    for (int nap = 0; nap < MOST_NAPS; nap++) {
      double before = cpuSeconds();
      Thread.sleep(NAP_MILLIS);
      if (cpuSeconds() == before) {
        return;
      }
    }
  }

  private double cpuSeconds() {
    ProcessHandle self = ProcessHandle.current();
    return (inChild ? self.descendants() : Stream.of(self))
            .mapToLong(p -> p.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
            .sum()
        / 1e9;
  }

  private static void collected(CompositeData event) {
    var pools = GarbageCollectionNotificationInfo.from(event).getGcInfo().getMemoryUsageAfterGc();
    PEAK.accumulateAndGet(HEAP.stream().mapToLong(p -> pools.get(p).getUsed()).sum(), Math::max);
  }

  /** Seconds, and the most megabytes that any collection left on this JVM's heap. */
  record Reading(double cpu, double wall, double heap) {
    static Reading median(List<Reading> readings) {
      return new Reading(
          median(readings, Reading::cpu),
          median(readings, Reading::wall),
          median(readings, Reading::heap));
    }

    private static double median(List<Reading> readings, ToDoubleFunction<Reading> part) {
      return Quantiles.median().compute(readings.stream().mapToDouble(part).toArray());
    }
  }
}
