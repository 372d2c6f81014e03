package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.primitives.Ints;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** What this JVM holds, counted by kind so that a failure can name what grew. */
record ResourceUsage(
    Multiset<String> threads,
    long handleCount,
    Multiset<String> handles,
    Multiset<String> heapBytes) {
  private static final int MORE_THREADS = 10;
  private static final int MORE_HANDLES = 20;
  private static final int MORE_HEAP_KILOBYTES = 4096;
  private static final int KINDS_SHOWN = 10;
  private static final Pattern HISTOGRAM_ROW = Pattern.compile("\\d+: +\\d+ +(\\d+) +(\\S+)");

  static ResourceUsage now() {
    Multiset<String> heapBytes = settledHeap();
    Multiset<String> threads = HashMultiset.create();
    Thread.getAllStackTraces().keySet().forEach(thread -> threads.add(kind(thread.getName())));
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return new ResourceUsage(threads, system.getOpenFileDescriptorCount(), openFiles(), heapBytes);
  }

  ResourceUsage withSmallerHeapOf(ResourceUsage other) {
    return other.heapKilobytes() < heapKilobytes()
        ? new ResourceUsage(threads, handleCount, handles, other.heapBytes)
        : this;
  }

  /** Fails with every count that grew too much, and with the kinds that it gained. */
  void assertWithin(ResourceUsage before, String work) {
    assertSoftly(
        softly -> {
          softly
              .assertThat(threads.size())
              .as("Threads after the %s, which added %s", work, growth(before.threads, threads))
              .isLessThanOrEqualTo(before.threads.size() + MORE_THREADS);
          softly
              .assertThat(handleCount)
              .as("Handles after the %s, which added %s", work, growth(before.handles, handles))
              .isLessThanOrEqualTo(before.handleCount + MORE_HANDLES);
          softly
              .assertThat(heapKilobytes())
              .as(
                  "KB of heap after the %s, which added bytes of %s",
                  work, growth(before.heapBytes, heapBytes))
              .isLessThanOrEqualTo(before.heapKilobytes() + MORE_HEAP_KILOBYTES);
        });
  }

  private long heapKilobytes() {
    return heapBytes.size() >> 10;
  }

  /** The kinds that gained most, each with its gain. */
  private static List<Multiset.Entry<String>> growth(
      Multiset<String> before, Multiset<String> after) {
    return Multisets.copyHighestCountFirst(Multisets.difference(after, before)).entrySet().stream()
        .limit(KINDS_SHOWN)
        .toList();
  }

  @Override
  public String toString() {
    return "%d threads, %d handles, %d KB".formatted(threads.size(), handleCount, heapKilobytes());
  }

  /**
   * Iceberg's streams have finalizers, so their buffers go only in a collection that follows their
   * finalization. Another thread queues them for it, and on a busy machine that thread may be late.
   */
  private static Multiset<String> settledHeap() {
    Multiset<String> heap = liveBytesByClass();
    while (true) {
      System.runFinalization();
      Multiset<String> next = liveBytesByClass();
      if (next.size() >= heap.size()) {
        return heap;
      }
      heap = next;
    }
  }

  /** Collects and counts in one pause, so that only live objects are counted. */
  private static Multiset<String> liveBytesByClass() {
    String histogram;
    try {
      histogram =
          (String)
              ManagementFactory.getPlatformMBeanServer()
                  .invoke(
                      new ObjectName("com.sun.management:type=DiagnosticCommand"),
                      "gcClassHistogram",
                      new Object[] {new String[0]},
                      new String[] {String[].class.getName()});
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
    Multiset<String> bytes = HashMultiset.create();
    HISTOGRAM_ROW
        .matcher(histogram)
        .results()
        .forEach(row -> bytes.add(row.group(2), Ints.checkedCast(Long.parseLong(row.group(1)))));
    return bytes;
  }

  /** Only Linux says what the handles are. Elsewhere they are counted but not named. */
  private static Multiset<String> openFiles() {
    Multiset<String> targets = HashMultiset.create();
    File[] handles = new File("/proc/self/fd").listFiles();
    for (File handle : handles == null ? new File[0] : handles) {
      try {
        targets.add(kind(Files.readSymbolicLink(handle.toPath()).toString()));
      } catch (IOException closed) {
        // It was closed after the listing, as the listing's own handle always is.
      }
    }
    return targets;
  }

  /** A name without the numbers that tell one of its kind from another. */
  private static String kind(String name) {
    return name.replaceAll("\\p{XDigit}*\\d\\p{XDigit}*", "#");
  }
}
