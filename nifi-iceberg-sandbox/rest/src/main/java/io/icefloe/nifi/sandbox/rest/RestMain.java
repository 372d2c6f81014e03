package io.icefloe.nifi.sandbox.rest;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.io.FileIO;

/**
 * A REST catalog for the tables in S3Proxy's bucket. It keeps their metadata straight on that
 * server's disk.
 */
public final class RestMain {
  private RestMain() {}

  /** Takes the port, the folder of the buckets, and the store's endpoint, key id and secret. */
  public static void main(String[] args) throws IOException {
    Path buckets = Path.of(args[1]);
    FileIO disk =
        new WholeFileIO(
            location -> read(file(buckets, location)),
            (location, content) -> write(file(buckets, location), content));
    HttpServer http =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])), 0);
    Map<String, String> keys =
        Map.of(
            "s3.endpoint",
            args[2],
            "s3.path-style-access",
            "true",
            "s3.access-key-id",
            args[3],
            "s3.secret-access-key",
            args[4]);
    new RestServer(http, disk, "s3://lake/tables").vended = () -> Map.of("s3://lake", keys);
  }

  private static Path file(Path buckets, String location) {
    return buckets.resolve(location.replaceFirst("^s3://", ""));
  }

  private static Optional<byte[]> read(Path file) {
    try {
      return Files.exists(file) ? Optional.of(Files.readAllBytes(file)) : Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void write(Path file, byte[] content) {
    try {
      Files.createDirectories(file.getParent());
      Files.write(file, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
