package io.icefloe.nifi.catalog.rest;

import com.sun.net.httpserver.HttpServer;
import io.icefloe.nifi.catalog.RestCatalogService;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.catalog.s3.FakeS3;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ServedWarehouse;
import io.icefloe.nifi.sandbox.rest.RestServer;
import io.icefloe.nifi.sandbox.rest.WholeFileIO;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.util.TestRunner;

/**
 * Tables behind a REST catalog, on S3, with the catalog's own keys. They are judged without either
 * server.
 */
final class RestWarehouse extends ServedWarehouse implements AutoCloseable {
  final FakeS3 s3;
  final RestServer rest;

  /** The properties of each catalog service that is enabled from now on. */
  final Map<String, String> properties = new HashMap<>();

  private final List<Runnable> disabling = new ArrayList<>();

  private RestWarehouse(Path folder, FakeS3 s3, RestServer rest) {
    super(folder, rest.catalog());
    this.s3 = s3;
    this.rest = rest;
    vend("first");
    rest.catalog().createNamespace(Namespace.of(NAMESPACE));
    properties.putAll(
        Map.of(
            "catalog-uri",
            "http://127.0.0.1:" + rest.port(),
            "warehouse-location",
            RestServer.WAREHOUSE,
            "storage-service",
            "s3",
            "rest-authentication",
            "OAUTH2",
            "oauth2-client-id",
            RestServer.CLIENT_ID,
            "oauth2-client-secret",
            RestServer.CLIENT_SECRET,
            "rest.client.max-retries",
            "1"));
  }

  static RestWarehouse start(Path folder) throws IOException {
    return start(
        folder, HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
  }

  static RestWarehouse start(Path folder, HttpServer http) throws IOException {
    FakeS3 s3 = new FakeS3();
    FileIO objects =
        new WholeFileIO(
            location -> Optional.ofNullable(s3.objects.get(key(location))),
            (location, content) -> s3.put(key(location), content));
    return new RestWarehouse(folder, s3, new RestServer(http, objects, FakeS3.BUCKET + "tables"));
  }

  private static String key(String location) {
    return StringUtils.removeStart(location, FakeS3.BUCKET);
  }

  /** From now on the catalog hands out keys of this id, which are good for an hour. */
  void vend(String id) {
    rest.vended = () -> Map.of("s3://lake", keys(id, Duration.ofHours(1)));
  }

  Map<String, String> keys(String id, Duration life) {
    return Map.of(
        "s3.endpoint",
        s3.properties().get("s3-endpoint"),
        "s3.path-style-access",
        "true",
        "s3.access-key-id",
        id,
        "s3.secret-access-key",
        "vended-secret",
        "s3.session-token",
        "vended-token",
        "s3.session-token-expires-at-ms",
        "" + Instant.now().plus(life).toEpochMilli());
  }

  /** Enables the storage service that {@link #properties} name. */
  static void enableStorage(TestRunner runner) {
    Runners.enable(
        runner,
        "s3",
        new S3StorageService(),
        Map.of("s3-authentication", "FROM_CATALOG", "s3.retry.num-retries", "0"));
  }

  @Override
  protected ControllerService enable(TestRunner runner) {
    enableStorage(runner);
    ControllerService service =
        Runners.enable(runner, Runners.SERVICE_ID, new RestCatalogService(), properties);
    disabling.add(() -> runner.disableControllerService(service));
    return service;
  }

  /** Lets {@code rival} commit while the next commit is on its way to the catalog. */
  void beforeNextCommit(Runnable rival) {
    AtomicBoolean done = new AtomicBoolean();
    rest.around =
        (request, proper) -> {
          if (request.isCommit() && !done.getAndSet(true)) {
            rival.run();
          }
          return proper.get();
        };
  }

  void mend() {
    rest.around = (request, proper) -> proper.get();
    s3.recover();
    s3.loseReply = request -> false;
  }

  @Override
  public void age() {
    s3.age();
  }

  @Override
  public void close() {
    disabling.forEach(Runnable::run);
    rest.close();
    s3.close();
  }
}
