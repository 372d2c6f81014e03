package io.icefloe.nifi.sandbox.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The benchmark at a size that says nothing about speed, only that it runs. */
@Tag("full")
class BenchmarkIT {
  @Test
  void contendersComeToTheSameRowsInEveryCaseWithoutServers() throws Exception {
    List<String> cases = new ArrayList<>(Options.CASES);
    cases.removeAll(List.of("latency", "cluster"));
    ByteArrayOutputStream report = new ByteArrayOutputStream();

    Benchmark.run(
        new Options(cases, List.of("lineitem"), 0.001, 1, 0.001, false),
        new PrintStream(report, true, UTF_8));

    assertThat(report.toString(UTF_8))
        .contains(
            cases.stream()
                .map(name -> name.equals("tenfold") ? "\nscan, 10 x " : "\n" + name + ", ")
                .toList())
        .contains("baseline / bundle");
  }

  @Test
  void rangesThatShareAKeyOrHoldNoRowAreRefused(@TempDir Path folder) throws IOException {
    Path low = keys(folder, 1, 5);

    assertThat(Digest.ofRanges(List.of(low, keys(folder, 6)), "key", 2).rows()).isEqualTo(3);
    assertThatThrownBy(() -> Digest.ofRanges(List.of(low, keys(folder, 9, 5)), "key", 2))
        .hasMessageContaining("overlaps");
    assertThatThrownBy(() -> Digest.ofRanges(List.of(low, keys(folder)), "key", 2))
        .hasMessageContaining("empty");
  }

  @Test
  void contenderWithOtherRowsStopsTheRace(@TempDir Path folder) {
    Race race =
        new Race(Options.parse("--warm-up=0"), folder, () -> {})
            .add("honest", lap -> () -> () -> new Digest(2, 7L))
            .add("hasty", lap -> () -> () -> new Digest(2, 8L));

    assertThatThrownBy(race::run).hasMessageContaining("hasty gave");
  }

  private static Path keys(Path folder, long... keys) throws IOException {
    Schema schema = SchemaBuilder.record("row").fields().requiredLong("key").endRecord();
    Path file = Files.createTempFile(folder, "range", "");
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.create(schema, file.toFile());
      for (long key : keys) {
        out.append(new GenericRecordBuilder(schema).set("key", key).build());
      }
    }
    return file;
  }
}
