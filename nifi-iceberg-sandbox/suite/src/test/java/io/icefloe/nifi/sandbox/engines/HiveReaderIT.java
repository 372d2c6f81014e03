package io.icefloe.nifi.sandbox.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.formats.Steps;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code ./runtimes hive} runs. */
@Tag("runtimes")
class HiveReaderIT {
  @Test
  void hiveReadsEveryKindOfUpsert() throws IOException {
    Path folder = Scratch.folder("hive");
    try (Sandbox sandbox = Sandbox.start(folder, Platform.DEFAULT, ZoneId.of("Asia/Shanghai"));
        Steps steps =
            new Steps(
                sandbox,
                flow ->
                    sandbox
                        .lake()
                        .catalogService(flow)
                        .set("iceberg.engine.hive.enabled", "true"))) {
      UpsertedTables.write(steps);
      ServerJvm hive =
          new ServerJvm(
                  folder.resolve("hive"),
                  Checkout.classPath("hive"),
                  "io.icefloe.nifi.sandbox.hive.HiveMain")
              .javaHome(Path.of(System.getProperty("sandbox.home")))
              .arguments(sandbox.lake().uri())
              .arguments(UpsertedTables.queries("STRING", 1).toArray(String[]::new));
      assertThat(UpsertedTables.rows(hive.run()))
          .containsExactlyInAnyOrderElementsOf(UpsertedTables.expected());
    }
  }
}
