package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.ByteStreams;
import io.icefloe.nifi.catalog.HadoopCatalogService;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.sandbox.S3Server;
import io.icefloe.nifi.testing.SmallHeap;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Readers and writers are the same on any storage, so S3 only must not hold a file in memory. */
@Tag("full")
class S3MemoryIT {
  private static final int HEAP_MEGABYTES = 64;
  private static final int MEGABYTES = 80;

  @Test
  void fileLargerThanTheHeapIsWrittenAndRead(@TempDir Path folder) throws Exception {
    try (S3Server s3 = new S3Server(Files.createDirectory(folder.resolve("s3"))).start()) {
      assertThat(
              SmallHeap.run(
                  HEAP_MEGABYTES,
                  S3MemoryIT.class,
                  s3.endpoint(),
                  folder.resolve("tables").toString()))
          .contains("Read " + MEGABYTES + " MB");
    }
  }

  static void main(String[] arguments) throws IOException {
    TestRunner runner = TestRunners.newTestRunner(PutIceberg.class);
    Runners.enable(
        runner,
        "s3",
        new S3StorageService(),
        Map.of(
            "s3-endpoint",
            arguments[0],
            "s3-path-style-access",
            "true",
            "s3-access-key-id",
            S3Server.KEY_ID,
            "s3-secret-access-key",
            S3Server.SECRET));
    HadoopCatalogService service = new HadoopCatalogService();
    Runners.enable(
        runner,
        "catalog",
        service,
        Map.of("warehouse-path", arguments[1], "storage-service", "s3"));
    FileIO io =
        service.catalog().createTable(TableIdentifier.of("sales", "orders"), PutFlow.ORDERS).io();
    String location = S3Server.BUCKET + "/large";
    byte[] megabyte = new byte[1 << 20];
    try (OutputStream out = io.newOutputFile(location).create()) {
      for (int written = 0; written < MEGABYTES; written++) {
        out.write(megabyte);
      }
    }
    CheckedFile file = new CheckedFile(io, location, (long) MEGABYTES << 20);
    file.fetch();
    try (InputStream in = file.newStream()) {
      System.out.println("Read " + (ByteStreams.exhaust(in) >> 20) + " MB");
    }
  }
}
