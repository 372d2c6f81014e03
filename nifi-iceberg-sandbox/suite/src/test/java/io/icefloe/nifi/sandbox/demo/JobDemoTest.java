package io.icefloe.nifi.sandbox.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Refused;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobDemoTest {
  static final Path EXAMPLE = Checkout.root().resolve("flows/jobs/daily-shipments.json");

  @Test
  void madeUpRowsLieOnBothSidesOfTheFilterAndShareKeysWithTheTarget() throws Refused {
    JobTables tables = new JobTables(Job.read(EXAMPLE), Map.of("bizdate", "20240301"));
    int copied = tables.copied().size();
    int before = tables.target().size();

    assertThat(copied).isStrictlyBetween(0, tables.source().size());
    assertThat(tables.copied()).allSatisfy(row -> assertThat(row.get(3)).isEqualTo("20240301"));
    assertThat(tables.expected().size()).isStrictlyBetween(before, before + copied);
  }

  @Test
  void refusesAJobBeforeStartingServers(@TempDir Path folder) throws IOException {
    Path job =
        Files.writeString(
            folder.resolve("job.json"), Files.readString(EXAMPLE).replace("splitPk", "splitBy"));
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    assertThat(Demo.run(List.of(job.toString()), new PrintStream(out, true, UTF_8))).isEqualTo(2);
    assertThat(out.toString(UTF_8))
        .contains("splitBy: is an unknown key")
        .doesNotContain("Starting");
  }
}
