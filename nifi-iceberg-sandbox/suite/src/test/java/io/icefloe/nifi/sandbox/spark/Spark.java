package io.icefloe.nifi.sandbox.spark;

import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Spark with a current Iceberg, which shares neither our code nor Iceberg 1.1.0's faults. */
public final class Spark implements AutoCloseable {
  private final int port = Loopback.freePort();
  private final ServerJvm jvm;

  /** Spark 3.5. */
  public Spark(Path folder, Metastore metastore) {
    this(folder, metastore, Checkout.classPath("spark"));
  }

  /** Spark 4.1, under the main class that was compiled for 3.5. */
  static Spark four(Path folder, Metastore metastore) {
    return new Spark(
        folder,
        metastore,
        Checkout.target("spark").resolve("classes")
            + File.pathSeparator
            + Checkout.classPath("spark4"));
  }

  private Spark(Path folder, Metastore metastore, String classPath) {
    jvm =
        new ServerJvm(folder, classPath, "io.icefloe.nifi.sandbox.spark.SparkMain")
            .options("-Xmx2g", "-XX:MetaspaceSize=256m")
            .arguments(Integer.toString(port), metastore.uri(), metastore.warehouse());
    for (String name :
        List.of(
            "sun.nio.ch",
            "sun.util.calendar",
            "java.nio",
            "java.lang",
            "java.lang.invoke",
            "java.util",
            "java.net")) {
      jvm.options("--add-opens=java.base/" + name + "=ALL-UNNAMED");
    }
    jvm.start().awaitPort(port);
  }

  /** Runs one statement, and returns each row of its result as JSON. */
  public List<String> sql(String format, Object... arguments) {
    String statement = format.formatted(arguments);
    try (Socket socket = new Socket(Loopback.HOST, port)) {
      socket.getOutputStream().write(statement.getBytes(StandardCharsets.UTF_8));
      socket.shutdownOutput();
      String reply = new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      if (!reply.startsWith("ok\n")) {
        throw new IllegalStateException("Spark could not run " + statement + "\n" + reply);
      }
      return reply.lines().skip(1).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    jvm.close();
  }
}
