package io.icefloe.nifi.sandbox.nifi;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/**
 * An uploaded flow, with its child groups. Processors go by their names, and queues by source and
 * relationship.
 */
public final class Group {
  private static final String WAITS_FOR_A_SERVICE = ".*(disabled|Enabling).*";

  private final NiFi nifi;
  private final Rest rest;
  private final String id;

  Group(NiFi nifi, String id) {
    this.nifi = nifi;
    this.rest = nifi.rest();
    this.id = id;
  }

  /** Enables the services, and fails with NiFi's reasons if any component is invalid. */
  public Group enable() {
    String services = "/flow/process-groups/" + id + "/controller-services";
    // A service that refers to another becomes valid only once that one is enabled.
    nifi.await(
        "the services are enabled",
        () -> {
          requireValid(services, error -> !error.matches(WAITS_FOR_A_SERVICE));
          if (components(services).stream()
              .anyMatch(s -> has(s, "state", "DISABLED") && has(s, "validationStatus", "VALID"))) {
            rest.put(services, Map.of("id", id, "state", "ENABLED"));
          }
          return components(services).stream().allMatch(s -> has(s, "state", "ENABLED"));
        });
    // NiFi validates processors in the background, so their verdict lags the services' state.
    nifi.await(
        "the processors have seen their services",
        () -> errors(processors()).stream().noneMatch(e -> e.matches(WAITS_FOR_A_SERVICE)));
    requireValid(processors(), error -> true);
    return this;
  }

  public Group start() {
    rest.put("/flow/process-groups/" + id, Map.of("id", id, "state", "RUNNING"));
    return this;
  }

  public void start(String name) {
    setState(name, "RUNNING");
  }

  /** Returns once the processor's threads have ended. */
  public void stop(String name) {
    setState(name, "STOPPED");
    nifi.await(
        name + " has stopped",
        () -> processor(name).at("/status/aggregateSnapshot/activeThreadCount").asInt() == 0);
  }

  public void stop() {
    components(processors()).forEach(processor -> stop(processor.get("name").asText()));
  }

  /** Stops a processor and changes one of its properties. Null unsets it. */
  public void set(String name, String property, String value) {
    set(name, Collections.singletonMap(property, value));
  }

  public void set(String name, Map<String, String> properties) {
    stop(name);
    JsonNode processor = processor(name);
    String processorId = processor.get("id").asText();
    Map<String, ?> config = Map.of("properties", properties);
    rest.put(
        "/processors/" + processorId,
        Map.of(
            "revision",
            processor.get("revision"),
            "component",
            Map.of("id", processorId, "config", config)));
    requireValid(processors(), error -> true);
  }

  /**
   * Does what Change Version does on the canvas, to each component of the bundle. The processors
   * must be stopped.
   */
  public void changeVersion(String version) {
    String services = "/flow/process-groups/" + id + "/controller-services";
    rest.put(services, Map.of("id", id, "state", "DISABLED"));
    nifi.await(
        "the services are disabled",
        () -> components(services).stream().allMatch(s -> has(s, "state", "DISABLED")));
    Map<String, String> bundle =
        Map.of("group", "io.icefloe", "artifact", "nifi-iceberg-nar", "version", version);
    for (JsonNode entity :
        Iterables.concat(
            rest.get(services).get("controllerServices"),
            rest.get(processors()).get("processors"))) {
      if (has(entity.at("/component/bundle"), "artifact", "nifi-iceberg-nar")) {
        String path = StringUtils.substringAfter(entity.get("uri").asText(), "/nifi-api");
        JsonNode changed =
            rest.put(
                path,
                Map.of(
                    "revision",
                    entity.get("revision"),
                    "component",
                    Map.of("id", entity.get("id"), "bundle", bundle)));
        // NiFi goes on validating against the old version's service API until a user applies the
        // configuration.
        rest.put(
            path,
            Map.of(
                "revision",
                changed.get("revision"),
                "component",
                Map.of(
                    "id",
                    entity.get("id"),
                    entity.at("/component/config").isMissingNode() ? "properties" : "config",
                    Map.of())));
      }
    }
    enable();
  }

  /** The version of the bundle that a processor runs from. */
  public String version(String name) {
    return processor(name).at("/component/bundle/version").asText();
  }

  /** Triggers a processor now, whatever its schedule, and leaves it stopped. */
  public void runOnce(String name) {
    stop(name);
    setState(name, "RUN_ONCE");
  }

  /** Has a GenerateFlowFile send one FlowFile, and returns once it has. */
  public void emit(String name, String content, Map<String, String> attributes) {
    Map<String, String> properties = new TreeMap<>(attributes);
    properties.put("generate-ff-custom-text", content.isEmpty() ? null : content);
    set(name, properties);
    String sent = "/status/aggregateSnapshot/flowFilesOut";
    int before = processor(name).at(sent).asInt();
    runOnce(name);
    nifi.await(name + " has sent a FlowFile", () -> processor(name).at(sent).asInt() > before);
  }

  /** Connects the funnel behind a processor's relationship to that processor. */
  public void connectBack(String name, String relationship) {
    String queue = "/connections/" + queue(name, relationship).get("id").asText();
    JsonNode connection = rest.get(queue).get("component");
    rest.post(
        "/process-groups/" + connection.get("parentGroupId").asText() + "/connections",
        Map.of(
            "revision",
            Map.of("version", 0),
            "component",
            Map.of(
                "source", connection.get("destination"), "destination", connection.get("source"))));
  }

