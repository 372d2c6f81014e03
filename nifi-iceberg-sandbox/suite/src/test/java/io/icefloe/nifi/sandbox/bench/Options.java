package io.icefloe.nifi.sandbox.bench;

import com.google.common.primitives.Doubles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The command line. */
record Options(
    List<String> cases,
    List<String> tables,
    double size,
    int rounds,
    double warmUp,
    boolean spark) {
  static final List<String> CASES =
      List.of(
          "scan",
          "scan-csv",
          "scan-json",
          "scan-parquet",
          "scan-writer",
          "scan-deletes",
          "scan-key",
          "scan-threads",
          "put",
          "put-avro",
          "put-json",
          "put-csv",
          "put-small",
          "load-csv",
          "load-json",
          "load-parquet",
          "copy",
          "tenfold",
          "heap",
          "nested",
          "debezium",
          "upsert",
          "compact",
          "latency",
          "cluster");

  /** The cases that bring tables of their own. */
  static final List<String> OWN_TABLES = CASES.subList(CASES.indexOf("nested"), CASES.size());

  static final List<String> TABLES = List.of("lineitem", "wide");
  static final String USAGE =
      """
      Usage: ./benchmark [CASE...] [TABLE...] [--size=1] [--rounds=5] [--warm-up=3] [--no-spark]
        cases   %s
        tables  %s\
      """
          .formatted(String.join(" ", CASES), String.join(" ", TABLES));

  static Options parse(String... arguments) {
    Map<String, Double> numbers =
        new HashMap<>(Map.of("--size", 1.0, "--rounds", 5.0, "--warm-up", 3.0));
    List<String> words = new ArrayList<>();
    for (String argument : arguments) {
      String name = StringUtils.substringBefore(argument, '=');
      Double number = Doubles.tryParse(StringUtils.substringAfter(argument, '='));
      if (numbers.containsKey(name) && number != null && number >= 0) {
        numbers.put(name, number);
      } else if (CASES.contains(argument)
          || TABLES.contains(argument)
          || argument.equals("--no-spark")) {
        words.add(argument);
      } else {
        throw new IllegalArgumentException("Cannot use " + argument + "\n" + USAGE);
      }
    }
    return new Options(
        chosen(CASES, words),
        chosen(TABLES, words),
        numbers.get("--size"),
        Math.max(1, numbers.get("--rounds").intValue()),
        numbers.get("--warm-up"),
        !words.contains("--no-spark"));
  }

  Options rehearsal() {
    List<String> brief =
        cases.stream()
            .flatMap(name -> name.equals("tenfold") ? Stream.of("scan", "put") : Stream.of(name))
            .filter(name -> !name.equals("heap"))
            .distinct()
            .toList();
    // The cases share most of their code, so each needs the less time the more there are.
    double seconds = warmUp * Math.max(2, 10.0 / Math.max(1, brief.size()));
    return new Options(brief, tables, size / 50, 1, seconds, spark);
  }

  Options warmingUp(double times) {
    return new Options(cases, tables, size, rounds, warmUp * times, spark);
  }

  /** One lap after the first. */
  Options once() {
    return new Options(cases, tables, size, 1, 0, spark);
  }

  int scaled(int rows) {
    return (int) Math.max(100, rows * size);
  }

  private static List<String> chosen(List<String> all, List<String> words) {
    List<String> named = all.stream().filter(words::contains).toList();
    return named.isEmpty() ? all : named;
  }
}
