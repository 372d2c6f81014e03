package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import java.io.IOException;
import java.util.List;

/** A flow definition, with parameters to fill in as a user would. */
public record Definition(JsonNode json) {
  public static Definition shipped(String file) throws IOException {
    return new Definition(
        new ObjectMapper().readTree(Checkout.root().resolve("flows").resolve(file).toFile()));
  }

  public Definition set(String parameter, Object value) {
    List<JsonNode> named =
        json.findValues("parameters").stream()
            .flatMap(Streams::stream)
            .filter(candidate -> candidate.get("name").asText().equals(parameter))
            .toList();
    assertThat(named).as(parameter).hasSize(1);
    ((ObjectNode) named.get(0)).put("value", value.toString());
    return this;
  }

  public Definition table(String role, String namespace) {
    return set(role + ".namespace", namespace).set(role + ".table", role);
  }

  public Group uploadTo(NiFi nifi) {
    return nifi.upload(json.at("/flowContents/name").asText(), json.toString());
  }
}
