package io.icefloe.nifi.flow;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A processor of a {@link Flow}. It arrives stopped, with NiFi's default schedule. */
public final class Processor extends Component<Processor> {
  Processor(ObjectNode json, Cell cell) {
    super(json);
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

  /** Has NiFi try a FlowFile again, with ever longer pauses, before it takes this relationship. */
  public Processor retry(String relationship, int times) {
    json().put("retryCount", times).put("backoffMechanism", "YIELD_PROCESSOR");
    json().withArray("retriedRelationships").add(relationship);
    return this;
  }

  /** How long the processor rests when it has nothing to do, such as {@code 1 sec}. */
  public Processor yieldFor(String duration) {
    json().put("yieldDuration", duration);
    return this;
  }

  /** How long a FlowFile that the processor has penalized waits in its queue. */
  public Processor penalizeFor(String duration) {
    json().put("penaltyDuration", duration);
    return this;
  }

  /** Runs when it is started, also by a restart of NiFi, and then after each such period. */
  public Processor every(String period) {
    json().put("schedulingPeriod", period);
    return this;
  }

  /** Runs at the times of a Quartz expression, such as {@code 0 0 2 * * ?}. */
  public Processor at(String cron) {
    json().put("schedulingStrategy", "CRON_DRIVEN").put("schedulingPeriod", cron);
    return this;
  }

  public Processor onPrimaryNode() {
    json().put("executionNode", "PRIMARY");
    return this;
  }

  public Processor tasks(int concurrent) {
    json().put("concurrentlySchedulableTaskCount", concurrent);
    return this;
  }

  @Override
  Processor self() {
    return this;
  }
}
