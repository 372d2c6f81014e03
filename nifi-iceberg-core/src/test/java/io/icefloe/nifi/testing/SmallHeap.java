package io.icefloe.nifi.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs a class's {@code main} in a JVM of its own, to show that a job fits in a small heap, by
 * default of 512 MB.
 */
public final class SmallHeap {
  private SmallHeap() {}

  /** Returns what the class printed. Fails if it throws, runs out of memory or hangs. */
  public static String run(Class<?> main, String... args) throws IOException, InterruptedException {
    return run(512, main, args);
  }

  public static String run(int megabytes, Class<?> main, String... args)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-Xmx" + megabytes + "m", "-XX:+ExitOnOutOfMemoryError", "-XX:+UseSerialGC", "-ea"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(SmallHeap.class.getName(), main.getName()));
    command.addAll(List.of(args));
    Path log = Files.createTempFile("small-heap-", ".log");
    Process child =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean ended = child.waitFor(20, TimeUnit.MINUTES);
      String output = new String(Files.readAllBytes(log), UTF_8);
      String tail = output.substring(Math.max(0, output.length() - 6000));
      assertThat(ended).as("%s ended; it printed:%n%s", main, tail).isTrue();
      assertThat(child.exitValue()).as("exit code of %s; it printed:%n%s", main, tail).isZero();
      return output;
    } finally {
      child.destroyForcibly();
      Files.delete(log);
    }
  }

  /** The child's entry point. It ends with the job, or with its parent, whatever threads remain. */
  public static void main(String[] args) {
    ProcessHandle.current()
        .parent()
        .ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(2)));
    try {
      var main = Class.forName(args[0]).getDeclaredMethod("main", String[].class);
      main.setAccessible(true);
      main.invoke(null, (Object) List.of(args).subList(1, args.length).toArray(new String[0]));
    } catch (ReflectiveOperationException e) {
      e.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }
}
