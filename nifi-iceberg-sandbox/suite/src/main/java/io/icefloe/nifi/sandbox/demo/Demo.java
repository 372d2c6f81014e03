package io.icefloe.nifi.sandbox.demo;

import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Refused;
import io.icefloe.nifi.sandbox.Lake;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.RestLake;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** What {@code ./demo} runs. It exits with 0 if all is right, 1 if not, and 2 for bad input. */
public final class Demo {
  private static final String USAGE =
      """
      Usage: ./demo [--latest] [--s3] [--keep] [FILE.csv | JOB.json]
        Starts a Hive metastore and NiFi, loads, upserts and copies TPC-H orders, loads nested
        JSON, and checks every row.
        FILE.csv  load this file instead, and scan it back
        JOB.json  convert this job script instead, and run it on made-up tables of the same names
        --latest  run the NAR on current Iceberg, in place of the default one
        --s3      use a REST catalog and an S3 server, with the latest NAR. Not for a job script
        --keep    stay up afterwards, and print the address of NiFi's canvas""";

  private Demo() {}

  public static void main(String[] args) throws IOException {
    System.exit(run(List.of(args), System.out));
  }

  static int run(List<String> args, PrintStream out) throws IOException {
    List<String> files = new ArrayList<>(args);
    boolean keep = files.remove("--keep");
    boolean s3 = files.remove("--s3");
    Nar nar = files.remove("--latest") || s3 ? Nar.LATEST : Nar.UNDER_TEST;
    if (files.size() > 1
        || files.stream().anyMatch(file -> file.startsWith("-") || (s3 && isJob(file)))) {
      out.println(USAGE);
      return files.equals(List.of("--help")) ? 0 : 2;
    }
    Scenario scenario;
    try {
      scenario = files.isEmpty() ? Demo::tour : scenarioFor(Path.of(files.get(0)));
    } catch (CsvFile.Unusable | Refused e) {
      String.valueOf(e.getMessage())
          .lines()
          .forEach(line -> out.println(files.get(0) + ": " + line));
      return 2;
    }
    Console console = new Console(out);
    Path folder = Scratch.folder("demo");
    console.say("Tables and logs go to " + folder);
    console.begin(
        (s3
                ? "Starting an S3 server, a REST catalog and NiFi"
                : "Starting a Hive metastore and NiFi")
            + (nar == Nar.LATEST ? " with the latest NAR" : ""));
    Lake lake = s3 ? new RestLake(folder) : new Metastore(folder.resolve("metastore"));
    try (Sandbox sandbox =
        Sandbox.start(folder, Platform.DEFAULT.withNars(nar), ZoneId.systemDefault(), lake)) {
      console.end();
      boolean passed = play(scenario, sandbox, console);
      if (keep) {
        stayUp(sandbox, console);
      }
      return passed ? 0 : 1;
    }
  }

  private static void tour(Sandbox sandbox, Console console) throws IOException {
    new OrdersDemo().play(sandbox, console);
    console.say("");
    new NestedJsonDemo().play(sandbox, console);
  }

  private static Scenario scenarioFor(Path file) throws IOException, Refused {
    return isJob(file.toString()) ? new JobDemo(Job.read(file)) : new FileDemo(CsvFile.read(file));
  }

  private static boolean isJob(String file) {
    return file.matches("(?i).*\\.json[c5]?");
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
    console.say("Catalog:   " + sandbox.lake().uri());
    console.say("Press Ctrl-C to stop.");
    Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
    sandbox.nifi().awaitExit();
  }
}
