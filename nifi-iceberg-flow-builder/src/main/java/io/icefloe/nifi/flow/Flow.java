package io.icefloe.nifi.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * A flow definition: one process group, in the JSON that the canvas uploads and downloads.
 * Identifiers are derived from names, so the same flow always gives the same file.
 */
public final class Flow {
  private final ObjectNode root;
  private final ObjectNode group;
  private final Set<String> identifiers = new HashSet<>();
  private final String name;
  private int rows;

  public Flow(String name) {
    this.name = name;
    root = JsonNodeFactory.instance.objectNode();
    group = root.putObject("flowContents");
    root.put("flowEncodingVersion", "1.0");
    root.putObject("externalControllerServices");
    root.putObject("parameterContexts");
    identify(group, "PROCESS_GROUP", name).putObject("position").put("x", 0).put("y", 0);
  }

  private Flow(Flow parent, ObjectNode group) {
    this.name = parent.name + "/" + group.get("name").asText();
    this.root = parent.root;
    this.group = group;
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
    return service(serviceName, kind::describe);
  }

  public Service service(String serviceName, Extension extension) {
    return service(serviceName, extension::describe);
  }

  public Processor processor(String processorName, Kind kind, Cell cell) {
    return processor(processorName, kind::describe, cell);
  }

  public Processor processor(String processorName, Extension extension, Cell cell) {
    return processor(processorName, extension::describe, cell);
  }

  /**
   * Adds a child group that takes in one FlowFile at a time, and lets out what comes of it only
   * when all of that waits at its output ports. Each FlowFile then has the attribute {@code
   * batch.output.PORT}, which counts those that leave by that port.
   */
  public Flow batchGroup(String groupName, Cell cell) {
    Flow child = serialGroup(groupName, cell);
    child.group.put("flowFileOutboundPolicy", "BATCH_OUTPUT");
    return child;
  }

  /**
   * Adds a child group that takes in the next FlowFile only when nothing is left inside it. So a
   * FlowFile in one of its failure queues holds back all later ones.
   */
  public Flow serialGroup(String groupName, Cell cell) {
    ObjectNode child =
        add("processGroups", "PROCESS_GROUP", groupName)
            .put("flowFileConcurrency", "SINGLE_FLOWFILE_PER_NODE")
            .put("flowFileOutboundPolicy", "STREAM_WHEN_AVAILABLE");
    // A group does not inherit its parent's parameter context.
    child.setAll(group.deepCopy().retain("parameterContextName"));
    occupy(cell).center(child, Cell.GROUP_WIDTH, Cell.GROUP_HEIGHT);
    return new Flow(this, child);
  }

  public Port inputPort(String portName, Cell cell) {
    return new Port(add("inputPorts", "INPUT_PORT", portName), occupy(cell));
  }

  public Port outputPort(String portName, Cell cell) {
    return new Port(add("outputPorts", "OUTPUT_PORT", portName), occupy(cell));
  }

  public Connection connect(Processor source, String relationship, Processor destination) {
    return connect(source.json(), relationship, destination.json());
  }

  /** Connects to an output port of this group, or to an input port of a child. */
  public Connection connect(Processor source, String relationship, Port destination) {
    return connect(source.json(), relationship, destination.json());
  }

  /** Connects from an input port of this group, or from an output port of a child. */
  public Connection connect(Port source, Processor destination) {
    return connect(source.json(), "", destination.json());
  }

  /** Lets a relationship's FlowFiles gather in a queue, where they can be looked at. */
  public Connection collect(Processor source, String relationship, Cell cell) {
    return collect(source.json(), relationship, cell);
  }

  /** The same for what leaves a child by an output port. */
  public Connection collect(Port source, Cell cell) {
    return collect(source.json(), "", cell);
  }

  private Connection collect(ObjectNode source, String relationship, Cell cell) {
    ObjectNode funnel = add("funnels", "FUNNEL", source.get("name").asText() + "/" + relationship);
    funnel.put("name", "Funnel");
    occupy(cell).center(funnel, Cell.FUNNEL_SIZE, Cell.FUNNEL_SIZE);
    return connect(source, relationship, funnel);
  }

  public String toJson() {
    return root.toPrettyString();
  }

  private Service service(String serviceName, Consumer<ObjectNode> type) {
    ObjectNode json = add("controllerServices", "CONTROLLER_SERVICE", serviceName);
    type.accept(json);
    return new Service(json);
  }

  private Processor processor(String processorName, Consumer<ObjectNode> type, Cell cell) {
    ObjectNode json = add("processors", "PROCESSOR", processorName);
    type.accept(json);
    return new Processor(json, occupy(cell));
  }

  private Cell occupy(Cell cell) {
    rows = Math.max(rows, cell.row() + 1);
    return cell;
  }

  private Connection connect(ObjectNode source, String relationship, ObjectNode destination) {
    String key =
        source.get("name").asText()
            + "/"
            + relationship
            + "/"
            + destination.get("identifier").asText();
    return new Connection(add("connections", "CONNECTION", key), source, relationship, destination);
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
