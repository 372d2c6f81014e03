package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each operation is cut short at each call to the catalog or storage, and then run again. */
class MaintenanceInterruptionTest {
  private static final List<String> OPERATIONS =
      List.of("COMPACT", "REWRITE_MANIFESTS", "EXPIRE_SNAPSHOTS", "REMOVE_ORPHANS", "ROLLBACK");

  private enum Cut {
    /** One call fails. */
    FAULT,
    /** A call and all later ones fail, so nothing is cleaned up. */
    CRASH,
    /** The processor is stopped. */
    STOP
  }

  @TempDir Path folder;
  @TempDir Path backup;
  private MaintainFlow flow;

  static Stream<Arguments> everyCut() {
    return OPERATIONS.stream()
        .flatMap(operation -> Stream.of(Cut.values()).map(cut -> Arguments.of(operation, cut)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"COMPACT", "EXPIRE_SNAPSHOTS"})
  void everySnapshotReadsAsBeforeAfterAFaultAtSomeSteps(String operation) throws IOException {
    interrupt(operation, Cut.FAULT, 9);
  }

  @Tag("full")
  @ParameterizedTest
  @MethodSource("everyCut")
  void everySnapshotReadsAsBeforeAfterACutAtAnyStep(String operation, Cut cut) throws IOException {
    interrupt(operation, cut, 1);
  }

  private void interrupt(String operation, Cut cut, int stride) throws IOException {
    long target = prepare(operation);
    Map<Long, List<String>> before = flow.rowsBySnapshot();
    List<String> start = before.get(flow.current());
    List<String> goal = operation.equals("ROLLBACK") ? before.get(target) : start;
    FileUtils.copyDirectory(flow.root().toFile(), backup.toFile());
    JsonNode whole = flow.run(operation).get("after");

    int step = 0;
    for (boolean reached = true; reached; step += stride) {
      FileUtils.deleteDirectory(flow.root().toFile());
      FileUtils.copyDirectory(backup.toFile(), flow.root().toFile());
      AtomicBoolean hit = arm(cut, step);
      flow.trigger();
      flow.faults.mend();
      reached = hit.get();

      String where = operation + ", " + cut + " at step " + step;
      assertThat(flow.errors()).as(where).isEmpty();
      flow.rowsBySnapshot()
          .forEach(
              (id, rows) -> assertThat(rows).as(where).isEqualTo(before.getOrDefault(id, start)));

      JsonNode after = flow.run(operation).get("after");
      for (String count : List.of("dataFiles", "deleteFiles")) {
        assertThat(after.get(count)).as(where).isEqualTo(whole.get(count));
      }
      assertThat(flow.rows()).as(where).containsExactlyInAnyOrderElementsOf(goal);
    }
    assertThat(step).isGreaterThan(5);
  }

  private AtomicBoolean arm(Cut cut, int step) {
    return switch (cut) {
      case FAULT -> flow.faults.failAt(step);
      case CRASH -> flow.faults.crashAt(step);
      case STOP -> {
        AtomicBoolean reached = new AtomicBoolean();
        AtomicInteger steps = new AtomicInteger();
        flow.faults.onStep(
            name -> {
              if (steps.getAndIncrement() == step) {
                reached.set(true);
                ((MaintainIceberg) flow.runner.getProcessor()).updateScheduledFalse();
              }
            });
        yield reached;
      }
    };
  }

  /** Gives every operation something to do, and returns an early, tagged snapshot. */
  private long prepare(String operation) throws IOException {
    flow = new MaintainFlow(folder);
    flow.create(BY_REGION).updateProperties().set("write.format.default", "avro").commit();
    DataFile input =
        flow.append("1,eu,a", "2,eu,b", "3,eu,c", "9,us,z").stream()
            .filter(f -> f.recordCount() == 3)
            .findAny()
            .orElseThrow();
    long first = flow.current();
    flow.table().manageSnapshots().createTag("first", first).commit();
    flow.append("4,eu,d");
    flow.deleteKey(0, "1,eu,");
    flow.deletePosition(input, 1);
    if (operation.equals("EXPIRE_SNAPSHOTS")) {
      flow.run("COMPACT");
    }
    flow.plant("data/x.parquet");
    flow.plant("metadata/y.avro");
    flow.age();
    flow.set("snapshot-id", "" + first, "max-snapshot-age", "0 sec");
    return first;
  }
}
