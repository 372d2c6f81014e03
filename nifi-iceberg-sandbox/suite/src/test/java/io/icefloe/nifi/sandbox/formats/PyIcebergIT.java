package io.icefloe.nifi.sandbox.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables that pyarrow and PyIceberg have made, in the real NiFi, with PyIceberg as the judge. */
@Tag("full")
@Tag(Nar.EACH)
class PyIcebergIT {
  private static final String PYTHON = System.getenv().getOrDefault("PYICEBERG_PYTHON", "python3");
  private static final String NEEDS =
      "This test needs a Python with pyiceberg, pyarrow and thrift. Install them as"
          + " .ci/run does, and put that Python on the PATH or in PYICEBERG_PYTHON.";

  @Test
  void foreignTablesAreScannedFilteredUpsertedAndCompacted() throws Exception {
    Path folder = Scratch.folder("pyiceberg");
    try (Sandbox sandbox = Sandbox.start(folder, Platform.DEFAULT, ZoneId.of("Asia/Shanghai"));
        Steps steps = new Steps(sandbox)) {
      steps.add("scan", Kind.SCAN_ICEBERG).set("max-records", "1000");
      steps
          .add("filter", Kind.SCAN_ICEBERG)
          .set("max-records", "1000")
          .set("filter", "t > '2024-01-06 00:00:00' AND id <> 8");
      steps.add("copy", Kind.PUT_ICEBERG).set("create-table", "true");
      steps
          .add("upsert", Kind.PUT_ICEBERG)
          .set("record-reader", steps.service(Kind.JSON_READER))
          .set("write-mode", "UPSERT")
          .set("key-columns", "id")
          .set("upsert-strategy", "POSITION_DELETES")
          .set("unmatched-column-behavior", "IGNORE_UNMATCHED_COLUMN");
      steps.add("compact", Kind.MAINTAIN_ICEBERG).set("min-input-files", "1");
      steps.start();
      List<String> tables = python(sandbox, "make");
      assertThat(tables).hasSizeGreaterThan(20);

      Map<String, byte[]> scans = steps.runEach("scan", each(tables, ""));
      scans.put("with_default", steps.trigger("scan", "with_default"));
      Map<String, byte[]> copies = new HashMap<>();
      scans.forEach((table, rows) -> copies.put(table + "_all", rows));
      steps
          .runEach("filter", each(tables, ""))
          .forEach((table, rows) -> copies.put(table + "_some", rows));
      steps.runEach("copy", copies);
      python(sandbox, "copied");

      steps.runEach("upsert", each(tables, "{\"id\":3,\"note\":\"new\"}"));
      python(sandbox, "upserted");

      steps.runEach("compact", each(tables, ""));
      python(sandbox, "upserted");
      assertThat(tables)
          .allSatisfy(
              name ->
                  assertThat(steps.table(name).currentSnapshot().summary())
                      .containsEntry("total-delete-files", "0"));
    }
  }

  private static Map<String, byte[]> each(List<String> tables, String content) {
    return Maps.toMap(tables, table -> content.getBytes(UTF_8));
  }

  /** Runs a step of the script, and returns the lines that it printed. */
  private static List<String> python(Sandbox sandbox, String step) throws Exception {
    Path script = Path.of(Resources.getResource(PyIcebergIT.class, "foreign_tables.py").toURI());
    Path errors = sandbox.folder().resolve("python.log");
    Process process;
    try {
      process =
          new ProcessBuilder(
                  PYTHON,
                  script.toString(),
                  sandbox.metastore().uri(),
                  sandbox.folder().toString(),
                  step)
              .redirectError(errors.toFile())
              .start();
    } catch (IOException e) {
      throw new IllegalStateException(NEEDS, e);
    }
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    int exit = process.waitFor();
    String log = Files.readString(errors);
    assertThat(exit)
        .as("%s", log.contains("ModuleNotFoundError") ? NEEDS + "\n" + log : log)
        .isZero();
    return lines;
  }
}
