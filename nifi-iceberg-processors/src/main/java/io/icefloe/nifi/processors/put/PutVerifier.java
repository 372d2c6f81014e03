package io.icefloe.nifi.processors.put;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.processors.put.PutProperties.OverwriteScope;
import io.icefloe.nifi.processors.put.input.ContentProperties;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.put.input.PutInput;
import io.icefloe.nifi.processors.put.input.PutTables;
import io.icefloe.nifi.processors.put.route.RouteField;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.verify.Checklist;
import io.icefloe.nifi.verify.Wording;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;

/** PutIceberg's Verify button. It writes nothing, and creates no table. */
public final class PutVerifier {
  private final ProcessContext context;
  private final Map<String, String> attributes;
  private final PutSettings settings;
  private final PutTables tables;
  private @Nullable Table table;

  private PutVerifier(ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    this.context = context;
    this.attributes = attributes;
    this.settings = new PutSettings(context, log);
    this.tables = new PutTables(context, settings, new PutInput(context, settings, log));
  }

  public static List<ConfigVerificationResult> run(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return new PutVerifier(context, log, attributes).check();
  }

  private List<ConfigVerificationResult> check() {
    Checklist checklist = new Checklist();
    IgnoredSettings.check(IgnoredSettings.ofPut(context), checklist);
    if (context.getProperty(PutProperties.GROUP_ID).isSet()
        && !context.getProperty(PutProperties.GROUP_ID).isExpressionLanguagePresent()) {
      checklist.fail(
          PutProperties.GROUP_ID.getDisplayName(),
          "Group ID is the same for every run, so each run after the first would be refused. Take it"
              + " from an attribute that differs between runs, such as ${filename}.");
    }
    new WriteMemory(context)
        .problem()
        .ifPresent(problem -> checklist.fail("Write Memory", problem));
    if (RouteField.isSet(context) && !attributes.containsKey(Attributes.ROUTE)) {
      checklist.skip(
          "Table",
          "Each value of the Route Field has a table of its own. To verify one, add the"
              + " attribute iceberg.route with such a value, and verify again.");
    } else {
      checklist.step("Table", this::load);
    }
    Table found = table;
    if (found != null) {
      checklist.step("Write", () -> explainWrite(found));
    }
    if (settings.invalidLimit().allowsAny()
        && context.getProperty(InputProperties.INVALID_WRITER).isSet()) {
      checklist.step("Invalid Record Writer", this::findInvalidSchema);
    }
    ContentFormat format = ContentProperties.format(context);
    if (format != null) {
      checklist.step(
          "Content",
          () ->
              "FlowFiles will be read as "
                  + format.getDisplayName()
                  + ". For another format, change Content Format or set a Record Reader.");
    }
    if (found != null) {
      checklist.step("Columns", () -> Wording.columns(found.schema()));
    }
    return checklist.results();
  }

  private String load() {
    TableIdentifier name = TableAddress.identifier(context, attributes);
    table = tables.find(name);
    if (table != null) {
      return Wording.table(name, table);
    }
    Table sketch = tables.sketch(name, attributes);
    if (settings.mode() == WriteMode.OVERWRITE
        && settings.overwriteScope() == OverwriteScope.FILTER) {
      // The filter's columns are not known yet, but its syntax and its values are.
      RowFilter.checkBindings(
          PropertyValues.required(context, PutProperties.OVERWRITE_FILTER, attributes),
          PropertyValues.bindings(context, attributes));
      tables.requireWritable(sketch, attributes);
    } else {
      explainWrite(sketch);
    }
    return name + " does not exist yet. It will be created from the first FlowFile.";
  }

  private String explainWrite(Table target) {
    Table view = Branch.view(target, TableAddress.branch(context, attributes));
    String explanation = settings.operation(view, attributes).explain(view);
    tables.requireWritable(view, attributes);
    return Branch.isMain(view)
        ? explanation
        : explanation + " It is committed to the branch " + Branch.nameOf(view) + ".";
  }

  private String findInvalidSchema() throws IOException {
    try {
      context
          .getProperty(InputProperties.INVALID_WRITER)
          .asControllerService(RecordSetWriterFactory.class)
          .getSchema(attributes, new SimpleRecordSchema(ImmutableList.of()));
      return "The writer finds its schema.";
    } catch (SchemaNotFoundException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the Invalid Record Writer cannot find its schema ("
              + Fault.describe(e)
              + "). Set its Schema Access Strategy to Inherit Record Schema.",
          e);
    }
  }
}
