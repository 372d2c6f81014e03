package io.icefloe.nifi.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Parameters;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.jobs.script.Catalog;
import io.icefloe.nifi.jobs.script.Condition;
import io.icefloe.nifi.jobs.script.Endpoint;
import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Limits;
import io.icefloe.nifi.jobs.script.Template;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** Lays a job out as a flow: a trigger that carries the variables, a scan and a put. */
public final class JobFlow {
  public static final String START = "Start a run";
  public static final String READ = "Read the source";
  public static final String WRITE = "Write the target";

  /** Each task may take PutIceberg's Write Memory. */
  private static final int MAX_WRITE_TASKS = 4;

  private final Job job;
  private final Flow flow;
  private final Parameters parameters;

  private JobFlow(Job job, String identity) {
    this.job = job;
    flow = new Flow(job.source() + " to " + job.target());
    // NiFi would give a second job the values of a context with the same name.
    String digest = UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString().substring(0, 8);
    parameters = new Parameters(flow.name() + " (" + digest + ")");
    flow.use(parameters);
  }

  public static Flow of(Job job, Variables variables) {
    return of(job, variables, job.source().catalog(), job.target().catalog());
  }

  /** With other catalogs than the script's. */
  public static Flow of(Job job, Variables variables, Catalog source, Catalog target) {
    JobFlow layout = new JobFlow(job, Arrays.asList(source, target, variables).toString());
    boolean shared = source.isSameAs(target);
    Service from =
        layout.catalog(shared ? "Catalog" : "Source catalog", shared ? "" : "source.", source);
    Service to = shared ? from : layout.catalog("Target catalog", "target.", target);
    Processor scan = layout.scan(from);
    layout.flow.connect(layout.trigger(variables), "success", scan).backPressureAt(1);
    layout.flow.connect(scan, "success", layout.put(to));
    layout.explain(variables);
    return layout.flow;
  }

  /** Every value is a parameter's, in which NiFi looks for no further references. */
  private Service catalog(String name, String prefix, Catalog catalog) {
    Service service = flow.service(name, Kind.HIVE_CATALOG);
    service.set(
        "hive-metastore-uri",
        parameters.add(prefix + "metastore.uri", catalog.uri(), "The Hive metastore"));
    service.set(
        "warehouse-location",
        parameters.add(
            prefix + "warehouse",
            catalog.warehouse().isEmpty() ? null : catalog.warehouse(),
            "The default warehouse"));
    service.set(
        "hadoop-config-resources",
        parameters.add(
            prefix + "site.files",
            null,
            "Optional: core-site.xml and the like, separated by commas"));
    catalog
        .settings()
        .forEach(
            (key, value) ->
                service.set(
                    key, parameters.add(prefix + "config." + key, value, "From hadoopConfig")));
    for (String key : catalog.secrets()) {
      service.setSensitive(
          key,
          parameters.addSensitive(prefix + "config." + key, "Enter the value from hadoopConfig"));
    }
    return service;
  }

  private Processor trigger(Variables variables) {
    Processor trigger =
        flow.processor(START, Kind.GENERATE_FLOW_FILE, Cell.at(0, 0)).onPrimaryNode();
    for (String name : job.variables()) {
      trigger.set(Expressions.attribute(name), variables.declare(name, parameters));
    }
    // A timer also fires when NiFi restarts, and an append would then add its rows twice.
    return job.mode() == Job.Mode.APPEND ? trigger.at("0 0 2 * * ?") : trigger.every("1 day");
  }

  private Processor scan(Service catalog) {
    Processor scan =
        onTable(READ, Kind.SCAN_ICEBERG, catalog, "source", job.source(), 1).terminate("original");
    if (!job.columns().source().isEmpty()) {
      scan.set("columns", Expressions.text(Sql.columns(job.columns())));
    }
    Condition filter = job.filter();
    if (filter != null) {
      Map<String, String> bindings = new LinkedHashMap<>();
      scan.set("filter", Expressions.text(Sql.filter(filter, value -> bind(value, bindings))));
      bindings.forEach((expression, name) -> scan.set(name, expression));
    }
    String splitKey = job.splitKey();
    if (splitKey != null) {
      scan.set("split-key", Expressions.text(splitKey));
    }
    Limits limits = job.limits();
    setIfPositive(scan, "read-threads", limits.channels(), "");
    setIfPositive(scan, "max-data-rate", limits.bytesPerSecond(), " B");
    setIfPositive(scan, "max-record-rate", limits.recordsPerSecond(), "");
    return scan;
  }

  /** A lone variable is bound by its attribute, and anything more by a property of its own. */
  private static String bind(Template value, Map<String, String> bindings) {
    String variable = value.loneVariable();
    return variable != null
        ? Expressions.attribute(variable)
        : bindings.computeIfAbsent(
            Expressions.of(value), unused -> "threshold" + (bindings.size() + 1));
  }

  private Processor put(Service catalog) {
    Limits limits = job.limits();
    Processor put =
        onTable(WRITE, Kind.PUT_ICEBERG, catalog, "target", job.target(), 2)
            .set("write-mode", job.mode().name())
            .tasks(Math.max(1, Math.min(limits.channels(), MAX_WRITE_TASKS)))
            .terminate("success", "staged");
    if (job.mode() == Job.Mode.OVERWRITE) {
      put.set("empty-overwrite", "TRUNCATE");
    }
    if (!job.key().isEmpty()) {
      put.set("key-columns", Expressions.text(String.join(", ", job.key())));
    }
    setIfPositive(put, "max-invalid-records", limits.badRecords(), "");
    if (limits.badPercent().signum() > 0) {
      put.set("max-invalid-percent", limits.badPercent().toPlainString());
    }
    if (limits.badRecords() > 0 || limits.badPercent().signum() > 0) {
      flow.collect(put, "invalid", Cell.at(0, 3));
    }
    return put;
  }

  private Processor onTable(
      String name, Kind kind, Service catalog, String side, Endpoint table, int row) {
    Processor processor =
        flow.processor(name, kind, Cell.at(0, row))
            .set("catalog-service", catalog)
            .set(
                "catalog-namespace",
                parameters.add(
                    side + ".namespace", Expressions.of(table.namespace()), "From dbName"))
            .set(
                "table-name",
                parameters.add(side + ".table", Expressions.of(table.table()), "From tableName"));
    flow.collect(processor, "failure", Cell.at(0, row).beside());
    return processor;
  }

  private static void setIfPositive(Processor processor, String property, long value, String unit) {
    if (value > 0) {
      processor.set(property, value + unit);
    }
  }

  private void explain(Variables variables) {
    StringBuilder text = new StringBuilder(flow.name()).append(", from a job script.\n\n");
    text.append("Check the parameters, enable the services and start the group.\n");
    text.append(
        job.mode() == Job.Mode.APPEND
            ? "It appends at 02:00 each day. To run it now, stop \""
                + START
                + "\" and choose Run Once.\n"
            : "It runs at once and then every 24 hours. The schedule is that of \""
                + START
                + "\".\n");
    text.append("A FlowFile in a failure queue gives its reason in the attribute iceberg.error.");
    job.notes().forEach(note -> text.append("\n\n").append(note.replaceFirst(": ", ":\n")));
    variables.notes(job).forEach(note -> text.append("\n\n").append(note));
    flow.explain(text.toString());
  }
}
