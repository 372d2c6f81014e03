package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.scan.plan.ScanPlan;

/** A scan under way, as far as it is in memory: its plan, and the delete files that are loaded. */
final class ScanRun implements AutoCloseable {
  final String id;
  final ScanPlan plan;
  final SplitEmitter emitter;

  ScanRun(String id, ScanPlan plan, SplitEmitter emitter) {
    this.id = id;
    this.plan = plan;
    this.emitter = emitter;
  }

  @Override
  public void close() {
    emitter.close();
  }
}
