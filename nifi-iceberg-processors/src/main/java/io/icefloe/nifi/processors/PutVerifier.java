package io.icefloe.nifi.processors;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.icefloe.nifi.verify.Checklist;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/** What PutIceberg's Verify button checks. It writes nothing, and creates no table. */
final class PutVerifier {
  private static final String WRITE_STEP = "Plan the write";

  private PutVerifier() {}

  static List<ConfigVerificationResult> run(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    Checklist checks = new Checklist();
    PutSettings settings = new PutSettings(context, log);
    AtomicReference<Table> found = new AtomicReference<>();
    checks.step(
        "Find the table",
        () -> {
          TableIdentifier name = TableAddress.identifier(context, attributes);
          try {
            found.set(TableAddress.catalog(context).loadTable(name));
          } catch (NoSuchTableException e) {
            if (!settings.tables().createsMissing()) {
              throw e;
            }
            return name + " does not exist yet. It will be created from the first FlowFile.";
          }
          return requireNonNull(found.get()).schema().columns().stream()
              .map(column -> column.name() + " " + column.type())
              .collect(joining(", ", name + " has the columns ", "."));
        });
    Table table = found.get();
    if (table == null) {
      checks.skip(WRITE_STEP, "There is no table to plan it for.");
    } else {
      checks.step(WRITE_STEP, () -> settings.intent(table, attributes).explain(table));
    }
    return checks.results();
  }
}
