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
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;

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

  /** Reads the server's own disk, so that what was stored can be judged without any S3 client. */
  public FileIO disk() {
    return new HadoopFileIO(new Configuration()) {
      @Override
      public InputFile newInputFile(String location) {
        return super.newInputFile(location.replace("s3:/", "file:" + objects));
      }

      @Override
      public InputFile newInputFile(String location, long length) {
        return newInputFile(location);
      }
    };
  }

  @Override
  public void close() {
    jvm.close();
  }
}
