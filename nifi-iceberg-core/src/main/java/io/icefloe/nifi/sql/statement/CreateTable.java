package io.icefloe.nifi.sql.statement;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.table.FormatVersions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.types.Types.NestedField;

/** CREATE TABLE. */
public final class CreateTable implements Action {
  private final boolean ifMissing;
  private final List<String> name;
  private final Schema schema;
  private final List<ColumnTransform> partitionBy = new ArrayList<>();
  private final Map<String, String> properties = new HashMap<>();
  private @Nullable String location;

  public CreateTable(Clauses clauses) {
    ScriptCursor in = clauses.in;
    // These are the defaults of current Iceberg, so that both NARs make the table that Spark does.
    properties.put(TableProperties.FORMAT_VERSION, "2");
    properties.put(TableProperties.PARQUET_COMPRESSION, "zstd");
    ifMissing = in.accept("IF NOT EXISTS");
    name = clauses.tableName();
    int start = in.offset();
    SparkTypes types = new SparkTypes(clauses);
    List<NestedField> columns = new ArrayList<>();
    if (in.accept("(")) {
      columns.addAll(in.list(() -> types.column(in.name())));
      in.expect(")");
    }
    while (!in.atStatementEnd()) {
      if (in.accept("PARTITIONED BY (")) {
        partitionBy.addAll(in.list(() -> partitionField(in, types, columns)));
        in.expect(")");
      } else {
        option(clauses);
      }
    }
    if (columns.isEmpty()) {
      throw in.error(start, "expected the columns in brackets");
    }
    // Until parameters have their values, two names can look the same.
    columns.removeIf(column -> in.isUnknown(column.name()));
    schema = new Schema(types.struct(columns, start).fields());
  }

  /** As in Hive, a partition field with a type is also a new column. */
  private static ColumnTransform partitionField(
      ScriptCursor in, SparkTypes types, List<NestedField> columns) {
    ColumnTransform field = ColumnTransform.parse(in);
    String column = field.plainName();
    if (column != null && !in.word().isEmpty()) {
      columns.add(types.column(column));
    }
    return field;
  }

  private void option(Clauses clauses) {
    ScriptCursor in = clauses.in;
    int start = in.offset();
    if (in.accept("USING")) {
      String provider = in.name();
      if (!provider.equalsIgnoreCase("iceberg")) {
        throw in.unsupported(start, "USING " + provider, "Write USING iceberg");
      }
    } else if (in.accept("LOCATION")) {
      location = in.text();
    } else if (in.accept("COMMENT")) {
      properties.put("comment", in.text());
    } else if (in.accept("TBLPROPERTIES")) {
      properties.putAll(clauses.tableProperties());
    } else {
      clauses.refuse(
          "List the columns, and fill the table with PutIceberg", "AS SELECT", "AS", "LIKE");
      clauses.refuse(
          "Use PARTITIONED BY and TBLPROPERTIES",
          "CLUSTERED BY",
          "OPTIONS",
          "STORED",
          "ROW FORMAT");
      throw in.error(
          "expected USING, PARTITIONED BY, LOCATION, COMMENT, TBLPROPERTIES or the end of the statement");
    }
  }

  @Override
  public void run(Step step) {
    TableIdentifier id = step.subject(name);
    if (step.tables().find(id) == null && create(step, id)) {
      step.load(name);
    } else if (Alteration.isMarked(step.load(name), step)) {
      step.replayed();
    } else if (ifMissing) {
      step.unchanged();
    } else {
      throw Fault.permanent(
          ErrorCode.ALREADY_EXISTS, "the table exists. Add IF NOT EXISTS to accept that.");
    }
  }

  /** Returns false if another writer has just created the table. */
  private boolean create(Step step, TableIdentifier id) {
    TableStatements.requireNamespace(step.tables(), id);
    FormatVersions.requireSupport(
        Integer.parseInt(requireNonNull(properties.get(TableProperties.FORMAT_VERSION))),
        schema,
        "Add TBLPROPERTIES ('format-version' = '3')");
    PartitionSpec.Builder builder = PartitionSpec.builderFor(schema);
    partitionBy.forEach(field -> field.addTo(builder, schema));
    PartitionSpec spec = builder.build();
    BinaryPartitions.checkWritable(spec);
    Map<String, String> marked = new HashMap<>(properties);
    marked.putAll(Alteration.withMark(ImmutableMap.of(), step));
    try {
      step.tables().create(id, spec, location, marked);
      return true;
    } catch (AlreadyExistsException lostRace) {
      return false;
    }
  }
}
