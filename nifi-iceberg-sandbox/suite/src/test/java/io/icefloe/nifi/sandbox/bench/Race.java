package io.icefloe.nifi.sandbox.bench;

import com.google.common.base.Preconditions;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.annotation.Nullable;

/** Runs contenders in turn on one job, and checks that they come to the same rows. */
final class Race {
  static final String OURS = "bundle";
  static final String BASELINE = "baseline";
  static final String DUCKDB = "DuckDB";
  static final String SPARK = "Spark";
  static final String NIFI = "NiFi";

  private final Options options;
  private final Path scratch;
  private final Runnable afterLap;
  private final Map<String, Contender> contenders = new LinkedHashMap<>();
  private @Nullable Digest expected;

  Race(Options options, Path scratch, Runnable afterLap) {
    this.options = options;
    this.scratch = scratch;
    this.afterLap = afterLap;
  }

  static boolean runsInChild(String name) {
    return name.startsWith(SPARK) || name.startsWith(NIFI);
  }

  Race add(String name, Contender contender) {
    contenders.put(name, contender);
    return this;
  }

  /** Without this, the rows of the first contender are what the others must come to. */
  Race expect(Digest rows) {
    expected = rows;
    return this;
  }

  /** Returns the medians. */
  Map<String, Meter.Reading> run() throws Exception {
    for (String name : contenders.keySet()) {
      warmUp(name);
    }
    Map<String, List<Meter.Reading>> laps = new LinkedHashMap<>();
    for (int round = 0; round < options.rounds(); round++) {
      // Compiled code gets its rows checked too.
      boolean last = round == options.rounds() - 1;
      for (String name : contenders.keySet()) {
        laps.computeIfAbsent(name, unused -> new ArrayList<>()).add(lap(name, last));
      }
    }
    return Maps.transformValues(laps, Meter.Reading::median);
  }

  /** Runs without the meter's pauses, so that a short job gets many laps. */
  private void warmUp(String name) throws Exception {
    long nanos = 0;
    do {
      long start = System.nanoTime();
      boolean first = nanos == 0;
      Path folder = Files.createTempDirectory(scratch, "lap");
      Callable<Digest> output = contenders.get(name).prepare(folder).run();
      nanos += System.nanoTime() - start;
      finish(name, output, first, folder);
    } while (nanos < options.warmUp() * 1e9);
  }

  private Meter.Reading lap(String name, boolean check) throws Exception {
    Path folder = Files.createTempDirectory(scratch, "lap");
    Job job = contenders.get(name).prepare(folder);
    Meter meter = new Meter(runsInChild(name));
    Callable<Digest> output = job.run();
    Meter.Reading reading = meter.stop();
    finish(name, output, check, folder);
    return reading;
  }

  private void finish(String name, Callable<Digest> output, boolean check, Path folder)
      throws Exception {
    afterLap.run();
    if (check) {
      Digest rows = output.call();
      expected = expected == null ? rows : expected;
      Preconditions.checkState(
          rows.rows() > 0 && rows.agreesWith(expected), "%s gave %s, not %s", name, rows, expected);
    }
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  /** Sets up one lap, off the clock. The folder is deleted after it. */
  interface Contender {
    Job prepare(Path folder) throws Exception;
  }

  /** The timed work, which returns the way to judge its output. */
  interface Job {
    Callable<Digest> run() throws Exception;
  }
}
