package io.icefloe.nifi.sandbox.bench;

import io.icefloe.nifi.testing.Warehouse;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.json.JsonTreeReader;

/**
 * Debezium's JSON events into an upsert, through the built-in format and through JsonTreeReader.
 * Each event has its schema, as Kafka Connect sends it by default.
 */
record DebeziumCase(Bench bench) {
  private static final int EVENTS = 20_000;
  private static final String READER = "JsonTreeReader";
  private static final Schema ACCOUNTS =
      Workload.schema("id long; owner string; balance decimal(12,2); at timestamp");

  private static final String ROW_SCHEMA =
      """
      {"type":"struct","optional":true,"name":"shop.public.accounts.Value","field":"%s","fields":[\
      {"type":"int64","optional":false,"field":"id"},{"type":"string","optional":true,"field":"owner"},\
      {"type":"bytes","optional":true,"name":"org.apache.kafka.connect.data.Decimal","version":1,\
      "parameters":{"scale":"2","connect.decimal.precision":"12"},"field":"balance"},\
      {"type":"int64","optional":true,"name":"io.debezium.time.MicroTimestamp","version":1,"field":"at"}]}\
      """;

  private static final String EVENT =
      """
      {"schema":{"type":"struct","optional":false,"name":"shop.public.accounts.Envelope","fields":[%s,%s,\
      {"type":"struct","optional":false,"name":"io.debezium.connector.postgresql.Source","field":"source","fields":[\
      {"type":"string","optional":false,"field":"connector"},{"type":"string","optional":false,"field":"db"},\
      {"type":"string","optional":false,"field":"table"},{"type":"int64","optional":true,"field":"lsn"}]},\
      {"type":"string","optional":false,"field":"op"},{"type":"int64","optional":true,"field":"ts_ms"}]},\
      "payload":{"before":%s,"after":%s,"source":{"connector":"postgresql","db":"shop","table":"accounts","lsn":%d},\
      "op":"%s","ts_ms":1700000000000}}\
      """;

  void run() throws Exception {
    Path input = bench.folder.resolve("input");
    Map<Long, Record> rows = new HashMap<>();
    Files.write(input, events(bench.options.scaled(EVENTS), rows));
    long hash = rows.values().stream().mapToLong(row -> Digest.hash(row, ACCOUNTS)).sum();
    Race race =
        bench
            .race()
            .expect(new Digest(rows.size(), hash))
            .add(
                READER,
                upsert(
                    input,
                    rig ->
                        rig.set(
                            "record-reader", new Format.Service<>(JsonTreeReader::new, Map.of()))))
            .add(Race.OURS, upsert(input, rig -> rig.set("content-format", Format.JSON)));
    bench.report.add("debezium, JSON into an upsert", race.run()).beats(Race.OURS, 3, READER);
  }

  private Race.Contender upsert(Path input, ScanCases.Setup content) {
    return lap -> {
      Table target = Tables.writingTo(lap, bench.tables.empty(ACCOUNTS));
      Rig rig =
          content
              .apply(bench.writer(target, lap))
              .set("write-mode", "UPSERT")
              .set("key-columns", "id")
              .set("change-format", "DEBEZIUM")
              .start();
      return () -> {
        rig.send(Rig.Output.of(List.of(input)));
        return () -> Digest.ofTable(target);
      };
    };
  }

  /** Inserts, updates and deletes. {@code rows} ends as the table should. */
  private static List<String> events(int count, Map<Long, Record> rows) {
    SplittableRandom random = new SplittableRandom(1);
    List<String> events = new ArrayList<>();
    while (events.size() < count) {
      long id = 1 + random.nextLong(count / 2);
      Record before = rows.remove(id);
      if (before == null || random.nextInt(10) > 0) {
        LocalDateTime at = Workload.instant(random.nextLong(31_536_000_000L)).toLocalDateTime();
        rows.put(
            id,
            Warehouse.row(
                ACCOUNTS,
                id,
                "owner-" + random.nextInt(1_000_000),
                BigDecimal.valueOf(random.nextInt(9_999_999), 2),
                at));
      }
      Record after = rows.get(id);
      String operation = before == null ? "c" : after == null ? "d" : "u";
      events.add(
          EVENT.formatted(
              ROW_SCHEMA.formatted("before"),
              ROW_SCHEMA.formatted("after"),
              json(before),
              json(after),
              events.size(),
              operation));
    }
    return events;
  }

  private static String json(@Nullable Record row) {
    return row == null
        ? "null"
        : "{\"id\":%d,\"owner\":\"%s\",\"balance\":\"%s\",\"at\":%d}"
            .formatted(
                row.get(0),
                row.get(1),
                Base64.getEncoder()
                    .encodeToString(row.get(2, BigDecimal.class).unscaledValue().toByteArray()),
                DateTimeUtil.microsFromTimestamp(row.get(3, LocalDateTime.class)));
  }
}
