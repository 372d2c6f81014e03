package io.icefloe.nifi.processors.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Prints the figures of docs/maintenance.md for a young table and an old one: what one more commit,
 * an empty poll and a small position upsert cost. It runs only when asked for by name.
 */
class AgeBenchmark {
  private static final int COMMITS_PER_RUN = 100;
  private static final int LAPS = 41;

  @TempDir Path folder;

  @Test
  void costAfterFewAndAfterManyCommits() {
    List<Aged> tables =
        List.of(new Aged(folder.resolve("young"), 200), new Aged(folder.resolve("old"), 2000));
    Map<String, Consumer<Aged>> steps = new LinkedHashMap<>();
    steps.put("empty poll", Aged::poll);
    steps.put("one more commit", Aged::append);
    steps.put("position upsert of 4 rows", Aged::upsert);
    steps.forEach(
        (name, step) -> {
          long[][] nanos = new long[2][LAPS];
          // The two take turns, so that both meet the same compiler and the same neighbours.
          for (int lap = -LAPS; lap < LAPS; lap++) {
            for (int table = 0; table < 2; table++) {
              long start = System.nanoTime();
              step.accept(tables.get(table));
              nanos[table][Math.max(0, lap)] = System.nanoTime() - start;
            }
          }
          double young = median(nanos[0]);
          double old = median(nanos[1]);
          System.out.printf("%s: %.1f ms, %.1f ms, %.2f times%n", name, young, old, old / young);
          assertThat(old / young).as(name).isLessThan(1.5);
        });
    assertThat(tables).allSatisfy(aged -> assertThat(aged.appends.rows()).hasSize(aged.rows));
  }

  private static double median(long[] nanos) {
    return LongStream.of(nanos).sorted().toArray()[nanos.length / 2] / 1e6;
  }

  /**
   * A table that PutIceberg has created and filled a row at a time, with ROUTINE running beside it.
   */
  private static final class Aged {
    final PutFlow appends;
    final PutFlow upserts;
    final ScanFlow increments;
    int rows;

    Aged(Path folder, int commits) {
      appends = new PutFlow(folder).set("create-table", "true");
      upserts =
          new PutFlow(folder)
              .set(
                  "write-mode",
                  "UPSERT",
                  "key-columns",
                  "id",
                  "upsert-strategy",
                  "POSITION_DELETES");
      MaintainFlow routine =
          new MaintainFlow(folder)
              .set("max-snapshot-age", "0 sec", "min-snapshots", "" + COMMITS_PER_RUN);
      while (rows < commits) {
        append();
        if (rows % COMMITS_PER_RUN == 0) {
          routine.run("ROUTINE");
        }
      }
      increments =
          ScanFlow.scan(appends.warehouse)
              .set("scan-mode", "INCREMENTAL")
              .set("start-from", "NOW")
              .start();
    }

    void append() {
      appends.put(rows++ + ",eu,a");
    }

    void upsert() {
      upserts.put("1,eu,b", "50,eu,b", "120,eu,b", "190,eu,b");
    }

    void poll() {
      assertThat(increments.trigger()).isEmpty();
    }
  }
}
