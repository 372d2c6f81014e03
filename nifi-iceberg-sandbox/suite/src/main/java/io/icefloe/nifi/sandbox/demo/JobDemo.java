package io.icefloe.nifi.sandbox.demo;

import io.icefloe.nifi.jobs.JobFlow;
import io.icefloe.nifi.jobs.Variables;
import io.icefloe.nifi.jobs.script.Catalog;
import io.icefloe.nifi.jobs.script.Endpoint;
import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Refused;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;

/** Runs a job script on made-up tables. The addresses in the script are never contacted. */
final class JobDemo implements Scenario {
  private static final String ANY_DAY = "20240301";

  private final Job job;
  private final Map<String, String> variables = new TreeMap<>();
  private final TableIdentifier source;
  private final TableIdentifier target;
  private final JobTables tables;

  JobDemo(Job job) throws Refused {
    this.job = job;
    job.variables().forEach(name -> variables.put(name, ANY_DAY));
    source = name(job.source());
    target = name(job.target());
    if (source.equals(target)) {
      throw new Refused("the demo has one metastore, so it needs two names for source and target.");
    }
    tables = new JobTables(job, variables);
  }

  @Override
  public void play(Sandbox sandbox, Console console) throws IOException {
    console.say("The sandbox's metastore stands in for the script's catalogs.");
    variables.forEach((name, value) -> console.say("$" + name + " is " + value + "."));
    job.notes().forEach(note -> console.say("note: " + note));

    console.begin(
        "Making up %s with %,d rows, and %s with %,d"
            .formatted(source, tables.source().size(), target, tables.target().size()));
    HiveCatalog catalog = sandbox.metastore().catalog();
    Tables.create(catalog, source, tables.sourceSchema(), tables.source());
    Table table = Tables.create(catalog, target, tables.targetSchema(), tables.target());
    console.end();

    console.begin("Converting the job, and uploading its flow");
    Catalog local = new Catalog(sandbox.metastore().uri(), sandbox.metastore().warehouse());
    Group group =
        sandbox.nifi().upload(JobFlow.of(job, new Variables(variables), local, local)).enable();
    console.end();

    console.begin("Running it: %s of %,d rows".formatted(job.mode(), tables.copied().size()));
    group.start();
    if (job.mode() == Job.Mode.APPEND) {
      group.runOnce(JobFlow.START);
    }
    group.await("the run is written", () -> group.hasDrainedInto(JobFlow.WRITE));
    console.end();

    console.say("Checking the target with Iceberg's own reader");
    List<List<Object>> rows = Rows.of(table);
    Rows.requireSame(target.toString(), tables.expected(), rows);
    console.show(target.toString(), table, rows);
  }

  private TableIdentifier name(Endpoint endpoint) throws Refused {
    String namespace = endpoint.namespace().render(text -> text, variables::get);
    String table = endpoint.table().render(text -> text, variables::get);
    if (!(namespace + table).matches("\\w+")) {
      throw new Refused(
          "the demo's metastore takes only a-z, digits and _ in names, not " + endpoint + ".");
    }
    return TableIdentifier.of(namespace.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }
}
