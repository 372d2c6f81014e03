package io.icefloe.nifi.flow.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.flow.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExampleFilesTest {
  private static final Path FOLDER = Path.of("../flows");

  @Test
  void filesAreWhatTheirSourceGives() throws IOException {
    for (Map.Entry<String, Flow> example : Examples.byFileName().entrySet()) {
      Path file = FOLDER.resolve(example.getKey());
      String definition = example.getValue().toJson() + "\n";
      if (Boolean.getBoolean("regenerate")) {
        Files.writeString(file, definition);
      }
      assertThat(file).as("%s is stale; see docs/flows.md", file).hasContent(definition);
    }
    assertThat(FOLDER.toFile().list((folder, name) -> name.endsWith(".json")))
        .containsExactlyInAnyOrderElementsOf(Examples.byFileName().keySet());
  }

  @Test
  void noFlowDropsWhatFailsOrIsSetAside() throws IOException {
    for (Flow flow : Examples.byFileName().values()) {
      JsonNode json = new ObjectMapper().readTree(flow.toJson());

      assertThat(json.findValues("autoTerminatedRelationships"))
          .as(flow.name())
          .isNotEmpty()
          .noneMatch(dropped -> dropped.toString().matches(".*(failure|invalid).*"));
      assertThat(json.findValuesAsText("flowFileExpiration")).containsOnly("0 sec");
    }
  }
}
