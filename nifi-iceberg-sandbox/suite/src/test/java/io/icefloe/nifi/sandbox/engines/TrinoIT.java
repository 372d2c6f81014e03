package io.icefloe.nifi.sandbox.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.sandbox.Lake;
import io.icefloe.nifi.sandbox.S3Server;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.formats.Steps;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What {@code ./runtimes trino} runs: Trino reads the bundle's tables through a metastore, from S3.
 */
@Tag("runtimes")
class TrinoIT {
  private final Path folder = Scratch.folder("trino");
  private final int port = Loopback.freePort();
  private final String address = "http://" + Loopback.HOST + ":" + port;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Test
  void trinoReadsEveryKindOfUpsert() throws Exception {
    try (S3Server s3 = new S3Server(Files.createDirectory(folder.resolve("s3"))).start();
        Sandbox sandbox = Sandbox.start(folder, Platform.DEFAULT, ZoneId.of("Asia/Shanghai"));
        Steps steps =
            new Steps(
                sandbox,
                flow ->
                    sandbox
                        .lake()
                        .catalogService(flow)
                        .set("warehouse-location", S3Server.BUCKET + "/tables")
                        .set("storage-service", s3.storageService(flow)));
        ServerJvm trino = trino(sandbox.lake(), s3).start()) {
      UpsertedTables.write(steps);
      trino.await("Trino has started", () -> trino.hasPrinted("SERVER STARTED"));
      List<String> queries = UpsertedTables.queries("VARCHAR", 2);
      // The node announces its catalog a few seconds after it has started.
      trino.await(
          "Trino's node serves the catalog",
          () -> !replies(queries.get(0)).toString().contains("NO_NODES_AVAILABLE"));

      List<String> rows = new ArrayList<>();
      for (String query : queries) {
        rows.addAll(query(query));
      }
      assertThat(rows).containsExactlyInAnyOrderElementsOf(UpsertedTables.expected());
    }
  }

  private ServerJvm trino(Lake lake, S3Server s3) throws IOException {
    Path installed = Path.of(System.getProperty("sandbox.home")).toAbsolutePath();
    Path home = folder.resolve("trino");
    Files.createSymbolicLink(
        Files.createDirectories(home.resolve("plugin")).resolve("iceberg"),
        installed.resolve("plugin/iceberg"));
    Files.createDirectories(home.resolve("etc/catalog"));
    Files.write(
        home.resolve("etc/config.properties"),
        List.of(
            "coordinator=true",
            "node.environment=sandbox",
            "node.bind-ip=" + Loopback.HOST,
            "node.internal-address=" + Loopback.HOST,
            "http-server.http.port=" + port,
            "discovery.uri=" + address));
    Files.write(
        home.resolve("etc/catalog/lake.properties"),
        List.of(
            "connector.name=iceberg",
            "hive.metastore.uri=" + lake.uri(),
            "hive.s3.endpoint=" + s3.endpoint(),
            "hive.s3.region=us-east-1",
            "hive.s3.path-style-access=true",
            "hive.s3.aws-access-key=" + S3Server.KEY_ID,
            "hive.s3.aws-secret-key=" + S3Server.SECRET));
    return new ServerJvm(home, installed.resolve("lib") + "/*", "io.trino.server.TrinoServer")
        .options("-Xmx2g", "-XX:MetaspaceSize=256m")
        .property("com.amazonaws.sdk.disableEc2Metadata", true)
        .property("jdk.attach.allowAttachSelf", true)
        .property("config", "etc/config.properties");
  }

  /** The first column of the result. */
  private List<String> query(String sql) {
    List<String> rows = new ArrayList<>();
    for (JsonNode reply : replies(sql)) {
      assertThat(reply.at("/error/message").asText()).isEmpty();
      reply.path("data").forEach(row -> rows.add(row.get(0).asText()));
    }
    return rows;
  }

  /** Runs a query through Trino's HTTP protocol, which answers in pages. */
  private List<JsonNode> replies(String sql) {
    List<JsonNode> replies = new ArrayList<>();
    HttpRequest.Builder next =
        HttpRequest.newBuilder(URI.create(address + "/v1/statement"))
            .POST(HttpRequest.BodyPublishers.ofString(sql));
    while (true) {
      HttpRequest request =
          next.header("X-Trino-User", "judge").header("X-Trino-Catalog", "lake").build();
      String body = http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body();
      JsonNode reply = assertDoesNotThrow(() -> new ObjectMapper().readTree(body));
      replies.add(reply);
      if (!reply.has("nextUri")) {
        return replies;
      }
      next = HttpRequest.newBuilder(URI.create(reply.get("nextUri").asText()));
    }
  }
}
