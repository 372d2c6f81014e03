package io.icefloe.nifi.sandbox.bench;

import static org.apache.iceberg.types.Types.NestedField.optional;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.testing.Warehouse;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The rows of one benchmark table, the same on every run. */
record Workload(String name, Schema schema, int count, String spread, Iterable<Record> rows) {
  /** The spread column has values from 0 to this, in no relation to the order of the rows. */
  static final long SPREAD = 200_000;

  private static final int WIDE_COLUMNS = 74;
  private static final Instant START = Instant.parse("2022-01-01T00:00:00Z");
  private static final List<String> CITIES =
      List.of("Oslo", "Lima", "Pune", "São Paulo", "Kraków", "Nairobi", "Osaka", "Montréal");

  // The standard pool of 300 MB would hide the heap that the contenders use.
  private static final TextPool TEXT =
      new TextPool(8 << 20, Distributions.getDefaultDistributions());

  /** The first rows of TPC-H lineitem at scale factor 1, or of a larger one if need be. */
  static Workload lineitem(int count) {
    Schema schema =
        schema(
            """
            l_orderkey long; l_partkey long; l_suppkey long; l_linenumber int;
            l_quantity decimal(15,2); l_extendedprice decimal(15,2); l_discount decimal(15,2);
            l_tax decimal(15,2); l_returnflag string; l_linestatus string; l_shipdate date;
            l_commitdate date; l_receiptdate date; l_shipinstruct string; l_shipmode string;
            l_comment string\
            """);
    LineItemGenerator items =
        new LineItemGenerator(
            Math.ceil(count / 6e6), 1, 1, Distributions.getDefaultDistributions(), TEXT);
    Iterable<Record> rows =
        Iterables.transform(Iterables.limit(items, count), item -> row(schema, item));
    return new Workload("lineitem", schema, count, "l_partkey", rows);
  }

  /** Mixed types, a tenth of the values null, and strings of few and of many distinct values. */
  static Workload wide(int count) {
    List<Kind> kinds =
        List.of(
            new Kind("int", random -> random.nextInt(1000)),
            new Kind("string", random -> CITIES.get(random.nextInt(CITIES.size()))),
            new Kind("long", random -> random.nextLong(1L << 40)),
            new Kind("decimal(12,2)", random -> BigDecimal.valueOf(random.nextInt(9_999_999), 2)),
            new Kind("string", random -> "u-" + Long.toHexString(random.nextLong())),
            new Kind("date", random -> LocalDate.ofEpochDay(random.nextInt(18_000, 19_500))),
            new Kind("double", random -> random.nextInt(1_000_000) / 64.0),
            new Kind("string", random -> "code-" + random.nextInt(500)),
            // Whole milliseconds, as NiFi's readers and writers keep no more.
            new Kind("timestamptz", random -> instant(random.nextLong(31_536_000_000L))),
            new Kind("boolean", SplittableRandom::nextBoolean),
            new Kind("decimal(24,4)", random -> BigDecimal.valueOf(random.nextInt(), 4)),
            new Kind("string", random -> random.nextBoolean() ? "ACTIVE" : "CLOSED"));
    StringBuilder columns = new StringBuilder("id long; account long");
    for (int i = 2; i < WIDE_COLUMNS; i++) {
      columns.append("; c").append(i).append(' ').append(kinds.get(i % kinds.size()).type);
    }
    Schema schema = schema(columns.toString());
    LongFunction<Record> row =
        id -> {
          SplittableRandom random = new SplittableRandom(id);
          Record made = Warehouse.row(schema, id, random.nextLong(SPREAD));
          for (int i = 2; i < WIDE_COLUMNS; i++) {
            Kind kind = kinds.get(i % kinds.size());
            made.set(i, random.nextInt(10) == 0 ? null : kind.values.apply(random));
          }
          return made;
        };
    return new Workload(
        "wide",
        schema,
        count,
        "account",
        () -> LongStream.range(0, count).mapToObj(row).iterator());
  }

