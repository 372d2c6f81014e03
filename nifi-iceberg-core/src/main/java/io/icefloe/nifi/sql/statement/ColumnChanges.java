package io.icefloe.nifi.sql.statement;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.table.FormatVersions;
import java.util.List;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The forms of ALTER TABLE that change its schema. */
final class ColumnChanges {
  private static final String STATEMENT = "the statement";

  /** One part of a change. {@code schema} is the one before all parts. */
  private interface Edit {
    void addTo(UpdateSchema update, Schema schema);
  }

  /** Moves the column of this name, if the statement asks for that. */
  private interface Move {
    void addTo(UpdateSchema update, Schema schema, String column);
  }

  private ColumnChanges() {}

  /** Returns null if another form is next. */
  static @Nullable Alteration parse(Clauses clauses) {
    ScriptCursor in = clauses.in;
    if (in.acceptAny("ADD COLUMNS", "ADD COLUMN")) {
      return edit(in.listInAnyBrackets(() -> add(clauses)));
    } else if (in.accept("RENAME COLUMN")) {
      return edit(ImmutableList.of(rename(in)));
    } else if (in.acceptAny("ALTER COLUMN", "CHANGE COLUMN", "ALTER", "CHANGE")) {
      return edit(in.list(() -> alter(clauses)));
    } else if (in.acceptAny("DROP COLUMNS", "DROP COLUMN")) {
      boolean ifExists = in.accept("IF EXISTS");
      List<List<String>> columns = in.listInAnyBrackets(in::path);
      return (base, step) -> drop(base, columns, ifExists);
    } else if (in.accept("SET IDENTIFIER FIELDS")) {
      List<List<String>> columns = in.listInAnyBrackets(in::path);
      return (base, step) -> identify(base, requireAll(base.schema(), columns));
    } else if (in.accept("DROP IDENTIFIER FIELDS")) {
      List<List<String>> columns = in.listInAnyBrackets(in::path);
      return (base, step) -> dropIdentifiers(base, requireAll(base.schema(), columns));
    }
    return null;
  }

  private static Alteration edit(List<Edit> edits) {
    return (base, step) -> {
      UpdateSchema update = base.updateSchema();
      edits.forEach(edit -> edit.addTo(update, base.schema()));
      Schema next = update.apply();
      FormatVersions.requireSupport(
          FormatVersions.of(base), next, "First SET TBLPROPERTIES ('format-version' = '3')");
      update.commit();
    };
  }

  private static Edit add(Clauses clauses) {
    int start = clauses.in.offset();
    List<String> path = clauses.in.path();
    NestedField column = new SparkTypes(clauses).column(Iterables.getLast(path));
    if (column.isRequired()) {
      throw clauses.in.unsupported(
          start, "NOT NULL on a new column", "The stored rows have no value for it");
    }
    Move move = move(clauses.in);
    return (update, schema) -> {
      String parent = null;
      if (path.size() > 1) {
        parent = structOf(schema, require(schema, path.subList(0, path.size() - 1)));
      }
      requireFree(update.apply(), parent, column.name());
      update.addColumn(parent, column.name(), column.type(), column.doc());
      if (move != null) {
        move.addTo(update, schema, parent == null ? column.name() : parent + "." + column.name());
      }
    };
  }

  private static Edit rename(ScriptCursor in) {
    List<String> path = in.path();
    in.expect("TO");
    String newName = in.name();
    return (update, schema) -> {
      String column = require(schema, path);
      NestedField field = schema.findField(column);
      if (!field.name().equalsIgnoreCase(newName)) {
        Integer parent = TypeUtil.indexParents(schema.asStruct()).get(field.fieldId());
        requireFree(schema, parent == null ? null : schema.findColumnName(parent), newName);
      }
      update.renameColumn(column, newName);
    };
  }

  private static Edit alter(Clauses clauses) {
    ScriptCursor in = clauses.in;
    List<String> path = in.path();
    int start = in.offset();
    if (in.accept("TYPE")) {
      Type type = new SparkTypes(clauses).type();
      if (!type.isPrimitiveType()) {
        throw in.error(start, "a nested type cannot be replaced. Alter its fields one by one");
      }
      return (update, schema) -> update.updateColumn(require(schema, path), type.asPrimitiveType());
    } else if (in.accept("COMMENT")) {
      String comment = in.text();
      return (update, schema) -> update.updateColumnDoc(require(schema, path), comment);
    } else if (in.accept("DROP NOT NULL")) {
      return (update, schema) -> update.makeColumnOptional(require(schema, path));
    } else if (in.accept("SET NOT NULL")) {
      // As in Spark, this fails unless the column is required already.
      return (update, schema) -> update.requireColumn(require(schema, path));
    }
    clauses.refuse("Use Spark for it", "SET DEFAULT", "DROP DEFAULT");
    Move move = move(in);
    if (move == null) {
      throw in.error("expected TYPE, COMMENT, DROP NOT NULL, FIRST or AFTER");
    }
    return (update, schema) -> move.addTo(update, schema, require(schema, path));
  }

