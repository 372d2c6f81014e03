package io.icefloe.nifi.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/**
 * A flow definition: one process group, in the JSON that the canvas uploads and downloads.
 * Identifiers are derived from names, so the same flow always gives the same file.
 */
public final class Flow {
  private final ObjectNode root = JsonNodeFactory.instance.objectNode();
  private final ObjectNode group = root.putObject("flowContents");
  private final Set<String> identifiers = new HashSet<>();
  private final String name;
  private int rows;

  public Flow(String name) {
    this.name = name;
    root.put("flowEncodingVersion", "1.0");
    root.putObject("externalControllerServices");
    root.putObject("parameterContexts");
    identify(group, "PROCESS_GROUP", name).putObject("position").put("x", 0).put("y", 0);
  }

  public String name() {
    return name;
  }

  /** Gives the group its parameter context, and that context the ones it inherits from. */
  public void use(Parameters own, Parameters... inherited) {
    group.put("parameterContextName", own.name());
    root.withObjectProperty("parameterContexts").set(own.name(), own.json());
    for (Parameters parent : inherited) {
      own.json().withArray("inheritedParameterContexts").add(parent.name());
      root.withObjectProperty("parameterContexts").set(parent.name(), parent.json());
    }
  }

  /** Puts a label below all that has been placed. Lines of up to 150 characters fit. */
  public void explain(String text) {
    ObjectNode label = add("labels", "LABEL", "Explanation").put("label", text).put("zIndex", 0);
    label.remove(Arrays.asList("name", "comments"));
    label.putObject("style").put("font-size", "14px");
    // The canvas gives an empty line no room.
    Cell.caption(label, rows, text.split("\n+", -1).length);
  }

  public Service service(String serviceName, Kind kind) {
    return new Service(add("controllerServices", "CONTROLLER_SERVICE", serviceName), kind);
  }

  public Processor processor(String processorName, Kind kind, Cell cell) {
    rows = Math.max(rows, cell.row() + 1);
    return new Processor(add("processors", "PROCESSOR", processorName), kind, cell);
  }

  public Connection connect(Processor source, String relationship, Processor destination) {
    return connect(source, relationship, destination.json());
  }

  /** Lets a relationship's FlowFiles gather in a queue, where they can be looked at. */
  public Connection collect(Processor source, String relationship, Cell cell) {
    ObjectNode funnel = add("funnels", "FUNNEL", source.name() + "/" + relationship);
    funnel.put("name", "Funnel");
    rows = Math.max(rows, cell.row() + 1);
    cell.center(funnel, Cell.FUNNEL_SIZE, Cell.FUNNEL_SIZE);
    return connect(source, relationship, funnel);
  }

  public String toJson() {
    return root.toPrettyString();
  }

  private Connection connect(Processor source, String relationship, ObjectNode destination) {
    String key = source.name() + "/" + relationship + "/" + destination.get("identifier").asText();
    return new Connection(
        add("connections", "CONNECTION", key), source.json(), relationship, destination);
  }

  private ObjectNode add(String list, String type, String componentName) {
    ObjectNode component = identify(JsonNodeFactory.instance.objectNode(), type, componentName);
    component.set("groupIdentifier", group.get("identifier"));
    group.withArray(list).add(component);
    return component;
  }

  private ObjectNode identify(ObjectNode component, String type, String componentName) {
    String path = name + "/" + type + "/" + componentName;
    String identifier = UUID.nameUUIDFromBytes(path.getBytes(UTF_8)).toString();
    if (!identifiers.add(identifier)) {
      throw new IllegalArgumentException(name + " already has " + componentName);
    }
    return component
        .put("identifier", identifier)
        .put("componentType", type)
        .put("name", componentName)
        .put("comments", "");
  }
}
