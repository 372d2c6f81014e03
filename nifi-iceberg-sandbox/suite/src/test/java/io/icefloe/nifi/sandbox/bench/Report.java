package io.icefloe.nifi.sandbox.bench;

import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Prints each race's medians as it ends, and the ratios against their targets at the end. */
final class Report {
  private final PrintStream out;
  private final Map<String, Map<String, Meter.Reading>> races = new HashMap<>();
  private final List<String> ratios = new ArrayList<>();

  Report(PrintStream out) {
    this.out = out;
    out.printf(
        "Java %s, %d cores, %d MB heap, load average %.1f%n%n",
        Runtime.version(),
        Runtime.getRuntime().availableProcessors(),
        Runtime.getRuntime().maxMemory() >> 20,
        ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    out.printf("%-36s %-18s %8s %8s %8s%n", "Case", "Contender", "CPU s", "Wall s", "Heap MB");
  }

  Result add(String title, Map<String, Meter.Reading> medians) {
    medians.forEach(
        (name, time) ->
            out.printf(
                "%-36s %-18s %8.2f %8.2f %8s%n",
                title,
                name,
                time.cpu(),
                time.wall(),
                Race.runsInChild(name) || name.equals(Race.DUCKDB) ? "" : Math.round(time.heap())));
    races.put(title, medians);
    return new Result(title, medians);
  }

  /** Sets the bundle's time in a larger race beside that in a smaller, if that ran. */
  void growth(String smaller, String larger) {
    if (races.containsKey(smaller)) {
      Meter.Reading from = races.get(smaller).get(Race.OURS);
      Meter.Reading to = races.get(larger).get(Race.OURS);
      note(
          larger,
          "%-24s %7.2f %7.2f"
              .formatted("over its first size", to.cpu() / from.cpu(), to.wall() / from.wall()));
    }
  }

  void note(String title, String figure) {
    ratios.add("%-36s %s".formatted(title, figure));
  }

  static String verdict(String target, boolean met) {
    return target + (met ? " met" : " MISSED");
  }

  void finish() {
    out.printf("%n%-36s %-24s %7s %7s  %s%n", "Case", "Ratio", "CPU", "Wall", "Target");
    ratios.forEach(out::println);
  }

  /** The ratios of one race. Targets are judged on CPU time unless they say otherwise. */
  final class Result {
    private final String title;
    private final Map<String, Meter.Reading> medians;

    private Result(String title, Map<String, Meter.Reading> medians) {
      this.title = title;
      this.medians = medians;
    }

    Result beatsBaseline(double target) {
      return beats(Race.OURS, target, Race.BASELINE);
    }

    /** Shows nothing if the other did not run, as with Spark under --no-spark. */
    Result beats(String contender, double target, String other) {
      if (!medians.containsKey(other)) {
        return this;
      }
      double ratio = ratio(other, contender, Meter.Reading::cpu);
      return line(other, contender, verdict(">= " + target, ratio >= target));
    }

    Result within(double target, String other) {
      return within(Race.OURS, target, other);
    }

    Result within(String contender, double target, String other) {
      double ratio = ratio(contender, other, Meter.Reading::cpu);
      return line(contender, other, verdict("<= " + target, ratio <= target));
    }

    Result soonerThan(String other, double target) {
      double ratio = ratio(other, Race.OURS, Meter.Reading::wall);
      return line(other, Race.OURS, verdict(">= " + target + " wall", ratio >= target));
    }

    /** Shows those of the others that ran, without a target. */
    Result beside(String... others) {
      Arrays.stream(others).filter(medians::containsKey).forEach(o -> line(o, Race.OURS, ""));
      return this;
    }

    private double ratio(String over, String under, ToDoubleFunction<Meter.Reading> time) {
      return time.applyAsDouble(medians.get(over)) / time.applyAsDouble(medians.get(under));
    }

    private Result line(String over, String under, String verdict) {
      note(
          title,
          "%-24s %7.2f %7.2f  %s"
              .formatted(
                  over + " / " + under,
                  ratio(over, under, Meter.Reading::cpu),
                  ratio(over, under, Meter.Reading::wall),
                  verdict));
      return this;
    }
  }
}
