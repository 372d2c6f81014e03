package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** What processors and services share: a class, and properties. */
public abstract class Component<T extends Component<T>> {
  private final ObjectNode json;
  private final ObjectNode properties;
  private final ObjectNode descriptors;

  Component(ObjectNode json) {
    this.json = json;
    json.put("bulletinLevel", "WARN");
    properties = json.putObject("properties");
    descriptors = json.putObject("propertyDescriptors");
  }

  /** The value goes in as it would be typed, so NiFi reads expressions and parameters in it. */
  public T set(String property, String value) {
    return set(property, value, false);
  }

  public T set(String property, Service service) {
    return set(property, service.json().get("identifier").asText(), true);
  }

  /** NiFi masks the value, and lets it refer only to a sensitive parameter. */
  public T setSensitive(String property, String value) {
    set(property, value);
    descriptors.withObjectProperty(property).put("sensitive", true);
    return self();
  }

  public String name() {
    return json.get("name").asText();
  }

  private T set(String property, String value, boolean identifiesService) {
    properties.put(property, value);
    descriptors
        .putObject(property)
        .put("name", property)
        .put("identifiesControllerService", identifiesService);
    return self();
  }

  ObjectNode json() {
    return json;
  }

  abstract T self();
}
