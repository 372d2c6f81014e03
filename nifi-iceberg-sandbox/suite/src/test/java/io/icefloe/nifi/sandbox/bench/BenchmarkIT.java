package io.icefloe.nifi.sandbox.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The benchmark at a size that says nothing about speed, only that it runs. */
@Tag("full")
class BenchmarkIT {
  @Test
  void contendersComeToTheSameRowsInEveryCaseWithoutServers() throws Exception {
    List<String> cases = new ArrayList<>(Options.CASES);
    cases.removeAll(List.of("cluster", "tenfold"));
    ByteArrayOutputStream report = new ByteArrayOutputStream();

    Benchmark.run(
        new Options(cases, List.of("lineitem"), 0.001, 1, 0, false),
        new PrintStream(report, true, UTF_8));

    assertThat(report.toString(UTF_8))
        .contains(cases.stream().map(name -> "\n" + name + ", ").toList())
        .contains("baseline / bundle");
  }

  @Test
  void contenderWithOtherRowsStopsTheRace(@TempDir Path folder) {
    Race race =
        new Race(Options.parse("--warm-up=0"), folder, () -> {})
            .add("honest", lap -> () -> () -> new Digest(2, 7L))
            .add("hasty", lap -> () -> () -> new Digest(2, 8L));

    assertThatThrownBy(race::run).hasMessageContaining("hasty gave");
  }
}
