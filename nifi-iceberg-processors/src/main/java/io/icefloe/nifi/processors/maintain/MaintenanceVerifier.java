package io.icefloe.nifi.processors.maintain;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CaseFormat;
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
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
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
    if (checklist.step(
        "Table",
        () ->
            Wording.table(
                TableAddress.identifier(context, attributes), load(context, attributes)))) {
      checklist.step(
          "Dry run",
          () -> {
            settings.requireRunnable(
                context.hasIncomingConnection() && context.hasNonLoopConnection());
            JsonNode report = dryRun(context, settings, attributes);
            if (!settings.isDryRun()) {
              requireChangeable(
                  load(context, attributes),
                  settings.operation(),
                  report.at("/steps/compact").has("groups"));
            }
            return describe(report);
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

  private static String describe(JsonNode report) {
    return report.get("steps").properties().stream()
        .map(step -> StringUtils.capitalize(words(step.getKey())) + figures(step.getValue()))
        .collect(joining(" ", "", " The table as it is" + figures(report.get("before"))));
  }

  /**
   * Formats a report's single values as a sentence. Lists, such as the paths of orphan files, are
   * left out.
   */
  private static String figures(JsonNode fields) {
    String text =
        fields.properties().stream()
            .filter(field -> field.getValue().isValueNode() && !field.getValue().isNull())
            .map(field -> figure(words(field.getKey()), field.getValue()))
            .collect(joining(", "));
    return ": " + StringUtils.appendIfMissing(text, ".");
  }

  private static String figure(String name, JsonNode value) {
    if (name.contains("bytes")) {
      return name.replace("bytes", "size") + " " + FileUtils.byteCountToDisplaySize(value.asLong());
    }
    return name + " " + value.asText();
  }

  private static String words(String camelCase) {
    return CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, camelCase).replace('_', ' ');
  }
}
