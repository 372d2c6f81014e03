package io.icefloe.nifi.sandbox.bench;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;

/** One batch of updates to keys from all over a large table, under each strategy. */
record UpsertCase(Bench bench) {
  private static final Schema ACCOUNTS =
      Workload.schema("id long; version long; owner string; balance decimal(12,2); at timestamptz");

  private static final String SPARK_MERGE_ON_READ = Race.SPARK + ", on read";
  private static final String SPARK_COPY_ON_WRITE = Race.SPARK + ", on write";

  /** Every key in this many is updated. */
  private static final int STRIDE = 100;

  void run() throws Exception {
    int count = bench.options.scaled(10_000_000) / STRIDE * STRIDE;
    int updates = count / STRIDE;
    List<Long> keys = new ArrayList<>();
    LongStream.range(0, updates).forEach(i -> keys.add(i * STRIDE));
    Collections.shuffle(keys, new Random(1));
    Table base =
        table(count, () -> LongStream.range(0, count).mapToObj(id -> row(id, 0)).iterator());
    Table changes = table(updates, Iterables.transform(keys, id -> row(id, 1)));
    Path input = bench.baselineScan(changes, Expressions.alwaysTrue(), bench.folder);

    long hash =
        LongStream.range(0, count)
            .map(id -> Digest.hash(row(id, id % STRIDE == 0 ? 1 : 0), ACCOUNTS))
            .sum();
    Race race = bench.race().expect(new Digest(count, hash));
    for (String strategy : List.of("EQUALITY_DELETES", "POSITION_DELETES", "REWRITE")) {
      race.add(strategy, lap -> upsert(base, strategy, input, lap));
    }
    if (bench.options.spark()) {
      race.add(SPARK_MERGE_ON_READ, lap -> merge(base, changes, "merge-on-read", lap));
      race.add(SPARK_COPY_ON_WRITE, lap -> merge(base, changes, "copy-on-write", lap));
    }
    String title = "upsert, %,d into %,d".formatted(updates, count);
    Map<String, Meter.Reading> medians = race.run();
    bench
        .report
        .add(title, medians)
        .beats("POSITION_DELETES", 2, SPARK_MERGE_ON_READ)
        .beats("REWRITE", 2, SPARK_COPY_ON_WRITE);
    medians.forEach(
        (strategy, time) ->
            bench.report.note(
                title, "%s: %,.0f a second".formatted(strategy, updates / time.wall())));
  }

  private Race.Job upsert(Table base, String strategy, Path input, Path lap) throws IOException {
    Table target = Tables.writingTo(lap, bench.tables.twin(base));
    Rig rig =
        bench
            .writer(target, lap)
            .set("write-mode", "UPSERT")
            .set("key-columns", "id")
            .set("upsert-strategy", strategy)
            .start();
    return () -> {
      rig.send(Rig.Output.of(List.of(input)));
      return () -> Digest.ofTable(target);
    };
  }

  private Race.Job merge(Table base, Table changes, String mode, Path lap) throws IOException {
    Table target = Tables.writingTo(lap, bench.tables.twin(base));
    target.updateProperties().set("write.merge.mode", mode).commit();
    Runnable merge = bench.spark.merge(changes, target, "id");
    return () -> {
      merge.run();
      return () -> Digest.ofTable(target);
    };
  }

  private Table table(int count, Iterable<Record> rows) throws IOException {
    Workload workload = new Workload("accounts", ACCOUNTS, count, "id", rows);
    return Tables.fill(bench.tables.empty(ACCOUNTS), workload, Benchmark.FILES);
  }

  private static Record row(long id, long version) {
    SplittableRandom random = new SplittableRandom(2 * id + version);
    return Warehouse.row(
        ACCOUNTS,
        id,
        version,
        "owner-" + random.nextInt(1_000_000),
        BigDecimal.valueOf(random.nextInt(9_999_999), 2),
        Workload.instant(random.nextLong(31_536_000_000L)));
  }
}
