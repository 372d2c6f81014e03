package io.icefloe.nifi.sandbox.runtimes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.sandbox.Components;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@code ./runtimes nifi2} runs. */
class NiFi2IT extends PlatformChecks {
  @Override
  Platform platform(Path jdk) {
    // The stock settings are those of NiFi 1, which kept its flow as XML.
    return new Platform(
        "nifi2",
        jdk,
        Map.of("nifi.flow.configuration.file", "./conf/flow.json.gz"),
        List.of(Nar.UNDER_TEST));
  }

  @Test
  void runsNiFi2OnJava21() {
    assertThat(reported("niFiVersion")).isEqualTo("2.3.0");
    assertThat(reported("javaVersion")).startsWith("21.");
  }

  @Test
  void servesEveryComponentsUsagePage() throws IOException {
    String bundle = "io.icefloe/nifi-iceberg-nar/" + Nar.UNDER_TEST.version();
    for (String className : Components.declared()) {
      JsonNode page = nifi().rest().get("/flow/additional-details/" + bundle + "/" + className);

      String name = className.substring(className.lastIndexOf('.') + 1);
      assertThat(page.get("additionalDetails").asText())
          .startsWith("# " + name + "\n")
          .contains("\n## Example");
    }
  }
}
