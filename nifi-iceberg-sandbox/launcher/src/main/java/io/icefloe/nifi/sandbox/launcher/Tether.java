package io.icefloe.nifi.sandbox.launcher;

import java.io.IOException;
import java.util.Arrays;

/**
 * The main class of every server JVM. It runs the real one, and halts when standard input closes,
 * which the operating system does for us however the parent ends.
 */
public final class Tether {
  private Tether() {}

  /** Takes the server's main class, then its arguments. */
  public static void main(String[] args) throws ReflectiveOperationException {
    Thread watcher = new Thread(Tether::haltWhenOrphaned, "tether");
    watcher.setDaemon(true);
    watcher.start();
    Object arguments = Arrays.copyOfRange(args, 1, args.length);
    Class.forName(args[0]).getMethod("main", String[].class).invoke(null, arguments);
  }

  private static void haltWhenOrphaned() {
    try {
      System.in.read();
    } catch (IOException e) {
      System.err.println("Lost the parent process: " + e);
    }
    Runtime.getRuntime().halt(1);
  }
}