  /** Click events, with structs two deep, a list of structs, a list of strings and a map. */
  static Workload events(int count) {
    Schema place = schema("city string; lat double; lon double");
    Schema device = schema("os string; build int; mobile boolean");
    Schema item = schema("sku string; quantity int; price decimal(9,2)");
    Types.StructType user =
        Types.StructType.of(
            optional(1, "id", Types.LongType.get()),
            optional(2, "name", Types.StringType.get()),
            optional(3, "place", place.asStruct()));
    List<Types.NestedField> columns =
        new ArrayList<>(
            schema("id long; account long; happened timestamptz; kind string").columns());
    columns.add(optional(5, "visitor", user));
    columns.add(optional(6, "device", device.asStruct()));
    columns.add(optional(7, "items", Types.ListType.ofOptional(1, item.asStruct())));
    columns.add(optional(8, "tags", Types.ListType.ofOptional(1, Types.StringType.get())));
    columns.add(
        optional(
            9,
            "extras",
            Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.StringType.get())));
    Schema schema =
        new Schema(
            TypeUtil.assignFreshIds(
                    Types.StructType.of(columns), new AtomicInteger()::incrementAndGet)
                .asStructType()
                .fields());
    LongFunction<Record> row =
        id -> {
          SplittableRandom random = new SplittableRandom(id);
          Record where =
              Warehouse.row(
                  place,
                  CITIES.get(random.nextInt(CITIES.size())),
                  random.nextInt(900_000) / 1e4,
                  random.nextInt(900_000) / 1e4);
          Record who =
              GenericRecord.create(user)
                  .copy(
                      "id",
                      random.nextLong(1_000_000),
                      "name",
                      "user-" + random.nextInt(50_000),
                      "place",
                      random.nextInt(10) == 0 ? null : where);
          return Warehouse.row(
              schema,
              id,
              random.nextLong(SPREAD),
              instant(random.nextLong(31_536_000_000L)),
              "kind-" + random.nextInt(12),
              who,
              Warehouse.row(
                  device, "os-" + random.nextInt(5), random.nextInt(300), random.nextBoolean()),
              random
                  .ints(random.nextInt(5), 0, 99_999)
                  .mapToObj(
                      n ->
                          Warehouse.row(
                              item, "sku-" + n % 5000, n % 9 + 1, BigDecimal.valueOf(n, 2)))
                  .toList(),
              random.ints(random.nextInt(4), 0, 40).mapToObj(n -> "tag-" + n).toList(),
              ImmutableMap.of(
                  "campaign",
                  "c-" + random.nextInt(100),
                  "session",
                  Long.toHexString(random.nextLong())));
        };
    return new Workload(
        "events",
        schema,
        count,
        "account",
        () -> LongStream.range(0, count).mapToObj(row).iterator());
  }

  static Schema schema(String columns) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (String column : Splitter.on(';').trimResults().split(columns)) {
      List<String> words = Splitter.on(' ').splitToList(column);
      fields.add(
          Types.NestedField.optional(
              fields.size() + 1,
              words.get(0),
              Types.fromPrimitiveString(words.get(1).replace(",", ", "))));
    }
    return new Schema(fields);
  }

  static OffsetDateTime instant(long millisIntoTheYear) {
    return START.plusMillis(millisIntoTheYear).atOffset(ZoneOffset.UTC);
  }

  private static Record row(Schema schema, LineItem item) {
    return Warehouse.row(
        schema,
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity() * 100, 2),
        BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
        BigDecimal.valueOf(item.getDiscountPercent(), 2),
        BigDecimal.valueOf(item.getTaxPercent(), 2),
        item.getReturnFlag(),
        item.getStatus(),
        LocalDate.ofEpochDay(item.getShipDate()),
        LocalDate.ofEpochDay(item.getCommitDate()),
        LocalDate.ofEpochDay(item.getReceiptDate()),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }

  private record Kind(String type, Function<SplittableRandom, Object> values) {}
}
