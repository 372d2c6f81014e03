package io.icefloe.nifi.processors.testing;

import java.util.List;
import java.util.Map;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.util.TestRunner;

/** Presses a processor's Verify button. */
public final class Verification {
  private Verification() {}

  /** Each step as "OUTCOME name: explanation". */
  public static List<String> steps(TestRunner runner) {
    return ((VerifiableProcessor) runner.getProcessor())
        .verify(runner.getProcessContext(), runner.getLogger(), Map.of()).stream()
            .map(
                s -> s.getOutcome() + " " + s.getVerificationStepName() + ": " + s.getExplanation())
            .toList();
  }

  /** Sets properties that are given as "name=value; name=value". */
  public static void set(TestRunner runner, String settings) {
    for (String setting : settings.split("; ")) {
      String[] parts = setting.split("=", 2);
      runner.setProperty(parts[0], parts[1]);
    }
  }
}
