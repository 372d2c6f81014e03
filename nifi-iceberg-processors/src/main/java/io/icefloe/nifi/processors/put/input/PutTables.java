package io.icefloe.nifi.processors.put.input;

import com.google.common.base.Splitter;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.verify.WriteChecks;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.inference.SchemaEvolution;
import io.icefloe.nifi.write.inference.SchemaInference;
import io.icefloe.nifi.write.inference.TableCreator;
import io.icefloe.nifi.write.upsert.UpsertStrategy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** Finds the table for a FlowFile's rows and, if PutIceberg is set to, creates or evolves it. */
public final class PutTables {
  private final ProcessContext context;
  private final PutInput input;
  private final PutSettings settings;

  public PutTables(ProcessContext context, PutSettings settings, PutInput input) {
    this.context = context;
    this.input = input;
    this.settings = settings;
  }

  public boolean createsMissing() {
    return settings.mode() != WriteMode.DELETE
        && context.getProperty(InputProperties.CREATE_TABLE).asBoolean();
  }

  /** The table, or null if it is missing and is to be created. */
  @Nullable
  public Table find(TableIdentifier name) {
    try {
      return TableAddress.catalog(context).loadTable(name);
    } catch (NoSuchTableException missing) {
      if (createsMissing()) {
        return null;
      }
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          Fault.of(missing).getMessage()
              + (settings.mode() == WriteMode.DELETE
                  ? ""
                  : " To have it made, set Create Table to true."),
          missing);
    }
  }

  /**
   * Loads the table or creates it. Returns null if it is missing and the FlowFile has neither
   * records nor a schema to create it from.
   */
  @Nullable
  public Table open(ProcessSession session, FlowFile flowFile, TableIdentifier name) {
    Table found = find(name);
    if (found != null) {
      return found;
    }
    SchemaInference inference = input.inferSchema(session, flowFile, StructType.of());
    if (inference.isEmpty()) {
      return null;
    }
    Map<String, String> attributes = flowFile.getAttributes();
    return creator(attributes)
        .create(
            TableAddress.catalog(context),
            name,
            inference,
            key(attributes),
            preview -> dryRun(session, flowFile, preview));
  }

  /**
   * A stand-in for a missing table, built from the properties alone so that Verify can check them.
   * Throws if such a table could not be created.
   */
  public Table sketch(TableIdentifier name, Map<String, String> attributes) {
    List<String> keyColumns = new ArrayList<>();
    if (settings.mode() == WriteMode.UPSERT) {
      String key = PropertyValues.optional(context, InputProperties.KEY_COLUMNS, attributes);
      if (key == null) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "an upsert needs a key, and a new table has none of its own. Set Key Columns to the columns that identify a row.");
      }
      Splitter.on(',').trimResults().omitEmptyStrings().split(key).forEach(keyColumns::add);
      String sequence =
          PropertyValues.optional(context, InputProperties.SEQUENCE_COLUMN, attributes);
      if (sequence != null) {
        keyColumns.add(sequence);
      }
    }
    return creator(attributes)
        .sketch(TableAddress.catalog(context), name, keyColumns, key(attributes));
  }

  /** Throws if no files or snapshots can be written to the table, whatever the rows. */
  public void requireWritable(Table table, Map<String, String> attributes) {
    settings.snapshotProperties(attributes);
    WriteChecks.requireCommittable(table);
    WriteChecks.requireWritable(
        table,
        settings.options(),
        settings.mode().isByKey() && settings.strategy() != UpsertStrategy.REWRITE);
  }

  /**
   * Runs the first write against a preview of the table, without storing anything. Otherwise a
   * FlowFile that fails would leave behind a table with its columns and layout, which would stay
   * after the mistake is corrected.
   */
  private void dryRun(ProcessSession session, FlowFile flowFile, Table preview) {
    WriteOperation operation = settings.operation(preview, flowFile.getAttributes());
    operation.explain(preview);
    requireWritable(preview, flowFile.getAttributes());
    ChangeSink sink = operation.guard(ChangeSink.NOWHERE, preview, settings.options());
    FlowFile invalid = input.read(session, flowFile, preview, sink).invalidRecords;
    if (invalid != null) {
      session.remove(invalid);
    }
  }

  private TableCreator creator(Map<String, String> attributes) {
    return new TableCreator(
        PropertyValues.optional(context, InputProperties.PARTITION_BY, attributes),
        PropertyValues.optional(context, InputProperties.SORT_BY, attributes),
        PutSettings.prefixed(context, InputProperties.TABLE_PROPERTY, attributes));
  }

  private @Nullable Function<Schema, RowKey> key(Map<String, String> attributes) {
    return settings.mode() == WriteMode.UPSERT ? schema -> settings.key(schema, attributes) : null;
  }

  /**
   * What the FlowFile needs of the table's columns, or null if the table is not to evolve for it.
   */
  public @Nullable SchemaInference evolutionFor(
      ProcessSession session, FlowFile flowFile, Table table) {
    if (!input.evolves()) {
      return null;
    }
    SchemaInference inference = input.inferSchema(session, flowFile, table.schema().asStruct());
    return SchemaEvolution.isNeeded(table, inference) ? inference : null;
  }
}
