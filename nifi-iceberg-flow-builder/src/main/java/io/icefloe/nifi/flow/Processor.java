package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A processor of a {@link Flow}. It arrives stopped, with NiFi's default schedule. */
public final class Processor extends Component<Processor> {
  Processor(ObjectNode json, Kind kind, Cell cell) {
    super(json, kind);
    cell.center(json, Cell.PROCESSOR_WIDTH, Cell.PROCESSOR_HEIGHT);
    json.put("scheduledState", "ENABLED")
        .put("schedulingStrategy", "TIMER_DRIVEN")
        .put("schedulingPeriod", "0 sec")
        .put("executionNode", "ALL")
        .put("concurrentlySchedulableTaskCount", 1)
        .put("runDurationMillis", 0)
        .put("penaltyDuration", "30 sec")
        .put("yieldDuration", "1 sec")
        .put("maxBackoffPeriod", "10 mins");
    json.putObject("style");
    json.putArray("retriedRelationships");
    json.putArray("autoTerminatedRelationships");
  }

  /** Drops what goes to these relationships. */
  public Processor terminate(String... relationships) {
    for (String relationship : relationships) {
      json().withArray("autoTerminatedRelationships").add(relationship);
    }
    return this;
  }

  /** How long the processor rests when it has nothing to do, such as {@code 1 sec}. */
  public Processor yieldFor(String duration) {
    json().put("yieldDuration", duration);
    return this;
  }

  @Override
  Processor self() {
    return this;
  }
}
