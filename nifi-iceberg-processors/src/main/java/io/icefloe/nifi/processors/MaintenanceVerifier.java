package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CaseFormat;
import io.icefloe.nifi.maintain.Maintenance;
import io.icefloe.nifi.verify.Checklist;
import io.icefloe.nifi.verify.Wording;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.processor.ProcessContext;

/** MaintainIceberg's Verify button: a dry run, whose report is put into words. */
final class MaintenanceVerifier {
  private MaintenanceVerifier() {}

  static List<ConfigVerificationResult> run(
      ProcessContext context, Map<String, String> attributes) {
    Checklist checklist = new Checklist();
    if (checklist.step(
        "Table",
        () ->
            Wording.table(
                TableAddress.identifier(context, attributes), load(context, attributes)))) {
      checklist.step("Dry run", () -> describe(rehearse(context, attributes)));
    }
    return checklist.results();
  }

  private static Table load(ProcessContext context, Map<String, String> attributes) {
    return TableAddress.catalog(context).loadTable(TableAddress.identifier(context, attributes));
  }

  private static JsonNode rehearse(ProcessContext context, Map<String, String> attributes) {
    MaintenanceSettings settings = new MaintenanceSettings(context);
    return new Maintenance(load(context, attributes), true, () -> false)
        .run(settings.job(attributes, Settings.bindings(context, attributes)));
  }

  private static String describe(JsonNode report) {
    return report.get("steps").properties().stream()
        .map(step -> StringUtils.capitalize(words(step.getKey())) + figures(step.getValue()))
        .collect(joining(" ", "", " The table as it is" + figures(report.get("before"))));
  }

  /** Leaves out lists, such as the paths of orphans. */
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
