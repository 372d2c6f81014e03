package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.FolderLake;
import io.icefloe.nifi.sandbox.Lake;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.formats.Steps;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What {@code ./runtimes alluxio} runs: tables on a real Alluxio, whose client comes from
 * Additional Libraries.
 */
@Tag("runtimes")
class AlluxioIT {
  @Test
  void everyModeWorksInEveryFormat() throws IOException {
    Loopback.requireOnlyInterface();
    Path folder = Scratch.folder("alluxio");
    Path underStorage = Files.createDirectory(folder.resolve("under"));
    int port = Loopback.freePort();
    String root = "alluxio://" + Loopback.HOST + ":" + port;
    Lake lake = new FolderLake(root + "/tables");
    ServerJvm server =
        new ServerJvm(
                folder.resolve("alluxio"),
                Checkout.classPath("alluxio"),
                "io.icefloe.nifi.sandbox.alluxio.AlluxioMain")
            .options(
                "-Xmx1g",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED")
            .property("alluxio.master.hostname", Loopback.HOST)
            .property("alluxio.user.hostname", Loopback.HOST)
            .arguments(Integer.toString(port), underStorage.toString());
    try (ServerJvm alluxio = server.start();
        Sandbox sandbox =
            Sandbox.start(folder, Platform.DEFAULT, ZoneId.of("Asia/Shanghai"), lake)) {
      alluxio.await("Alluxio is ready", () -> alluxio.hasPrinted("ready\n"));
      for (String format : List.of("parquet", "orc", "avro")) {
        try (Steps steps =
            new Steps(
                sandbox,
                flow ->
                    lake.catalogService(flow)
                        .set(
                            "additional-libraries",
                            Checkout.target("alluxio").resolve("client").toString())
                        .set("alluxio.user.hostname", Loopback.HOST)
                        .set("alluxio.user.file.writetype.default", "CACHE_THROUGH"))) {
          EveryMode.run(steps, format, () -> persisted(root, underStorage, format));
        }
      }
      assertThat(sandbox.nifi().loggedFaults()).isEmpty();
    }
  }

  /** The table as Alluxio has written it through to its folder. */
  private static Table persisted(String root, Path underStorage, String name) {
    Table local =
        new HadoopTables().load(underStorage.resolve("tables/formats/" + name).toString());
    FileIO files =
        new HadoopFileIO(new Configuration()) {
          @Override
          public InputFile newInputFile(String location) {
            return super.newInputFile(location.replace(root, "file:" + underStorage));
          }

          @Override
          public InputFile newInputFile(String location, long length) {
            return newInputFile(location);
          }
        };
    return new BaseTable(
        new StaticTableOperations(
            ((HasTableOperations) local).operations().current().metadataFileLocation(), files),
        name);
  }
}
