package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** Where FlowFiles enter or leave a child group of a {@link Flow}. It arrives stopped. */
public final class Port {
  private final ObjectNode json;

  Port(ObjectNode json, Cell cell) {
    this.json = json;
    cell.center(json, Cell.PORT_WIDTH, Cell.PORT_HEIGHT);
    json.put("type", json.get("componentType").asText())
        .put("scheduledState", "ENABLED")
        .put("concurrentlySchedulableTaskCount", 1)
        .put("allowRemoteAccess", false);
  }

  ObjectNode json() {
    return json;
  }
}
