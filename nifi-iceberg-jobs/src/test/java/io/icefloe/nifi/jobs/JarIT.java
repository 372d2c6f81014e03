package io.icefloe.nifi.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JarIT {
  @Test
  void jarConvertsTheExampleOnItsOwn(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path flow = folder.resolve("flow.json");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String job = "../flows/jobs/daily-shipments.json";

    Process jar =
        new ProcessBuilder(java, "-jar", "target/nifi-iceberg-jobs.jar", job, "-o", flow.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(jar.getInputStream().readAllBytes());

    assertThat(jar.waitFor()).as(output).isZero();
    assertThat(Canvas.of(Files.readString(flow)).put())
        .containsEntry("table-name", "watched_shipments");
  }
}
