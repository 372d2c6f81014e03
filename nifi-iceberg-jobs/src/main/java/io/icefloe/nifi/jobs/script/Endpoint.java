package io.icefloe.nifi.jobs.script;

/** The table that a job reads, or the one that it writes. */
public final class Endpoint {
  private final Catalog catalog;
  private final Template namespace;
  private final Template table;

  Endpoint(Node plugin, Node otherSide) {
    catalog = Catalog.read(plugin, otherSide);
    namespace = name(plugin.get("dbName"));
    table = name(plugin.get("tableName"));
  }

  private static Template name(Node node) {
    return Template.read(node, node.required().text());
  }

  public Catalog catalog() {
    return catalog;
  }

  public Template namespace() {
    return namespace;
  }

  public Template table() {
    return table;
  }

  @Override
  public String toString() {
    return namespace + "." + table;
  }
}
