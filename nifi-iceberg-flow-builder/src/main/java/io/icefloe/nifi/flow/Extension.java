package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A processor or controller service that {@link Kind} does not list, and the bundle it is in. */
public final class Extension {
  private final String type;
  private final String group;
  private final String artifact;
  private final String version;

  public Extension(String type, String group, String artifact, String version) {
    this.type = type;
    this.group = group;
    this.artifact = artifact;
    this.version = version;
  }

  /** One of NiFi's standard processors, by its simple name, such as {@code SplitText}. */
  public static Extension standardProcessor(String name) {
    return new Extension(
        "org.apache.nifi.processors.standard." + name,
        "org.apache.nifi",
        "nifi-standard-nar",
        "1.19.1");
  }

  void describe(ObjectNode component) {
    component.put("type", type);
    component
        .putObject("bundle")
        .put("group", group)
        .put("artifact", artifact)
        .put("version", version);
  }
}