  /** The definition, as the canvas downloads it. */
  public JsonNode download() {
    return rest.get("/process-groups/" + id + "/download");
  }

  /** Whether the processor has taken a FlowFile in the last five minutes, and none is left. */
  public boolean hasDrainedInto(String name) {
    return processor(name).at("/status/aggregateSnapshot/flowFilesIn").asInt() > 0 && isDrained();
  }

  public int queued(String source, String relationship) {
    return queue(source, relationship).get("flowFilesQueued").asInt();
  }

  /** How many FlowFiles are in all the queues that a processor feeds. */
  public int queued(String source) {
    return queues().stream()
        .filter(queue -> has(queue, "sourceName", source))
        .mapToInt(queue -> queue.get("flowFilesQueued").asInt())
        .sum();
  }

  /** The attributes of the FlowFiles in a queue. NiFi lists no more than the first hundred. */
  public List<Map<String, String>> flowFiles(String source, String relationship) {
    return flowFiles(queue(source, relationship));
  }

  /** The last five minutes' bulletins of this group's own components, oldest first. */
  public List<Bulletin> bulletins() {
    return rest.get("/flow/bulletin-board?groupId=" + id).findValues("bulletin").stream()
        .map(Bulletin::of)
        .sorted(Comparator.comparingLong(Bulletin::id))
        .toList();
  }

  /** Whether no FlowFile is left, in a queue or in a processor's hands. */
  public boolean isDrained() {
    return queues().stream().allMatch(queue -> queue.get("flowFilesQueued").asInt() == 0);
  }

  /** Waits for the flow, and fails as soon as a FlowFile has failed or an error is posted. */
  public void await(String what, BooleanSupplier condition) {
    nifi.await(
        what,
        () -> {
          requireNoFailure();
          return condition.getAsBoolean();
        });
  }

  private void setState(String name, String state) {
    JsonNode processor = processor(name);
    rest.put(
        "/processors/" + processor.get("id").asText() + "/run-status",
        Map.of("revision", processor.get("revision"), "state", state));
  }

  private void requireNoFailure() {
    for (JsonNode queue : queues()) {
      if (has(queue, "name", "failure") && queue.get("flowFilesQueued").asInt() > 0) {
        throw new IllegalStateException(
            queue.get("sourceName").asText() + " failed: " + reason(queue));
      }
    }
    for (Bulletin bulletin : bulletins()) {
      if (bulletin.isError()) {
        throw new IllegalStateException(bulletin.message());
      }
    }
  }

  /** Why the first FlowFile of a queue failed. */
  private String reason(JsonNode queue) {
    return flowFiles(queue).stream()
        .findFirst()
        .map(attributes -> attributes.get("iceberg.error"))
        .orElse("see " + nifi.log());
  }

  private List<Map<String, String>> flowFiles(JsonNode queue) {
    String path = "/flowfile-queues/" + queue.get("id").asText();
    String requestId = rest.post(path + "/listing-requests", Map.of()).findValue("id").asText();
    String listing = path + "/listing-requests/" + requestId;
    nifi.await("the queue is listed", () -> rest.get(listing).findValue("finished").asBoolean());
    return rest.get(listing).findValuesAsText("uuid").stream()
        .map(uuid -> rest.get(path + "/flowfiles/" + uuid).findValue("attributes"))
        .map(Group::texts)
        .toList();
  }

  private static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new TreeMap<>();
    object.fieldNames().forEachRemaining(name -> texts.put(name, object.get(name).asText()));
    return texts;
  }

  private void requireValid(String path, Predicate<String> counts) {
    nifi.await(
        "the flow is validated",
        () -> components(path).stream().noneMatch(c -> has(c, "validationStatus", "VALIDATING")));
    List<String> errors = errors(path).stream().filter(counts).toList();
    if (!errors.isEmpty()) {
      throw new IllegalStateException(String.join("\n", errors));
    }
  }

  private List<String> errors(String path) {
    return components(path).stream()
        .filter(component -> has(component, "validationStatus", "INVALID"))
        .map(component -> component.get("name").asText() + ": " + component.get("validationErrors"))
        .toList();
  }

  private JsonNode processor(String name) {
    for (JsonNode processor : rest.get(processors()).get("processors")) {
      if (has(processor.get("component"), "name", name)) {
        return processor;
      }
    }
    throw new IllegalArgumentException("No processor " + name);
  }

  private String processors() {
    return "/process-groups/" + id + "/processors?includeDescendantGroups=true";
  }

  private List<JsonNode> components(String path) {
    return rest.get(path).findValues("component");
  }

  private JsonNode queue(String source, String relationship) {
    return queues().stream()
        .filter(queue -> has(queue, "sourceName", source) && has(queue, "name", relationship))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("No queue " + source + "/" + relationship));
  }

  private List<JsonNode> queues() {
    return rest.get("/flow/process-groups/" + id + "/status?recursive=true")
        .findValues("connectionStatusSnapshot");
  }

  private static boolean has(JsonNode node, String field, String value) {
    return node.path(field).asText().equals(value);
  }
}
