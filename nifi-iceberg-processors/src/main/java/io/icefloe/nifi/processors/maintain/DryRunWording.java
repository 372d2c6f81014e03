package io.icefloe.nifi.processors.maintain;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/** Puts the report of a dry run into sentences for someone who is new to Iceberg. */
final class DryRunWording {
  private final List<String> work = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();
  private final JsonNode table;

  private DryRunWording(JsonNode table) {
    this.table = table;
  }

  static String of(JsonNode report) {
    DryRunWording wording = new DryRunWording(report.path("before"));
    for (Map.Entry<String, JsonNode> step : report.path("steps").properties()) {
      wording.add(step.getKey(), step.getValue());
    }
    List<String> sentences = new ArrayList<>(wording.work);
    if (sentences.isEmpty()) {
      sentences.add("There is nothing to do.");
    }
    sentences.addAll(wording.skipped);
    sentences.add(wording.state(report.has("branch") ? "The branch" : "The table"));
    return String.join(" ", sentences);
  }

  private void add(String name, JsonNode step) {
    long files = step.path("filesDeleted").asLong();
    switch (name) {
      case "compact":
        long rewritten = step.path("filesRewritten").asLong();
        long spent = step.path("deleteFilesSpent").asLong();
        skip(step, "compact files");
        would(
            rewritten,
            "compact "
                + sized(rewritten, "data file", step.path("bytesRewritten"))
                + ", which writes the rows again into files of the target size");
        would(
            spent,
            "drop "
                + count(spent, "delete file")
                + " (lists of deleted rows) that the table would no longer need");
        break;
      case "rewriteManifests":
        long saved = step.path("manifestsSaved").asLong();
        skip(step, "merge manifests");
        would(
            saved,
            "merge the manifests (the table's lists of its files), leaving " + saved + " fewer");
        break;
      case "expireSnapshots":
        long expired = step.path("snapshotsExpired").asLong();
        skip(step, "expire snapshots");
        would(
            expired,
            "expire "
                + count(expired, "snapshot")
                + " (earlier versions of the table), which could then no longer be read or rolled back to");
        would(
            files,
            "delete "
                + sized(files, "file", step.path("bytesDeleted"))
                + " that no remaining snapshot uses");
        break;
      case "removeOldMetadata":
        skip(step, "delete old metadata files");
        would(files, "delete " + sized(files, "old metadata file", step.path("bytesDeleted")));
        break;
      case "removeOrphans":
        would(
            files,
            "delete "
                + sized(files, "orphan file", step.path("bytesDeleted"))
                + ", found in the table's folder but not part of the table");
        break;
      case "rollback":
        String target = step.path("snapshotId").asText();
        if (!target.equals(table.path("snapshotId").asText())) {
          work.add("A run would put the table back as it was at snapshot " + target + ".");
        }
        break;
      default:
        throw new AssertionError(name);
    }
  }

  private void would(long amount, String what) {
    if (amount > 0) {
      work.add((work.isEmpty() ? "A run would " : "It would ") + what + ".");
    }
  }

  private void skip(JsonNode step, String what) {
    if (step.has("skipped")) {
      skipped.add("A run would not " + what + ": " + ended(step.path("skipped")));
    }
  }

  private String state(String subject) {
    if (table.has("unreadable")) {
      return subject + " cannot be read now: " + ended(table.path("unreadable"));
    }
    return String.format(
        "%s now has %s and %s. The table's history has %s.",
        subject,
        sized(table.path("dataFiles").asLong(), "data file", table.path("dataBytes")),
        count(table.path("deleteFiles").asLong(), "delete file"),
        count(table.path("snapshots").asLong(), "snapshot"));
  }

  private static String ended(JsonNode reason) {
    return StringUtils.removeEnd(reason.asText(), ".") + ".";
  }

  private static String sized(long files, String noun, JsonNode bytes) {
    return count(files, noun) + " (" + FileUtils.byteCountToDisplaySize(bytes.asLong()) + ")";
  }

  private static String count(long amount, String noun) {
    return amount + " " + noun + (amount == 1 ? "" : "s");
  }
}
