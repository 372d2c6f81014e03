package io.icefloe.nifi.processors.statement;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.sql.Script;
import io.icefloe.nifi.sql.ScriptRun;
import io.icefloe.nifi.sql.run.RunMode;
import io.icefloe.nifi.verify.Checklist;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.ProcessContext;

/** ExecuteIcebergStatement's Verify button: a dry run that reads no row. */
public final class StatementVerifier {
  private StatementVerifier() {}

  public static List<ConfigVerificationResult> run(
      String writer, ProcessContext context, Map<String, String> attributes) {
    Checklist checklist = new Checklist();
    if (checklist.step("Syntax", () -> checkSyntax(context))) {
      checklist.step(
          "Statements",
          () ->
              describe(
                  new ScriptRun(
                          StatementProperties.script(context, attributes),
                          TableAddress.catalog(context),
                          RunMode.CHECK,
                          new FlowFileTrigger(writer, context, attributes, 0, () -> false))
                      .run()));
    }
    return checklist.results();
  }

  private static String checkSyntax(ProcessContext context) {
    Set<String> used = Script.check(context.getProperty(StatementProperties.STATEMENT).getValue());
    for (PropertyDescriptor property : context.getProperties().keySet()) {
      if (property.isDynamic() && !used.contains(property.getName())) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            String.format(
                "Statement has no parameter :%1$s. Correct or remove the dynamic property \"%1$s\".",
                property.getName()));
      }
    }
    return used.isEmpty()
        ? "The syntax is correct."
        : "The syntax is correct. Values are needed for: "
            + String.join(", ", new TreeSet<>(used))
            + ".";
  }

  private static String describe(JsonNode report) {
    List<String> sentences = new ArrayList<>();
    for (JsonNode statement : report.get("statements")) {
      String subject = statement.path(statement.has("table") ? "table" : "namespace").asText();
      String effect =
          statement.has("condition")
              ? String.format(
                  "would change the rows where %s, which may be in %s data files",
                  statement.get("condition").asText(), statement.get("filesThatMayMatch"))
              : statement.get("outcome").asText().equals("changed")
                  ? "can run"
                  : "would change nothing";
      sentences.add(
          StringUtils.normalizeSpace(
              String.format(
                  "Line %s: %s %s %s.",
                  statement.get("line"), statement.get("statement").asText(), subject, effect)));
    }
    return String.join(" ", sentences);
  }
}
