package io.icefloe.nifi.flow.examples;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Parameters;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;

/** What the example flows share: the site's catalog, and a parameter context of their own. */
final class Example {
  record Table(String namespace, String name) {}

  static final String ROWS_WRITTEN =
      "Counters, in the main menu, has \"Records written\" and \"Commits\" for the target table.";

  private final Flow flow;
  private final Parameters parameters;
  private final Service catalog;
  private final String explanation;

  Example(String name, String explanation) {
    flow = new Flow(name);
    parameters = new Parameters("Iceberg: " + name);
    Parameters site = new Parameters("Iceberg catalog");
    catalog =
        flow.service("Hive metastore", Kind.HIVE_CATALOG)
            .set(
                "hive-metastore-uri",
                site.add(
                    "metastore.uri", null, "Such as thrift://host:9083; else from the site files"))
            .set(
                "warehouse-location",
                site.add("warehouse", null, "Optional: the default warehouse"))
            .set(
                "hadoop-config-resources",
                site.add(
                    "site.files",
                    null,
                    "Optional: core-site.xml and the like, separated by commas"))
            .set(
                "hdfs-nameservice",
                site.add(
                    "hdfs.nameservice",
                    null,
                    "Optional: an HA nameservice that no site file defines"))
            .set(
                "hdfs-namenodes",
                site.add("hdfs.namenodes", null, "Its NameNodes, such as host1:8020,host2:8020"))
            .set(
                "hadoop-user-name",
                site.add("hadoop.user", null, "Optional: the user on a cluster without Kerberos"));
    flow.use(parameters, site);
    this.explanation = explanation;
  }

  private Example(Example parent, Flow child) {
    flow = child;
    parameters = parent.parameters;
    catalog = parent.catalog;
    explanation = parent.explanation;
  }

  /** The same example, for adding steps to one of its child groups. */
  Example inside(Flow child) {
    return new Example(this, child);
  }

  /** The flow, with a caption that ends by saying where its result shows. */
  Flow finish(String result) {
    flow.explain(
        """
        %s
        %s
        To run it, fill in the parameter contexts "Iceberg catalog" and "Iceberg: %1$s", enable the services and start the group.
        When it has worked, %s
        A FlowFile that an Iceberg processor sends to failure gives its reason in the attribute iceberg.error."""
            .formatted(flow.name(), explanation.strip(), result));
    return flow;
  }

  Flow flow() {
    return flow;
  }

  Service catalog() {
    return catalog;
  }

  String parameter(String name, String value, String description) {
    return parameters.add(name, value, description);
  }

  String secret(String name, String description) {
    return parameters.addSensitive(name, description);
  }

  Processor takeFiles(String name, Cell cell) {
    return flow.processor(name, Kind.GET_FILE, cell)
        .set("Input Directory", parameter("inbox.folder", null, "Files are removed from here"))
        .set(
            "Minimum File Age",
            parameter("settle.time", "10 sec", "How long a file must be unchanged"));
  }

  /** The names have no values, so that nothing is overwritten before someone has chosen them. */
  Table table(String role, String description) {
    return new Table(
        parameter(role + ".namespace", null, "The database of " + role + ".table"),
        parameter(role + ".table", null, description));
  }

  /** A processor with a queue for its failures beside it. */
  Processor step(String name, Kind kind, Table table, Cell cell) {
    Processor processor = onTable(name, kind, table, cell);
    flow.collect(processor, "failure", cell.beside());
    return processor;
  }

  /** For changes that must apply in order: nothing overtakes one that has failed. */
  Processor orderedStep(String name, Kind kind, Table table, Cell cell) {
    Processor processor = onTable(name, kind, table, cell);
    flow.collect(processor, "failure", cell.beside()).backPressureAt(1);
    return processor;
  }

  private Processor onTable(String name, Kind kind, Table table, Cell cell) {
    return flow.processor(name, kind, cell)
        .set("catalog-service", catalog)
        .set("catalog-namespace", table.namespace())
        .set("table-name", table.name())
        .terminate(kind == Kind.PUT_ICEBERG ? "staged" : "original");
  }
}
