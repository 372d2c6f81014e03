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
      assertThat(file)
          .as("%s is stale; see docs/contributing/flows.md", file)
          .hasContent(definition);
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
      assertThat(json.findParents("flowFileExpiration"))
          .filteredOn(queue -> !queue.get("flowFileExpiration").asText().equals("0 sec"))
          .as("only reports expire")
          .allMatch(
              queue ->
                  flow.name().equals("Maintain a catalog")
                      && queue.get("selectedRelationships").toString().equals("[\"success\"]"));
    }
  }

  @Test
  void labelsFitTheirBoxes() throws IOException {
    for (Flow flow : Examples.byFileName().values()) {
      assertThat(new ObjectMapper().readTree(flow.toJson()).findValuesAsText("label"))
          .flatMap(label -> label.lines().toList())
          .isNotEmpty()
          .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(150));
    }
  }
}
