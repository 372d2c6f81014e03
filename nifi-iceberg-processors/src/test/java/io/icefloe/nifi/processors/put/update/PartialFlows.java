package io.icefloe.nifi.processors.put.update;

import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What the tests of partial updates and deletes share. */
final class PartialFlows {
  private PartialFlows() {}

  static PutFlow partial(Path folder) {
    return new PutFlow(folder)
        .set("write-mode", "UPSERT", "key-columns", "id", "update-columns", "PRESENT");
  }

  static PutFlow builtIn(PutFlow flow, String format) {
    flow.runner.removeProperty("record-reader");
    return flow.set("content-format", format);
  }

  /** Lines in which ' stands for ". */
  static String text(String... lines) {
    return String.join("\n", lines).replace('\'', '"');
  }

  /** Each of Verify's steps as its outcome and explanation. */
  static List<String> verify(PutFlow flow) {
    return ((PutIceberg) flow.runner.getProcessor())
        .verify(flow.runner.getProcessContext(), flow.runner.getLogger(), Map.of()).stream()
            .map(step -> step.getOutcome() + " " + step.getExplanation())
            .toList();
  }
}
