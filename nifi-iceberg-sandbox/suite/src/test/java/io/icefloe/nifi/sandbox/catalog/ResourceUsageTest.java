package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.LongStream;
import org.apache.iceberg.io.CloseableGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** LifecycleIT's measure can fail, and then says what leaked. */
class ResourceUsageTest {
  private record Leaked(long number) {}

  @Test
  void reportsTheThreadsHandlesAndObjectsThatLeaked(@TempDir Path folder) throws IOException {
    ResourceUsage before = ResourceUsage.now();
    var pool =
        (ThreadPoolExecutor) Executors.newFixedThreadPool(20, work -> new Thread(work, "leaked-7"));
    try (CloseableGroup leaks = new CloseableGroup()) {
      leaks.addCloseable((Closeable) pool::shutdown);
      pool.prestartAllCoreThreads();
      for (int i = 0; i < 40; i++) {
        leaks.addCloseable(Files.newOutputStream(folder.resolve("leaked")));
      }
      List<Leaked> objects = LongStream.range(0, 300_000).mapToObj(Leaked::new).toList();

      assertThatThrownBy(() -> ResourceUsage.now().assertWithin(before, "test"))
          .hasMessageContainingAll("leaked-# x 20", "Handles after the test", "$Leaked x ");
      Reference.reachabilityFence(objects);
    }
  }
}
