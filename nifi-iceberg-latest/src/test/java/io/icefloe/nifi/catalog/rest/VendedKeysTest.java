package io.icefloe.nifi.catalog.rest;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpExchange;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.RestCatalogService;
import io.icefloe.nifi.catalog.s3.FakeS3;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.sandbox.rest.RestServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VendedKeysTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;

  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
  }

  private static String keyId(HttpExchange request) {
    return StringUtils.substringBetween(
        request.getRequestHeaders().getFirst("Authorization"), "Credential=", "/");
  }

  private FileIO storageOfATable() {
    PutFlow flow = new PutFlow(lake);
    flow.create(FLAT, 2);
    return flow.runner
        .getControllerService(Runners.SERVICE_ID, RestCatalogService.class)
        .catalog()
        .loadTable(Orders.NAME)
        .io();
  }

  @Test
  void scanGoesOnWhenItsKeysExpireUnderIt() {
    MaintainFlow table = new MaintainFlow(lake);
    table.create(FLAT);
    table.appendEach("1,eu,a", "2,eu,a", "3,eu,a");
    TestRunner scan = TestRunners.newTestRunner(ScanIceberg.class);
    Runners.register(scan, lake);
    scan.setProperty("table-name", "orders");
    AtomicInteger files = new AtomicInteger();
    lake.s3.refuse(
        request -> {
          if (request.getRequestURI().getPath().endsWith(".parquet")
              && files.incrementAndGet() == 2) {
            lake.vend("second");
          }
          return files.get() >= 2 && keyId(request).equals("first");
        },
        400,
        "ExpiredToken");

    scan.enqueue("");
    scan.run();

    assertThat(scan.getFlowFilesForRelationship("success"))
        .map(split -> split.getAttribute("record.count"))
        .containsExactly("3");
    assertThat(files).hasValue(4);
    assertThat(scan.getLogger().getWarnMessages()).isEmpty();
    assertThat(scan.getFlowFilesForRelationship("success").get(0).getAttributes().toString())
        .doesNotContain("vended-");
  }

  @Test
  void keysThatAreAboutToExpireAreNotSent() {
    lake.rest.vended = () -> Map.of("s3", lake.keys("first", Duration.ofSeconds(30)));
    FileIO io = storageOfATable();
    lake.vend("second");
    Storage.write(io, FakeS3.BUCKET + "a", new byte[1]);
    assertThat(lake.s3.requests).map(VendedKeysTest::keyId).containsExactly("second");
  }

  @Test
  void keysThatStillLastAreSentWhileTheCatalogIsDown() {
    lake.rest.vended = () -> Map.of("s3", lake.keys("first", Duration.ofSeconds(50)));
    FileIO io = storageOfATable();
    lake.rest.around = (request, proper) -> Reply.error(500, "Outage", "Down");
    Storage.write(io, FakeS3.BUCKET + "a", new byte[1]);
    assertThat(lake.s3.requests).map(VendedKeysTest::keyId).containsExactly("first");
  }

  @Test
  void renewalThatHangsHoldsUpNoOtherThread() {
    lake.rest.vended = () -> Map.of("s3", lake.keys("first", Duration.ofMinutes(3)));
    FileIO io = storageOfATable();
    // The catalog answers the renewal only once another thread has written.
    lake.rest.around =
        (request, proper) -> {
          Storage.write(io, FakeS3.BUCKET + "meanwhile", new byte[1]);
          lake.vend("second");
          return proper.get();
        };
    Storage.write(io, FakeS3.BUCKET + "a", new byte[1]);
    assertThat(lake.s3.requests).map(VendedKeysTest::keyId).containsExactly("first", "second");
  }

  @Test
  void expiredKeysWaitForTheCatalog() {
    lake.rest.vended = () -> Map.of("s3", lake.keys("first", Duration.ZERO));
    FileIO io = storageOfATable();
    lake.rest.around = (request, proper) -> Reply.error(500, "Outage", "Down");
    Fault fault =
        Fault.of(catchThrowable(() -> Storage.write(io, FakeS3.BUCKET + "a", new byte[1])));
    assertThat(fault).matches(Fault::isTemporary).hasMessageContaining("did not answer");
    assertThat(lake.s3.requests).isEmpty();
  }

  @Test
  void uploadThatIsRefusedIsSentWholeWithTheNewKeys() {
    FileIO io = storageOfATable();
    lake.vend("second");
    lake.s3.refuse(request -> keyId(request).equals("first"), 403, "InvalidAccessKeyId");
    Storage.write(io, FakeS3.BUCKET + "a", new byte[] {1, 2, 3});
    assertThat(lake.s3.objects.get("a")).containsExactly(1, 2, 3);
  }

  @Test
  void eachLocationGetsTheKeysOfItsLongestPrefix() {
    Duration hour = Duration.ofHours(1);
    lake.rest.vended =
        () ->
            Map.of(
                "s3://lake",
                lake.keys("wide", hour),
                "s3a://lake/data/",
                lake.keys("narrow", hour),
                "gs://lake/data/x",
                Map.of("gcs.oauth2.token", "t"));
    FileIO io = storageOfATable();
    Storage.write(io, FakeS3.BUCKET + "data/x", new byte[1]);
    Storage.write(io, FakeS3.BUCKET + "other", new byte[1]);
    Storage.list(io, FakeS3.BUCKET + "data");
    Storage.discard(io, List.of(FakeS3.BUCKET + "data/x"));
    assertThat(lake.s3.requests)
        .map(VendedKeysTest::keyId)
        .containsExactly("narrow", "wide", "narrow", "narrow");
  }

  @Test
  void catalogThatHandsOutNoKeysSaysSo() {
    lake.rest.vended =
        () -> Map.of("s3", Map.of("s3.endpoint", lake.s3.properties().get("s3-endpoint")));
    PutFlow flow = new PutFlow(lake);
    flow.create(FLAT, 2);
    assertThat(flow.refuse(json("1,eu,a"))).contains("handed out no S3 keys");
    assertThat(lake.s3.requests).isEmpty();
  }
}
