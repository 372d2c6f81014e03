package io.icefloe.nifi.processors;

import io.icefloe.nifi.convert.in.value.Rules.UnmatchedField;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.schema.Evolution;
import io.icefloe.nifi.write.schema.NewTable;
import io.icefloe.nifi.write.schema.Survey;
import java.util.Map;
import javax.annotation.Nullable;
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

  PutTables(ProcessContext context, PutInput input) {
    this.context = context;
    this.input = input;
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
    boolean keyed = WriteMode.of(context) == WriteMode.UPSERT;
    return new NewTable(
            Settings.optional(context, InputProperties.PARTITION_BY, attributes),
            Settings.optional(context, InputProperties.SORT_BY, attributes),
            PutSettings.prefixed(context, InputProperties.TABLE_PROPERTY, attributes))
        .create(
            TableAddress.catalog(context),
            name,
            survey,
            keyed ? schema -> input.key(schema, attributes) : null);
  }

  /** Gives the table the columns that the FlowFile needs, if it is set to evolve. */
  void evolve(ProcessSession session, FlowFile flowFile, Table table) {
    if (Settings.choice(context, InputProperties.UNMATCHED_FIELD, UnmatchedField.class)
        == UnmatchedField.EVOLVE) {
      Evolution.apply(table, input.survey(session, flowFile, table.schema().asStruct()));
    }
  }
}
