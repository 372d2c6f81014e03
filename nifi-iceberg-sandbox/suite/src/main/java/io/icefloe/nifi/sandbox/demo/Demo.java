package io.icefloe.nifi.sandbox.demo;

import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What {@code ./demo} runs. It exits with 0 if all is right, 1 if not, and 2 for bad input. */
public final class Demo {
  private static final String USAGE =
      """
      Usage: ./demo [--keep] [FILE.csv]
        Starts a Hive metastore and NiFi, loads, upserts and copies TPC-H orders, and checks them.
        FILE.csv  load this file instead, and scan it back
        --keep    stay up afterwards, and print the address of NiFi's canvas""";

  private Demo() {}

  public static void main(String[] args) throws IOException {
    System.exit(run(List.of(args), System.out));
  }

  static int run(List<String> args, PrintStream out) throws IOException {
    List<String> files = new ArrayList<>(args);
    boolean keep = files.remove("--keep");
    if (files.size() > 1 || files.stream().anyMatch(file -> file.startsWith("-"))) {
      out.println(USAGE);
      return files.equals(List.of("--help")) ? 0 : 2;
    }
    Scenario scenario;
    try {
      scenario =
          files.isEmpty() ? new OrdersDemo() : new FileDemo(CsvFile.read(Path.of(files.get(0))));
    } catch (CsvFile.Refused e) {
      out.println(files.get(0) + ": " + e.getMessage());
      return 2;
    }
    Console console = new Console(out);
    Path folder = Scratch.folder("demo");
    console.say("Tables and logs go to " + folder);
    console.begin("Starting a Hive metastore and NiFi");
    try (Sandbox sandbox = Sandbox.start(folder, Map.of())) {
      console.end();
      boolean passed = play(scenario, sandbox, console);
      if (keep) {
        stayUp(sandbox, console);
      }
      return passed ? 0 : 1;
    }
  }

  private static boolean play(Scenario scenario, Sandbox sandbox, Console console)
      throws IOException {
    try {
      scenario.play(sandbox, console);
      List<String> faults = sandbox.nifi().loggedFaults();
      if (!faults.isEmpty()) {
        throw new IllegalStateException("NiFi logged " + String.join("\n", faults));
      }
      console.say("\nPassed.");
      return true;
    } catch (IllegalStateException e) {
      console.say("\nFAILED: " + e.getMessage() + "\nNiFi's log is " + sandbox.nifi().log());
      return false;
    }
  }

  private static void stayUp(Sandbox sandbox, Console console) {
    console.say("\nCanvas:    " + sandbox.nifi().address() + "/nifi");
    console.say("Metastore: " + sandbox.metastore().uri());
    console.say("Press Ctrl-C to stop.");
    Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
    sandbox.nifi().awaitExit();
  }
}
