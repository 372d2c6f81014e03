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
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/** One batch of updates to keys from all over a large table, under each strategy. */
record UpsertCase(Bench bench) {
  private static final Schema ACCOUNTS =
      Workload.schema("id long; version long; owner string; balance decimal(12,2); at timestamptz");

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

    long hash = LongStream.range(0, count).map(id -> hash(row(id, id % STRIDE == 0 ? 1 : 0))).sum();
    Race race = bench.race().expect(new Digest(count, hash));
    for (String strategy : List.of("EQUALITY_DELETES", "POSITION_DELETES", "REWRITE")) {
      race.add(strategy, lap -> upsert(base, strategy, input, lap));
    }
    String title = "upsert, %,d into %,d".formatted(updates, count);
    Map<String, Meter.Reading> medians = race.run();
    bench.report.add(title, medians);
    medians.forEach(
        (strategy, time) ->
            bench.report.note(
                title, "%s: %,.0f a second".formatted(strategy, updates / time.wall())));
  }

  private Race.Job upsert(Table base, String strategy, Path input, Path lap) throws IOException {
    Table target = bench.tables.twin(base);
    target.updateProperties().set("write.data.path", lap.resolve("data").toString()).commit();
    Rig rig =
        bench
            .writer(target, lap)
            .set("write-mode", "UPSERT")
            .set("key-columns", "id")
            .set("upsert-strategy", strategy)
            .start();
    return () -> {
      rig.send(Rig.Output.of(List.of(input)));
      return () -> digest(target);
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

  private static Digest digest(Table table) throws IOException {
    table.refresh();
    long count = 0;
    long sum = 0;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).reuseContainers().build()) {
      for (Record row : rows) {
        count++;
        sum += hash(row);
      }
    }
    return new Digest(count, sum);
  }

  /** Where rows are deleted by position, Iceberg's reader adds that as a further column. */
  private static long hash(Record row) {
    long hash = 0;
    for (int i = 0; i < ACCOUNTS.columns().size(); i++) {
      hash = new SplittableRandom(hash + row.get(i).hashCode()).nextLong();
    }
    return hash;
  }
}
