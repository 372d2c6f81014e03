package io.icefloe.nifi.sandbox.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import javax.annotation.Nullable;

/**
 * A server in a JVM of its own, which ends when this one does. It works in its own folder, prints
 * to {@link #log()}, and can be started again after it was killed.
 */
public final class ServerJvm implements AutoCloseable {
  public static final Path OWN_JAVA_HOME = Paths.get(System.getProperty("java.home"));

  private static final int LOG_TAIL_CHARS = 4000;

  private final Path folder;
  private final String classPath;
  private final String mainClass;
  private final List<String> arguments = new ArrayList<>();
  private final List<String> options = new ArrayList<>();

  private Path javaHome = OWN_JAVA_HOME;
  @Nullable private Process process;

  public ServerJvm(Path folder, String classPath, String mainClass) {
    this.folder = folder.toAbsolutePath();
    this.classPath = classPath;
    this.mainClass = mainClass;
    // The AWS SDK would otherwise look for keys at an address beyond loopback.
    options.add("-Daws.disableEc2Metadata=true");
    // Outside the benchmark, starting quickly matters more than peak speed.
    if (!Boolean.getBoolean("sandbox.peak")) {
      Collections.addAll(options, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    }
  }

  public ServerJvm javaHome(Path home) {
    javaHome = home.toAbsolutePath();
    return this;
  }

  public ServerJvm options(String... more) {
    Collections.addAll(options, more);
    return this;
  }

  public ServerJvm property(String name, Object value) {
    return options("-D" + name + "=" + value);
  }

  public ServerJvm arguments(String... more) {
    Collections.addAll(arguments, more);
    return this;
  }

  public Path log() {
    return folder.resolve("server.log");
  }

  /** Returns at once, so that several servers can boot together. Follow it with {@link #await}. */
  public synchronized ServerJvm start() {
    if (isAlive()) {
      throw new IllegalStateException(mainClass + " is already running");
    }
    List<String> command = new ArrayList<>();
    command.add(javaHome.resolve("bin").resolve("java").toString());
    command.addAll(options);
    Collections.addAll(command, "-cp", Checkout.launcher() + File.pathSeparator + classPath);
    Collections.addAll(command, Tether.class.getName(), mainClass);
    command.addAll(arguments);
    try {
      Files.createDirectories(folder);
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(log().toFile()));
      builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Waits for something the server does, and fails with the end of its log if it exits first. */
  public void await(String what, BooleanSupplier condition) {
    Wait.until(
        what + "; see " + log(),
        () -> {
          if (!isAlive()) {
            throw new IllegalStateException(mainClass + " exited. " + log() + " ends:\n" + tail());
          }
          return condition.getAsBoolean();
        });
  }

  /**
   * For a program that ends by itself. Returns all that it has printed, or fails with the end of
   * that.
   */
  public List<String> run() throws IOException {
    Files.deleteIfExists(log());
    start();
    Wait.until(mainClass + " has ended; see " + log(), () -> !isAlive());
    if (requireNonNull(process).exitValue() != 0) {
      throw new IllegalStateException(mainClass + " failed. " + log() + " ends:\n" + tail());
    }
    return Files.readAllLines(log(), UTF_8);
  }

  public void awaitPort(int port) {
    await(mainClass + " listens on port " + port, () -> Loopback.accepts(port));
  }

  public boolean hasPrinted(String text) {
    return printed().contains(text);
  }

  public synchronized boolean isAlive() {
    return process != null && process.isAlive();
  }

  /** Sends SIGKILL, and returns once the process is gone. */
  public synchronized void kill() {
    if (process != null) {
      process.destroyForcibly();
      Wait.until(mainClass + " is gone", () -> !isAlive());
    }
  }

  /** Sandbox servers hold nothing worth a slow shutdown. */
  @Override
  public void close() {
    kill();
  }

  private String tail() {
    String text = printed();
    return text.substring(Math.max(0, text.length() - LOG_TAIL_CHARS));
  }

  private String printed() {
    try {
      return new String(Files.readAllBytes(log()), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
