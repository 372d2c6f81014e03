package io.icefloe.nifi.processors;

import com.google.common.base.Splitter;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.value.Rules.UnmatchedField;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.verify.WriteChecks;
import io.icefloe.nifi.write.Intent;
import io.icefloe.nifi.write.schema.Evolution;
import io.icefloe.nifi.write.schema.NewTable;
import io.icefloe.nifi.write.schema.Survey;
import io.icefloe.nifi.write.upsert.Strategy;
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
final class PutTables {
  private final ProcessContext context;
  private final PutInput input;
  private final PutSettings settings;

  PutTables(ProcessContext context, PutSettings settings) {
    this.context = context;
    this.input = settings.input();
    this.settings = settings;
  }

  boolean createsMissing() {
    return context.getProperty(InputProperties.CREATE_TABLE).asBoolean();
  }

  /** The table, or null if it is missing and is to be created. */
  @Nullable
  Table find(TableIdentifier name) {
    try {
      return TableAddress.catalog(context).loadTable(name);
    } catch (NoSuchTableException missing) {
      if (createsMissing()) {
        return null;
      }
      throw Fault.permanent(
          Fault.of(missing).getMessage() + " To have it made, set Create Table to true.", missing);
    }
  }

  /** Loads the table or creates it; null if it is missing and the FlowFile has nothing to go by. */
  @Nullable
  Table open(ProcessSession session, FlowFile flowFile, TableIdentifier name) {
    Table found = find(name);
    if (found != null) {
      return found;
    }
    Survey survey = input.survey(session, flowFile, StructType.of());
    if (survey.isEmpty()) {
      return null;
    }
    Map<String, String> attributes = flowFile.getAttributes();
    return layout(attributes)
        .create(
            TableAddress.catalog(context),
            name,
            survey,
            key(attributes),
            preview -> rehearse(session, flowFile, preview));
  }

  /** What is known of a missing table before its first FlowFile; throws if it cannot be made. */
  Table sketch(TableIdentifier name, Map<String, String> attributes) {
    List<String> keyColumns = new ArrayList<>();
    if (WriteMode.of(context) == WriteMode.UPSERT) {
      String key = Settings.optional(context, InputProperties.KEY_COLUMNS, attributes);
      if (key == null) {
        throw Fault.permanent(
            "an upsert needs a key, and a new table has none of its own. Name it in Key Columns.");
      }
      Splitter.on(',').trimResults().omitEmptyStrings().split(key).forEach(keyColumns::add);
      String sequence = Settings.optional(context, InputProperties.SEQUENCE_COLUMN, attributes);
      if (sequence != null) {
        keyColumns.add(sequence);
      }
    }
    return layout(attributes)
        .sketch(TableAddress.catalog(context), name, keyColumns, key(attributes));
  }

  /** Throws if no files or snapshots can be written to the table, whatever the rows. */
  void requireWritable(Table table, Map<String, String> attributes) {
    settings.snapshotProperties(attributes);
    WriteChecks.requireCommittable(table);
    WriteChecks.requireWritable(
        table,
        settings.options(),
        WriteMode.of(context) == WriteMode.UPSERT
            && Settings.choice(context, PutProperties.UPSERT_STRATEGY, Strategy.class)
                != Strategy.REWRITE);
  }

  /**
   * Goes through the first write without storing anything. A table that was created for a FlowFile
   * that then fails would keep its columns and layout, also after the mistake has been mended.
   */
  private void rehearse(ProcessSession session, FlowFile flowFile, Table preview) {
    Intent intent = settings.intent(preview, flowFile.getAttributes());
    intent.explain(preview);
    requireWritable(preview, flowFile.getAttributes());
    ChangeSink sink = intent.guard(ChangeSink.NOWHERE, preview, settings.options());
    FlowFile invalid = input.read(session, flowFile, preview, sink).invalidRecords;
    if (invalid != null) {
      session.remove(invalid);
    }
  }

  private NewTable layout(Map<String, String> attributes) {
    return new NewTable(
        Settings.optional(context, InputProperties.PARTITION_BY, attributes),
        Settings.optional(context, InputProperties.SORT_BY, attributes),
        PutSettings.prefixed(context, InputProperties.TABLE_PROPERTY, attributes));
  }

  private @Nullable Function<Schema, RowKey> key(Map<String, String> attributes) {
    return WriteMode.of(context) == WriteMode.UPSERT
        ? schema -> input.key(schema, attributes)
        : null;
  }

  /** Gives the table the columns that the FlowFile needs, if it is set to evolve. */
  void evolve(ProcessSession session, FlowFile flowFile, Table table) {
    if (Settings.choice(context, InputProperties.UNMATCHED_FIELD, UnmatchedField.class)
        == UnmatchedField.EVOLVE) {
      Evolution.apply(table, input.survey(session, flowFile, table.schema().asStruct()));
    }
  }
}