  private static @Nullable Move move(ScriptCursor in) {
    if (in.accept("FIRST")) {
      return (update, schema, column) -> update.moveFirst(column);
    }
    if (!in.accept("AFTER")) {
      return null;
    }
    String sibling = in.name();
    return (update, schema, column) -> {
      // The sibling may be new in this statement, so it is looked for in the schema so far.
      Schema next = update.apply();
      Integer parent = TypeUtil.indexParents(next.asStruct()).get(next.findField(column).fieldId());
      Types.StructType struct =
          parent == null ? next.asStruct() : next.findType(parent).asStructType();
      update.moveAfter(
          column, next.findColumnName(Columns.require(struct, sibling, STATEMENT).fieldId()));
    };
  }

  private static void drop(Table base, List<List<String>> columns, boolean ifExists) {
    Schema schema = base.schema();
    UpdateSchema update = base.updateSchema();
    for (List<String> path : columns) {
      if (!ifExists || resolve(schema, path, false) != null) {
        update.deleteColumn(require(schema, path));
      }
    }
    Schema next = update.apply();
    if (next.columns().isEmpty()) {
      throw Fault.permanent(ErrorCode.BAD_STATEMENT, "a table needs at least one column.");
    }
    for (PartitionSpec spec : base.specs().values()) {
      // Before Iceberg 1.10.0, a table cannot be scanned or written once any spec lacks its source.
      spec.fields()
          .forEach(
              field ->
                  requireKept(
                      schema,
                      next,
                      field.sourceId(),
                      "the table is or was partitioned by it, and many engines could no longer read the table. Make it optional, and rename it"));
    }
    Maps.filterValues(base.refs(), SnapshotRef::isBranch)
        .forEach((branch, ref) -> requireDeleteKeysKept(base, next, branch, ref));
    if (!next.sameSchema(schema)) {
      update.commit();
    }
  }

  /** Every branch is read with the table's current schema. */
  private static void requireDeleteKeysKept(
      Table base, Schema next, String branch, SnapshotRef ref) {
    String why =
        "equality deletes on the branch "
            + branch
            + " use it as their key. First compact that branch in MaintainIceberg, with"
            + " Compact Files set to With deletes";
    Closing.forEach(
        FilePlanner.deleteFiles(base, base.snapshot(ref.snapshotId())),
        entry -> {
          if (entry.file().content() == FileContent.EQUALITY_DELETES) {
            entry
                .file()
                .equalityFieldIds()
                .forEach(id -> requireKept(base.schema(), next, id, why));
          }
        });
  }

  private static void requireKept(Schema schema, Schema next, int id, String why) {
    if (schema.findField(id) != null && next.findField(id) == null) {
      throw Fault.permanent(
          ErrorCode.BAD_STATEMENT,
          "the column " + schema.findColumnName(id) + " cannot be dropped: " + why + ".");
    }
  }

  private static void identify(Table base, Set<String> columns) {
    base.updateSchema().setIdentifierFields(columns).commit();
  }

  private static void dropIdentifiers(Table base, Set<String> columns) {
    Set<String> identifiers = base.schema().identifierFieldNames();
    for (String column : Sets.difference(columns, identifiers)) {
      throw Fault.permanent(ErrorCode.BAD_STATEMENT, column + " is not an identifier field.");
    }
    identify(base, Sets.difference(identifiers, columns));
  }

  private static Set<String> requireAll(Schema schema, List<List<String>> paths) {
    return paths.stream().map(path -> require(schema, path)).collect(toSet());
  }

  /** The table's full name for a column or a nested field. */
  static String require(Schema schema, List<String> path) {
    return schema.findColumnName(requireNonNull(resolve(schema, path, true)).fieldId());
  }

  /** A path goes on into a list by "element", and into a map by "key" or "value". */
  private static @Nullable NestedField resolve(Schema schema, List<String> path, boolean required) {
    NestedField field = Columns.find(schema.asStruct(), String.join(".", path));
    if (field != null) {
      return field;
    }
    Type type = schema.asStruct();
    for (String name : path) {
      Types.StructType fields =
          Types.StructType.of(
              type.isNestedType() ? type.asNestedType().fields() : ImmutableList.of());
      field = required ? Columns.require(fields, name, STATEMENT) : Columns.find(fields, name);
      if (field == null) {
        return null;
      }
      type = field.type();
    }
    return field;
  }

  /** The struct that takes a new field: the column itself, or its element or value. */
  private static String structOf(Schema schema, String column) {
    Type type = schema.findType(column);
    String struct = column + (type.isListType() ? ".element" : type.isMapType() ? ".value" : "");
    if (!schema.findType(struct).isStructType()) {
      throw Fault.permanent(
          ErrorCode.BAD_STATEMENT, column + " is a " + type + ", which has no fields.");
    }
    return struct;
  }

  private static void requireFree(Schema schema, @Nullable String parent, String name) {
    Type struct = parent == null ? schema.asStruct() : schema.findType(parent);
    if (struct.isStructType() && Columns.find(struct.asStructType(), name) != null) {
      throw Fault.permanent(ErrorCode.ALREADY_EXISTS, "there is a column " + name + " already.");
    }
  }
}
