package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;

/** A real S3 server with one bucket, which checks signatures and keeps its objects in a folder. */
public final class S3Server implements AutoCloseable {
  public static final String BUCKET = "s3://lake";
  public static final String KEY_ID = "sandbox-key-id";
  public static final String SECRET = "sandbox-secret-key";

  private final int port = Loopback.freePort();
  private final Path objects;
  private final ServerJvm jvm;

  public S3Server(Path folder) throws IOException {
    objects = folder.toAbsolutePath().resolve("objects");
    Files.createDirectories(objects.resolve("lake"));
    Files.write(
        folder.resolve("s3proxy.properties"),
        List.of(
            "s3proxy.endpoint=" + endpoint(),
            "s3proxy.authorization=aws-v2-or-v4",
            "s3proxy.identity=" + KEY_ID,
            "s3proxy.credential=" + SECRET,
            "jclouds.provider=filesystem-nio2",
            "jclouds.filesystem.basedir=" + objects));
    jvm =
        new ServerJvm(folder, Checkout.classPath("s3"), "org.gaul.s3proxy.Main")
            .options("-Xmx512m")
            .arguments("--properties", "s3proxy.properties");
  }

  /**
   * Returns once it answers. After {@link #close}, it comes back with the same port and objects.
   */
  public S3Server start() {
    jvm.start().awaitPort(port);
    return this;
  }

  public String endpoint() {
    return "http://" + Loopback.HOST + ":" + port;
  }

  /** Adds the storage service for this server to a flow. */
  public Service storageService(Flow flow) {
    return flow.service("S3", Kind.S3_STORAGE)
        .set("s3-endpoint", endpoint())
        .set("s3-path-style-access", "true")
        .setSensitive("s3-access-key-id", KEY_ID)
        .setSensitive("s3-secret-access-key", SECRET);
  }

  /** The settings that make one of Iceberg's catalogs use {@link BucketDisk}. */
  public Map<String, String> diskSettings() {
    return BucketDisk.settings(objects);
  }

  /** The table of a metadata file, read from the server's disk. */
  public Table table(String metadata) {
    FileIO disk = new BucketDisk();
    disk.initialize(diskSettings());
    return new BaseTable(new StaticTableOperations(metadata, disk), metadata);
  }

  Path buckets() {
    return objects;
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    jvm.close();
  }
}
