package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import java.nio.file.Path;
import java.util.Map;
import org.apache.nifi.json.JsonTreeReader;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReaderDefaultsTest {
  private static final String SCHEMA =
      """
 {"type": "record", "name": "r", "fields": [
   {"name": "id", "type": "long"},
   {"name": "region", "type": "string", "default": "nowhere"},
   {"name": "home", "type": {"type": "record", "name": "h", "fields": [
     {"name": "city", "type": "string", "default": "unknown"}, {"name": "zip", "type": "string"}]}}]}
 """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void defaultFillsAWholeRowButDoesNotReplaceAStoredValueInAPartialUpdate(boolean routed) {
    PutFlow flow =
        new PutFlow(folder)
            .set("write-mode", "UPSERT", "key-columns", "id", "create-table", "true");
    Runners.enable(
        flow.runner,
        "typed",
        new JsonTreeReader(),
        Map.of("schema-access-strategy", "schema-text-property", "schema-text", SCHEMA));
    flow.set("record-reader", "typed");
    flow.succeed(
        """
   {"id": 1, "region": "eu", "home": {"city": "Oslo", "zip": "N1"}}
   {"id": 2, "home": {"zip": "X1"}}
   """);
    if (routed) {
      flow.set("route-field", "id");
    }

    flow.set("update-columns", "PRESENT").succeed("{\"id\": 1, \"home\": {\"zip\": \"N2\"}}");

    assertThat(flow.rows())
        .containsExactlyInAnyOrder("1,eu,Record(Oslo, N2)", "2,nowhere,Record(unknown, X1)");
  }
}
