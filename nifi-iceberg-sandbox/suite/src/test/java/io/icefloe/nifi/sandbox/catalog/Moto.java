package io.icefloe.nifi.sandbox.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Preconditions;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;

/** The moto server, standing in for Glue. It ends when this JVM does. */
final class Moto implements AutoCloseable {
  private static final String PYTHON = System.getenv().getOrDefault("MOTO_PYTHON", "python3");
  private static final String NEEDS =
      "This test needs a Python with moto and its server. Install it as .ci/run does, and put that Python on the PATH or in MOTO_PYTHON.";
  private static final String SCRIPT =
      """
      import os, sys
      from moto.server import ThreadedMotoServer
      ThreadedMotoServer(sys.argv[1], int(sys.argv[2])).start()
      sys.stdin.read()
      os._exit(0)
      """;

  private final int port = Loopback.freePort();
  private final Process process;

  Moto(Path folder) {
    Path log = folder.resolve("moto.log");
    ProcessBuilder builder =
        new ProcessBuilder(PYTHON, "-c", SCRIPT, Loopback.HOST, Integer.toString(port))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new IllegalStateException(NEEDS, e);
    }
    Wait.until(
        "moto listens",
        () -> {
          Preconditions.checkState(process.isAlive(), "%s See %s", NEEDS, log);
          return Loopback.accepts(port);
        });
  }

  String endpoint() {
    return "http://" + Loopback.HOST + ":" + port;
  }

  /**
   * What the table's entry points to. moto checks no signature, but finds the service's name in it.
   */
  String metadataLocation(String database, String table) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(endpoint()))
            .header("X-Amz-Target", "AWSGlue.GetTable")
            .header("Content-Type", "application/x-amz-json-1.1")
            .header(
                "Authorization",
                "AWS4-HMAC-SHA256 Credential=judge/20240301/us-east-1/glue/aws4_request, SignedHeaders=host, Signature=0")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "{\"DatabaseName\":\"%s\",\"Name\":\"%s\"}".formatted(database, table)))
            .build();
    try {
      String reply =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .build()
              .send(request, HttpResponse.BodyHandlers.ofString())
              .body();
      return new ObjectMapper()
          .readTree(reply)
          .requiredAt("/Table/Parameters/metadata_location")
          .asText();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
