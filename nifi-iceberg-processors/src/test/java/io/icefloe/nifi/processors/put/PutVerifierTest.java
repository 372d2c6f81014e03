package io.icefloe.nifi.processors.put;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PutVerifierTest {
  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder);
  }

  @Test
  void missingTableIsAFailureUnlessItIsToBeCreated() {
    assertThat(verify())
        .singleElement()
        .asString()
        .startsWith("FAILED Table")
        .contains("does not exist", "Create Table");

    flow.set("create-table", "true");

    assertThat(verify()).singleElement().asString().startsWith("SUCCESSFUL Table");
  }

  @Test
  void saysThatTheContentIsReadAsAvroWhenThereIsNoReader() {
    flow.create(PartitionSpec.unpartitioned(), 2);
    assertThat(verify()).noneMatch(step -> step.contains("Avro"));

    flow.runner.removeProperty(InputProperties.READER);

    assertThat(verify()).anyMatch(step -> step.contains("will be read as Avro"));
  }

  @Test
  void failedStepComesFirst() {
    flow.create(PartitionSpec.unpartitioned(), 2);
    flow.set("write-mode", "UPSERT", "key-columns", "nope");

    assertThat(verify())
        .extracting(step -> step.substring(0, step.indexOf(':')))
        .containsExactly("FAILED Write", "SUCCESSFUL Table", "SUCCESSFUL Columns");
  }

  private List<String> verify() {
    return PutVerifier.run(flow.runner.getProcessContext(), flow.runner.getLogger(), Map.of())
        .stream()
        .map(s -> s.getOutcome() + " " + s.getVerificationStepName() + ": " + s.getExplanation())
        .toList();
  }

  @Test
  void groupIdThatNeverChangesFails() {
    flow.create(PartitionSpec.unpartitioned(), 2);
    flow.set("group-id", "${filename}", "group-size", "2");
    assertThat(verify()).noneMatch(step -> step.startsWith("FAILED"));

    flow.set("group-id", "nightly");

    assertThat(verify().get(0)).startsWith("FAILED Group ID: Group ID is the same for every run");
  }
}
