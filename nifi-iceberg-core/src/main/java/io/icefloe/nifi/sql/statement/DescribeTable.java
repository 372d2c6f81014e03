package io.icefloe.nifi.sql.statement;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.scan.metadata.PropertyListing;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** DESCRIBE TABLE, which reports the columns, partitioning, sort order, properties and refs. */
public final class DescribeTable implements Action {
  private final List<String> name;

  public DescribeTable(Clauses clauses) {
    ScriptCursor in = clauses.in;
    for (String other :
        ImmutableList.of("NAMESPACE", "DATABASE", "SCHEMA", "FUNCTION", "QUERY", "SELECT")) {
      if (in.sees(other) && !in.sees(other + " .")) {
        throw in.unsupported(in.offset(), "DESCRIBE " + other, "Only a table can be described");
      }
    }
    in.accept("TABLE");
    in.acceptAny("EXTENDED", "FORMATTED");
    name = clauses.tableName();
  }

  @Override
  public void run(Step step) {
    Table table = step.load(name);
    Schema schema = table.schema();
    step.unchanged();
    ObjectNode report =
        step.report()
            .put("location", table.location())
            .put("formatVersion", FormatVersions.of(table));
    if (table.currentSnapshot() != null) {
      report.put(Step.SNAPSHOT_ID, Long.toString(table.currentSnapshot().snapshotId()));
    }
    ArrayNode columns = report.putArray("columns");
    for (NestedField column : schema.columns()) {
      columns
          .addObject()
          .put("name", column.name())
          .put("type", spell(column.type()))
          .put("required", column.isRequired())
          .put("comment", column.doc());
    }
    new TreeSet<>(schema.identifierFieldNames()).forEach(report.putArray("identifierFields")::add);
    describeLayout(table, report);
    PropertyListing.shown(table).forEach(report.putObject("properties")::put);
    ArrayNode refs = report.putArray("refs");
    new TreeMap<>(table.refs())
        .forEach(
            (refName, ref) ->
                refs.addObject()
                    .put("name", refName)
                    .put("type", RefChanges.kind(ref.isBranch()))
                    .put(Step.SNAPSHOT_ID, Long.toString(ref.snapshotId()))
                    .put("maxRefAgeMs", ref.maxRefAgeMs())
                    .put("minSnapshotsToKeep", ref.minSnapshotsToKeep())
                    .put("maxSnapshotAgeMs", ref.maxSnapshotAgeMs()));
  }

  /** Reading again does no harm. */
  @Override
  public void recall(Step step) {
    run(step);
  }

  private static void describeLayout(Table table, ObjectNode report) {
    ArrayNode spec = report.putArray("partitionSpec");
    for (PartitionField field : table.spec().fields()) {
      spec.addObject()
          .put("name", field.name())
          .put("transform", field.transform().toString())
          .put("column", table.schema().findColumnName(field.sourceId()));
    }
    ArrayNode order = report.putArray("sortOrder");
    for (SortField field : table.sortOrder().fields()) {
      order
          .addObject()
          .put("transform", field.transform().toString())
          .put("column", table.schema().findColumnName(field.sourceId()))
          .put("direction", field.direction().name())
          .put("nulls", field.nullOrder() == NullOrder.NULLS_FIRST ? "FIRST" : "LAST");
    }
  }

  /** A type as CREATE TABLE takes it. */
  private static String spell(Type type) {
    switch (TypeKind.of(type)) {
      case STRUCT:
        return type.asStructType().fields().stream()
            .map(DescribeTable::spell)
            .collect(joining(", ", "struct<", ">"));
      case LIST:
        return "array<" + spell(type.asListType().elementType()) + ">";
      case MAP:
        return String.format(
            "map<%s, %s>", spell(type.asMapType().keyType()), spell(type.asMapType().valueType()));
      case FIXED:
        return "fixed(" + ((Types.FixedType) type).length() + ")";
      default:
        return ImmutableMap.of(
                "long", "bigint", "timestamp", "timestamp_ntz", "timestamptz", "timestamp")
            .getOrDefault(type.toString(), type.toString());
    }
  }

  private static String spell(NestedField field) {
    String name = field.name();
    return (name.matches("\\w+") ? name : "`" + name.replace("`", "``") + "`")
        + ": "
        + spell(field.type())
        + (field.isRequired() ? " NOT NULL" : "");
  }
}
