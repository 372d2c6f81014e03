package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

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

  /** The processor or service of this name, in any group. */
  public ObjectNode component(String name) {
    List<JsonNode> named =
        json.findParents("bundle").stream()
            .filter(candidate -> candidate.get("name").asText().equals(name))
            .toList();
    assertThat(named).as(name).hasSize(1);
    return (ObjectNode) named.get(0);
  }

  /**
   * Gives a component another class, with the properties of a stand-in that was built in a flow of
   * its own. Its connections, and what refers to it, stay.
   */
  public Definition swap(String name, Consumer<Flow> standIn) throws IOException {
    Flow flow = new Flow("Stand-in");
    standIn.accept(flow);
    ObjectNode built = (ObjectNode) new ObjectMapper().readTree(flow.toJson()).findParent("bundle");
    component(name)
        .setAll(built.remove(List.of("identifier", "groupIdentifier", "name", "position")));
    return this;
  }

  public Group uploadTo(NiFi nifi) {
    return nifi.upload(json.at("/flowContents/name").asText(), json.toString());
  }
}
