package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import javax.annotation.Nullable;

/**
 * A parameter context. NiFi finds contexts by name: an upload takes the one that is already there,
 * with its values, and only adds the parameters that it lacks.
 */
public final class Parameters {
  private final ObjectNode json = JsonNodeFactory.instance.objectNode();

  public Parameters(String name) {
    json.put("componentType", "PARAMETER_CONTEXT").put("name", name);
    json.putArray("inheritedParameterContexts");
    json.putArray("parameters");
  }

  /** What a property holds in order to take this parameter's value. */
  public static String reference(String name) {
    return "#{" + name + "}";
  }

  /** Returns the reference. A property whose parameter has no value counts as unset. */
  public String add(String name, @Nullable String value, String description) {
    parameter(name, description).put("sensitive", false).put("value", value);
    return reference(name);
  }

  /** Returns the reference. A definition never holds the value of a sensitive parameter. */
  public String addSensitive(String name, String description) {
    parameter(name, description).put("sensitive", true);
    return reference(name);
  }

  private ObjectNode parameter(String name, String description) {
    return json.withArray("parameters")
        .addObject()
        .put("name", name)
        .put("description", description);
  }

  String name() {
    return json.get("name").asText();
  }

  ObjectNode json() {
    return json;
  }
}
