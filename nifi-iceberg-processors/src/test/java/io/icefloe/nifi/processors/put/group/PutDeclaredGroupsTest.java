package io.icefloe.nifi.processors.put.group;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.fragmentAttributes;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static io.icefloe.nifi.processors.testing.PutFlow.splitAttributes;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups that Group ID and Group Size describe. */
class PutDeclaredGroupsTest {
  private PutFlow flow;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new PutFlow(folder);
    flow.create(FLAT, 2);
    flow.seed("9,eu,old");
    flow.set("write-mode", "OVERWRITE", "group-id", "${run}", "group-size", "${size}");
  }

  @Test
  void groupIsOneCommitWhateverItsFragmentAttributesSay() {
    member("monday", 3, "1,eu,a");
    member("monday", 3, "1,eu,a");
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("staged", 2);
    assertThat(flow.rows()).containsExactly("9,eu,old");

    member("monday", 3, "2,eu,b");
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "1,eu,a", "2,eu,b");
    assertThat(flow.snapshots()).hasSize(2);
    assertThat(flow.files("_nifi")).isEmpty();
  }

  @Test
  void flowFileThatComesAgainIsCountedAndWrittenOnce() {
    MockFlowFile first = member("monday", 2, "1,eu,a");
    flow.run();
    flow.runner.enqueue(first);
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("staged", 1);

    member("monday", 2, "2,eu,b");
    flow.run();
    flow.runner.enqueue(first);
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
  }

  @Test
  void splitThatAScanEmitsAgainIsCountedOnce() {
    flow.set("group-id", "${iceberg.scan.id}", "group-size", "${fragment.count}");
    flow.runner.enqueue(json("1,eu,a"), splitAttributes("scan", 0, 2));
    flow.runner.enqueue(json("1,eu,a"), splitAttributes("scan", 0, 2));
    flow.runner.enqueue(json("2,eu,b"), splitAttributes("scan", 1, 2));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void idThatIsUsedForASecondRunIsRefused(int size) {
    IntStream.range(0, size).forEach(i -> member("daily", size, i + ",eu,a"));
    flow.run();

    member("daily", size, "0,eu,a");
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("its own Group ID");
  }

  @Test
  void portsCountOfAQueryThatMayStillRunIsRefused() {
    flow.set("group-size", "${batch.output.rows}");
    flow.runner.enqueue(
        json("1,eu,a"),
        Map.of(
            "run",
            "monday",
            "batch.output.rows",
            "1",
            "fragment.identifier",
            "query",
            "fragment.index",
            "0"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("let the query give the count");
    assertThat(flow.rows()).containsExactly("9,eu,old");
  }

  @Test
  void sizeThatIsTooSmallCommitsNothing() {
    IntStream.range(0, 3).forEach(i -> member("monday", 2, i + ",eu,a"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("has 3 FlowFiles");
    assertThat(flow.rows()).containsExactly("9,eu,old");
  }

  @Test
  void upsertAppliesTheGroupInTheOrderOfArrival() {
    flow.set("write-mode", "UPSERT", "key-columns", "id");
    // NiFi numbers the FlowFiles that it queues in one millisecond, and the mock does not.
    IntStream.range(0, 12).forEach(i -> member("monday", 12, "9,eu,v" + i).setEnqueuedIndex(i));
    flow.run();

    assertThat(flow.rows()).containsExactly("9,eu,v11");
    assertThat(flow.snapshots()).hasSize(2);
  }

  @Test
  void groupsThatAreInterleavedAreKeptApart() {
    flow.set("write-mode", "APPEND");
    member("a", 2, "1,eu,a");
    member("b", 2, "2,eu,b");
    member("a", 2, "3,eu,a");
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("9,eu,old", "1,eu,a", "3,eu,a");
  }

  @ParameterizedTest
  @CsvSource({
    "monday,'',Group Size is set but",
    "monday,many,Group Size is",
    "'',2,Group ID is set but"
  })
  void valueThatNamesNoGroupIsRefused(String id, String size, String words) {
    flow.runner.enqueue(json("1,eu,a"), Map.of("run", id, "size", size));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains(words);
  }

  @Test
  void propertiesAreValidOnlyTogetherAndWhereGroupsAreFormed() {
    assertThat(flow.isValid()).isTrue();
    assertThat(flow.set("batch-by", "QUEUE").isValid()).isFalse();
    assertThat(flow.set("batch-by", "AUTO", "group-size", "0").isValid()).isFalse();
    flow.runner.removeProperty("group-size");
    assertThat(flow.isValid()).isFalse();
  }

  private MockFlowFile member(String run, int size, String row) {
    Map<String, String> attributes = fragmentAttributes("inherited", 0, 1);
    attributes.putAll(Map.of("run", run, "size", "" + size));
    return flow.runner.enqueue(json(row), attributes);
  }
}
