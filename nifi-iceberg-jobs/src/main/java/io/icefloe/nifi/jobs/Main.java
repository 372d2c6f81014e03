package io.icefloe.nifi.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Refused;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;

/** The command line. It exits with 0 if it wrote a flow, 1 if it could not, and 2 for bad usage. */
public final class Main {
  private static final String USAGE =
      "Usage: java -jar nifi-iceberg-jobs.jar JOB.json [-o FLOW.json] [-p NAME=VALUE]...\n"
          + "  Turns a DataX-style Iceberg job script into a flow definition for NiFi.\n"
          + "  -o  where to write the flow; else to standard output\n"
          + "  -p  the value of $NAME; $bizdate is yesterday and $cyctime is now, unless given";

  private final Map<String, String> values = new LinkedHashMap<>();
  private final PrintStream out;
  private final PrintStream err;
  private @Nullable Path script;
  private @Nullable Path output;

  Main(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  public static void main(String[] args) {
    System.exit(new Main(System.out, System.err).run(Arrays.asList(args)));
  }

  int run(List<String> args) {
    if (args.contains("--help") || args.contains("-h")) {
      out.println(USAGE);
      return 0;
    }
    if (!parse(new ArrayDeque<>(args)) || script == null) {
      err.println(USAGE);
      return 2;
    }
    try {
      convert(script);
      return 0;
    } catch (Refused e) {
      Arrays.stream(String.valueOf(e.getMessage()).split("\n")).forEach(this::tell);
      err.println("No flow was written.");
    } catch (IOException e) {
      err.println("Cannot write the flow: " + e);
    }
    return 1;
  }

  private boolean parse(Deque<String> args) {
    try {
      while (!args.isEmpty()) {
        String arg = args.remove();
        if (arg.equals("-o") && !args.isEmpty() && output == null) {
          output = Paths.get(args.remove());
        } else if (arg.equals("-p") && !args.isEmpty() && args.element().matches("\\w+=.*\\S.*")) {
          String[] pair = args.remove().split("=", 2);
          values.put(pair[0], pair[1]);
        } else if (!arg.startsWith("-") && script == null) {
          script = Paths.get(arg);
        } else {
          return false;
        }
      }
      return true;
    } catch (InvalidPathException e) {
      err.println(e.getMessage());
      return false;
    }
  }

  private void convert(Path file) throws Refused, IOException {
    Job job = Job.read(file);
    for (String name : values.keySet()) {
      if (!job.variables().contains(name)) {
        throw new Refused(
            "has no variable $" + name + " for -p to set. It has " + job.variables() + ".");
      }
    }
    Variables variables = new Variables(values);
    byte[] flow = (JobFlow.of(job, variables).toJson() + "\n").getBytes(UTF_8);
    if (output == null) {
      out.write(flow);
      if (out.checkError()) {
        throw new IOException("standard output is closed or full");
      }
    } else if (Files.exists(output) && Files.isSameFile(output, file)) {
      throw new Refused("-o names the script itself. Choose another file.");
    } else {
      Files.write(output, flow);
      err.println("Wrote " + output + ". To upload it, drag a process group onto NiFi's canvas.");
    }
    job.notes().forEach(note -> tell("note: " + note));
    variables.notes(job).forEach(note -> tell("note: " + note));
  }

  private void tell(String line) {
    err.println(script + ": " + line);
  }
}
