package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A queue of a {@link Flow}, with NiFi's default back pressure. */
public final class Connection {
  private final ObjectNode json;

  Connection(ObjectNode json, ObjectNode source, String relationship, ObjectNode destination) {
    this.json = json;
    // Without a name, the canvas shows the relationship.
    json.put("name", "")
        .put("labelIndex", 1)
        .put("zIndex", 0)
        .put("backPressureObjectThreshold", 10_000)
        .put("backPressureDataSizeThreshold", "1 GB")
        .put("flowFileExpiration", "0 sec");
    json.putArray("selectedRelationships").add(relationship);
    json.putArray("prioritizers");
    json.putArray("bends");
    refer("source", source);
    refer("destination", destination);
  }

  /** Keeps FlowFiles in their order of arrival, which a queue does not by default. */
  public Connection firstInFirstOut() {
    json.putArray("prioritizers").add("org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer");
    return this;
  }

  /** The source pauses while this many FlowFiles wait. With 0, their number has no limit. */
  public Connection backPressureAt(int flowFiles) {
    json.put("backPressureObjectThreshold", flowFiles);
    return this;
  }

  /** Takes a second relationship of the same source. */
  public Connection and(String relationship) {
    json.withArray("selectedRelationships").add(relationship);
    return this;
  }

  /** Drops FlowFiles at this age, such as {@code 1 day}, and never pauses the source. */
  public Connection keepFor(String age) {
    json.put("flowFileExpiration", age).put("backPressureDataSizeThreshold", "0 B");
    return backPressureAt(0);
  }

  /** Deals FlowFiles out to the nodes of a cluster in turn. */
  public Connection roundRobin() {
    return loadBalance("ROUND_ROBIN");
  }

  /** Sends the FlowFiles of all nodes of a cluster to one of them. */
  public Connection toOneNode() {
    return loadBalance("SINGLE_NODE");
  }

  private void refer(String end, ObjectNode component) {
    json.putObject(end)
        .put("id", component.get("identifier").asText())
        .put("type", component.get("componentType").asText())
        .put("groupId", component.get("groupIdentifier").asText())
        .put("name", component.get("name").asText());
  }

  private Connection loadBalance(String strategy) {
    json.put("loadBalanceStrategy", strategy).put("loadBalanceCompression", "DO_NOT_COMPRESS");
    return this;
  }
}
