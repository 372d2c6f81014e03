package io.icefloe.nifi.sandbox.nifi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** A real NiFi with the bundle installed, and its REST API and canvas on loopback. */
public final class NiFi implements AutoCloseable {
  private static final Pattern FAULT =
      Pattern.compile(
          "^\\S+ \\S+ ERROR |Unable to document|ClassNotFoundException|ClassCastException"
              + "|java\\.(lang|util)\\.\\w+Error");

  private final int port = Loopback.freePort();
  private final Rest rest = new Rest(address() + "/nifi-api");
  private final Path home;
  private final ServerJvm jvm;

  /** Installs NiFi in an empty folder. */
  public NiFi(Path home, Platform platform) throws IOException {
    this.home = home;
    Installation.create(home, platform, port);
    jvm =
        new ServerJvm(home, "conf" + File.pathSeparator + "lib/*", "org.apache.nifi.NiFi")
            .javaHome(platform.javaHome())
            .options("-Xms512m", "-Xmx1g", "-XX:MetaspaceSize=256m")
            .property("java.awt.headless", true)
            .property("nifi.properties.file.path", "conf/nifi.properties");
  }

  /** Sets the time zone of NiFi's JVM, from its next launch on. */
  public NiFi inZone(ZoneId zone) {
    jvm.property("user.timezone", zone.getId());
    return this;
  }

  /** Returns at once, so that other work can go on while NiFi boots. */
  public NiFi launch() {
    jvm.start();
    return this;
  }

  public NiFi awaitReady() {
    jvm.awaitPort(port);
    // The port opens before the flow is loaded, and until then this call is refused.
    await(
        "NiFi has loaded its flow",
        () -> rest.find("/flow/process-groups/root/status").isPresent());
    return this;
  }

  /** Waits for something that NiFi does, and fails if it exits first. */
  public void await(String what, BooleanSupplier condition) {
    jvm.await(what, condition);
  }

  public void awaitExit() {
    while (jvm.isAlive()) {
      Wait.pause(Duration.ofSeconds(1));
    }
  }

  /** Sends SIGKILL. {@link #launch} brings NiFi back with its flow and queues. */
  public void kill() {
    jvm.kill();
  }

  /** Leaves one NAR in {@code lib}, for the next launch. */
  public NiFi swapTo(Nar nar) throws IOException {
    Installation.install(home, List.of(nar));
    return this;
  }

  /** Whether the flow on disk has a text. NiFi saves it a moment after each change. */
  public boolean hasSaved(String text) {
    try (InputStream in =
        new GZIPInputStream(Files.newInputStream(home.resolve("conf/flow.json.gz")))) {
      return new String(in.readAllBytes(), UTF_8).contains(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Uploads a flow definition as the canvas does. Nothing in it runs yet. */
  public Group upload(Flow flow) {
    return upload(flow.name(), flow.toJson());
  }

  public Group upload(String name, String definition) {
    Map<String, String> form =
        Map.of(
            "groupName", name,
            "positionX", "400",
            "positionY", "100",
            "clientId", "sandbox",
            "file", definition);
    String id =
        rest.postForm("/process-groups/root/process-groups/upload", form).get("id").asText();
    return new Group(this, id);
  }

  public int port() {
    return port;
  }

  public Rest rest() {
    return rest;
  }

  /** The usage page that NiFi generated for a component of the bundle. */
  public String usagePage(String className) throws IOException {
    try (Stream<Path> files = Files.walk(home.resolve("work/docs/components/io.icefloe"))) {
      return Files.readString(
          files.filter(f -> f.endsWith(className + "/index.html")).findFirst().orElseThrow());
    }
  }

  public String address() {
    return "http://" + Loopback.HOST + ":" + port;
  }

  public Path log() {
    return jvm.log();
  }

  /** The log's lines that report an error, or a class that failed to load or link. */
  public List<String> loggedFaults() throws IOException {
    try (Stream<String> lines = Files.lines(log())) {
      return lines.filter(FAULT.asPredicate()).toList();
    }
  }

  /** Keeps the log, but not the half gigabyte of unpacked NARs. */
  @Override
  public synchronized void close() {
    jvm.close();
    try {
      for (Path folder : List.of(home.resolve("work"), home.resolve("lib"))) {
        if (Files.exists(folder)) {
          MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
