package io.icefloe.nifi.processors;

import io.icefloe.nifi.verify.Checklist;
import io.icefloe.nifi.verify.Wording;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/** PutIceberg's Verify button. It writes nothing, and creates no table. */
final class PutVerifier {
  private final ProcessContext context;
  private final Map<String, String> attributes;
  private final PutSettings settings;
  private @Nullable Table table;

  private PutVerifier(ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    this.context = context;
    this.attributes = attributes;
    this.settings = new PutSettings(context, log);
  }

  static List<ConfigVerificationResult> run(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return new PutVerifier(context, log, attributes).check();
  }

  /** The canvas shows three steps at a time, so those that can fail come first. */
  private List<ConfigVerificationResult> check() {
    Checklist checklist = new Checklist();
    checklist.step("Table", this::load);
    Table found = table;
    if (found != null) {
      checklist.step("Write", () -> settings.intent(found, attributes).explain(found));
    }
    if (!context.getProperty(InputProperties.READER).isSet()) {
      checklist.skip(
          "Content",
          "No Record Reader is set, so each FlowFile must be an Avro file, as ScanIceberg writes by"
              + " default. For CSV or JSON, set one.");
    }
    if (found != null) {
      checklist.step("Columns", () -> Wording.columns(found.schema()));
    }
    return checklist.results();
  }

  private String load() {
    TableIdentifier name = TableAddress.identifier(context, attributes);
    table = settings.tables().find(name);
    return table == null
        ? name + " does not exist yet. It will be created from the first FlowFile."
        : Wording.table(name, table);
  }
}
