package io.icefloe.nifi.processors.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Counters;
import io.icefloe.nifi.sql.ScriptRun;
import io.icefloe.nifi.sql.run.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;

/** Makes the FlowFile, the attributes, the counters and the provenance of a script that has run. */
public final class StatementReport {
  public static final String UPDATED_COUNT = "iceberg.updated.count";

  private static final Set<String> OWN_ATTRIBUTES =
      ImmutableSet.of(Attributes.SNAPSHOT_ID, Attributes.DELETED_COUNT, UPDATED_COUNT);

  private StatementReport() {}

  public static FlowFile write(
      ProcessSession session, FlowFile trigger, ScriptRun run, ObjectNode report) {
    byte[] json = report.toPrettyString().getBytes(UTF_8);
    FlowFile output = session.write(session.create(trigger), out -> out.write(json));
    output = session.removeAllAttributes(output, Sets.union(OWN_ATTRIBUTES, Attributes.OF_FAILURE));
    output = session.putAllAttributes(output, attributes(run.steps()));
    if (!report.get("dryRun").asBoolean() && !run.isRepeat()) {
      for (Step step : run.steps()) {
        record(session, output, step);
      }
    }
    return output;
  }

  /** The table and the snapshot are those of the last statement that has a table. */
  private static Map<String, String> attributes(List<Step> steps) {
    Map<String, String> attributes = new HashMap<>();
    attributes.put(CoreAttributes.MIME_TYPE.key(), "application/json");
    for (Step step : steps) {
      TableIdentifier table = step.table();
      if (table != null) {
        attributes.put(Attributes.NAMESPACE, table.namespace().toString());
        attributes.put(Attributes.TABLE, table.name());
        attributes.compute(
            Attributes.SNAPSHOT_ID,
            (key, last) -> step.report().path(Step.SNAPSHOT_ID).textValue());
      }
    }
    ImmutableMap.of(Step.ROWS_DELETED, Attributes.DELETED_COUNT, Step.ROWS_UPDATED, UPDATED_COUNT)
        .forEach(
            (field, attribute) ->
                steps.stream()
                    .filter(step -> step.report().has(field))
                    .map(step -> step.report().get(field).asLong())
                    .reduce(Long::sum)
                    .ifPresent(total -> attributes.put(attribute, total.toString())));
    return attributes;
  }

  /** Provenance gets the kind of statement but not its text, which may name a person. */
  private static void record(ProcessSession session, FlowFile output, Step step) {
    JsonNode report = step.report();
    String table = report.path("table").textValue();
    if (table == null) {
      return;
    }
    Counters.add(session, "Statements run", table, 1);
    if (report.has(Step.ROWS_DELETED)) {
      Counters.add(session, "Rows deleted", table, report.get(Step.ROWS_DELETED).asLong());
    }
    if (report.has(Step.ROWS_UPDATED)) {
      Counters.add(session, "Rows updated", table, report.get(Step.ROWS_UPDATED).asLong());
    }
    String location = step.location();
    if (location != null) {
      session
          .getProvenanceReporter()
          .invokeRemoteProcess(output, location, report.get("statement").asText() + " " + table);
    }
  }
}
