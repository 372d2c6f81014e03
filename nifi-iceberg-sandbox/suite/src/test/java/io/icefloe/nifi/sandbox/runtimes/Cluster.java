package io.icefloe.nifi.sandbox.runtimes;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.MoreCollectors;
import com.google.common.collect.Streams;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/** Two NiFi nodes, and a ZooKeeper in a JVM of its own, so that either node can be lost. */
final class Cluster implements AutoCloseable {
  private static final String NODES = "/controller/cluster";

  private final int zooKeeperPort = Loopback.freePort();
  private final String sharedKey = UUID.randomUUID().toString();
  private final ServerJvm zooKeeper;
  private final List<NiFi> nodes;

  /** Refuses a machine with a network, since a node's cluster port binds every interface. */
  Cluster(Path folder) throws IOException {
    Loopback.requireOnlyInterface();
    zooKeeper = zooKeeper(folder.resolve("zookeeper"));
    nodes = List.of(node(folder.resolve("node1")), node(folder.resolve("node2")));
  }

  void start() {
    zooKeeper.start().awaitPort(zooKeeperPort);
    nodes.forEach(NiFi::launch);
    nodes.forEach(NiFi::awaitReady);
    nodes.forEach(this::awaitConnected);
    awaitNodes(
        nodes.get(0), "there is a primary node", all -> all.stream().anyMatch(Cluster::isPrimary));
  }

  List<NiFi> nodes() {
    return nodes;
  }

  NiFi primary() {
    return nodes.stream()
        .filter(node -> isPrimary(entry(node, node)))
        .collect(MoreCollectors.onlyElement());
  }

  NiFi other(NiFi node) {
    return nodes.get(1 - nodes.indexOf(node));
  }

  /** Takes a node out of the cluster, as an operator does. Its processors keep running. */
  void disconnect(NiFi node) {
    request(node, "DISCONNECTING");
  }

  void reconnect(NiFi node) {
    request(node, "CONNECTING");
    awaitConnected(node);
  }

  /** Brings back a node that was killed, with its queues. */
  void restart(NiFi node) {
    node.launch().awaitReady();
    awaitConnected(node);
  }

  /** Waits until the cluster has given the other node up, and this one is its primary. */
  void awaitAloneAndPrimary(NiFi node) {
    awaitNodes(
        node,
        "the node that is left is the primary",
        all -> isPrimary(find(all, node)) && has(find(all, other(node)), "DISCONNECTED"));
  }

  /** One node's own total of a counter, over all processors of a type. */
  long counter(NiFi node, String processorType, String name) {
    JsonNode perNode = node.rest().get("/counters?nodewise=true").at("/counters/nodeSnapshots");
    return find(Streams.stream(perNode).toList(), node).findParents("valueCount").stream()
        .filter(counter -> counter.get("context").asText().equals("All " + processorType + "'s"))
        .filter(counter -> counter.get("name").asText().equalsIgnoreCase(name))
        .mapToLong(counter -> counter.get("valueCount").asLong())
        .sum();
  }

  @Override
  public void close() {
    try (zooKeeper) {
      nodes.forEach(NiFi::close);
    }
  }

  private ServerJvm zooKeeper(Path home) throws IOException {
    Files.writeString(
        Files.createDirectories(home).resolve("zoo.cfg"),
        """
        dataDir=./data
        clientPortAddress=%s
        clientPort=%d
        admin.enableServer=false
        """
            .formatted(Loopback.HOST, zooKeeperPort));
    return new ServerJvm(
            home,
            Checkout.classPath("zookeeper"),
            "org.apache.zookeeper.server.ZooKeeperServerMain")
        .options("-Xmx128m")
        .arguments("./zoo.cfg");
  }

  private NiFi node(Path home) throws IOException {
    String connect = Loopback.HOST + ":" + zooKeeperPort;
    Map<String, String> settings =
        Map.ofEntries(
            Map.entry("nifi.cluster.is.node", "true"),
            Map.entry("nifi.cluster.node.address", Loopback.HOST),
            Map.entry("nifi.cluster.node.protocol.port", Integer.toString(Loopback.freePort())),
            Map.entry("nifi.cluster.load.balance.host", Loopback.HOST),
            Map.entry("nifi.cluster.load.balance.port", Integer.toString(Loopback.freePort())),
            Map.entry("nifi.cluster.flow.election.max.candidates", "2"),
            // The default of five seconds is too short for two nodes on one busy machine.
            Map.entry("nifi.cluster.node.read.timeout", "2 min"),
            Map.entry("nifi.zookeeper.connect.string", connect),
            Map.entry("nifi.sensitive.props.key", sharedKey));
    NiFi node = new NiFi(home, Platform.DEFAULT.withSettings(settings));
    Path providers = home.resolve("conf/state-management.xml");
    String property = "<property name=\"Connect String\">";
    Files.writeString(providers, Files.readString(providers).replace(property, property + connect));
    return node;
  }

  private void request(NiFi node, String status) {
    String id = entry(other(node), node).get("nodeId").asText();
    other(node)
        .rest()
        .put(NODES + "/nodes/" + id, Map.of("node", Map.of("nodeId", id, "status", status)));
  }

  private void awaitConnected(NiFi node) {
    awaitNodes(
        node,
        "both nodes are connected",
        all -> all.stream().filter(entry -> has(entry, "CONNECTED")).count() == nodes.size());
  }

  private static void awaitNodes(NiFi asked, String what, Predicate<List<JsonNode>> condition) {
    // While a coordinator is being elected, a node refuses the question.
    asked.await(
        what, () -> asked.rest().find(NODES).map(Cluster::entries).filter(condition).isPresent());
  }

  private static JsonNode entry(NiFi asked, NiFi node) {
    return find(entries(asked.rest().get(NODES)), node);
  }

  private static List<JsonNode> entries(JsonNode answer) {
    return answer.findParents("apiPort");
  }

  private static JsonNode find(List<JsonNode> entries, NiFi node) {
    return entries.stream()
        .filter(entry -> entry.get("apiPort").asInt() == node.port())
        .collect(MoreCollectors.onlyElement());
  }

  private static boolean isPrimary(JsonNode entry) {
    return Streams.stream(entry.path("roles"))
        .anyMatch(role -> role.asText().equals("Primary Node"));
  }

  private static boolean has(JsonNode entry, String status) {
    return entry.get("status").asText().equals(status);
  }
}
