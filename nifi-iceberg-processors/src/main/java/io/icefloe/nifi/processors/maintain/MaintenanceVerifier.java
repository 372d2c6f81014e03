package io.icefloe.nifi.processors.maintain;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.maintain.Maintenance;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.verify.Checklist;
import io.icefloe.nifi.verify.Wording;
import io.icefloe.nifi.verify.WriteChecks;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.processor.ProcessContext;

/** MaintainIceberg's Verify button: a dry run, whose report is put into words. */
public final class MaintenanceVerifier {
  private static final long TRIAL_MEMORY = 8 << 20;

  private MaintenanceVerifier() {}

  public static List<ConfigVerificationResult> run(
      ProcessContext context, Map<String, String> attributes) {
    Checklist checklist = new Checklist();
    MaintenanceSettings settings = new MaintenanceSettings(context);
    IgnoredSettings.check(IgnoredSettings.ofMaintenance(context), checklist);
    if (settings.operation() == MaintenanceOperation.ROLLBACK) {
      checklist.step(
          "Incoming connection",
          () -> {
            settings.requireRunnable(
                context.hasIncomingConnection() && context.hasNonLoopConnection());
            return "Each incoming FlowFile would start one rollback.";
          });
    }
    if (checklist.step(
        "Table",
        () ->
            Wording.table(
                TableAddress.identifier(context, attributes), load(context, attributes)))) {
      checklist.step(
          "What a run would do",
          () -> {
            JsonNode report = dryRun(context, settings, attributes);
            if (!settings.isDryRun()) {
              requireChangeable(
                  load(context, attributes),
                  settings.operation(),
                  report.at("/steps/compact").has("groups"));
            }
            return DryRunWording.of(report);
          });
    }
    return checklist.results();
  }

  /**
   * Checks that the table can be written and committed to. A dry run does neither, so it would miss
   * these problems.
   */
  private static void requireChangeable(
      Table table, MaintenanceOperation operation, boolean compacts) {
    if (operation != MaintenanceOperation.REMOVE_ORPHANS) {
      WriteChecks.requireCommittable(table);
    }
    if (compacts) {
      WriteChecks.requireWritable(table, new WriteOptions(null, null, TRIAL_MEMORY), false);
    }
  }

  private static Table load(ProcessContext context, Map<String, String> attributes) {
    return TableAddress.catalog(context).loadTable(TableAddress.identifier(context, attributes));
  }

  private static JsonNode dryRun(
      ProcessContext context, MaintenanceSettings settings, Map<String, String> attributes) {
    return new Maintenance(
            settings.target(load(context, attributes), attributes), true, () -> false)
        .run(settings.job(attributes, PropertyValues.bindings(context, attributes)));
  }
}
