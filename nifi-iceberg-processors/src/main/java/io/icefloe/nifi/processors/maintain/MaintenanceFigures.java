package io.icefloe.nifi.processors.maintain;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Counters;
import java.util.HashMap;
import java.util.Map;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** The main figures of a maintenance report, as attributes and as NiFi's counters. */
public final class MaintenanceFigures {
  public static final String DATA_FILES = "iceberg.data.files";
  public static final String DATA_BYTES = "iceberg.data.bytes";
  public static final String DELETE_FILES = "iceberg.delete.files";
  public static final String SNAPSHOTS = "iceberg.snapshots";
  public static final String FILES_REWRITTEN = "iceberg.files.rewritten";
  public static final String SNAPSHOTS_EXPIRED = "iceberg.snapshots.expired";
  public static final String FILES_DELETED = "iceberg.files.deleted";
  public static final String BYTES_DELETED = "iceberg.bytes.deleted";
  public static final String ERASURE_COMPLETE = "iceberg.erasure.complete";

  /** Where the report has the state of the table. Not every report has each of these. */
  private static final ImmutableMap<String, String> STATE =
      ImmutableMap.<String, String>builder()
          .put(Attributes.SNAPSHOT_ID, "/after/snapshotId")
          .put(DATA_FILES, "/after/dataFiles")
          .put(DATA_BYTES, "/after/dataBytes")
          .put(DELETE_FILES, "/after/deleteFiles")
          .put(SNAPSHOTS, "/after/snapshots")
          .put(ERASURE_COMPLETE, "/erasure/complete")
          .build();

  /** What a run has done, added up over its steps. */
  private enum Work {
    REWRITTEN(FILES_REWRITTEN, "Files rewritten", "filesRewritten"),
    EXPIRED(SNAPSHOTS_EXPIRED, "Snapshots expired", "snapshotsExpired"),
    DELETED(FILES_DELETED, "Files deleted", "filesDeleted"),
    FREED(BYTES_DELETED, "Bytes deleted", "bytesDeleted");

    private final String attribute;
    private final String counter;
    private final String field;

    Work(String attribute, String counter, String field) {
      this.attribute = attribute;
      this.counter = counter;
      this.field = field;
    }

    long in(JsonNode report) {
      return report.get("steps").findValues(field).stream().mapToLong(JsonNode::asLong).sum();
    }
  }

  private MaintenanceFigures() {}

  /** Sets the attributes, and removes those of an earlier run that this report has nothing for. */
  public static FlowFile putOn(ProcessSession session, FlowFile flowFile, JsonNode report) {
    Map<String, String> figures = new HashMap<>();
    STATE.forEach(
        (attribute, pointer) -> {
          JsonNode value = report.at(pointer);
          if (value.isValueNode() && !value.isNull()) {
            figures.put(attribute, value.asText());
          }
        });
    for (Work work : Work.values()) {
      figures.put(work.attribute, Long.toString(work.in(report)));
    }
    return session.putAllAttributes(session.removeAllAttributes(flowFile, STATE.keySet()), figures);
  }

  /** Counts a run, unless it was a dry one. */
  public static void count(ProcessSession session, String table, JsonNode report) {
    if (report.get("dryRun").asBoolean()) {
      return;
    }
    Counters.add(session, "Maintenance runs", table, 1);
    for (Work work : Work.values()) {
      if (work.in(report) > 0) {
        Counters.add(session, work.counter, table, work.in(report));
      }
    }
  }
}
