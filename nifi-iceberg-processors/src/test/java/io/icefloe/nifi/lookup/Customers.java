package io.icefloe.nifi.lookup;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** A dimension table as a warehouse has them: ten columns, half of them text. */
final class Customers {
  static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, "id", Types.LongType.get()),
              required(2, "code", Types.StringType.get()),
              optional(3, "name", Types.StringType.get()),
              optional(4, "email", Types.StringType.get()),
              optional(5, "city", Types.StringType.get()),
              optional(6, "segment", Types.StringType.get()),
              optional(7, "credit", Types.DecimalType.of(12, 2)),
              optional(8, "since", Types.DateType.get()),
              optional(9, "updated", Types.TimestampType.withZone()),
              optional(10, "active", Types.BooleanType.get())),
          Set.of(1));

  private static final List<String> FIRST = List.of("Amara", "Jürgen", "Priyanka", "Wei", "Mateo");
  private static final List<String> LAST = List.of("Okafor", "Lindqvist", "Nakamura", "Silva");
  private static final List<String> CITIES = List.of("São Paulo", "Johannesburg", "Lyon", "Osaka");
  private static final List<String> SEGMENTS = List.of("HOUSEHOLD", "MACHINERY", "AUTOMOBILE");

  private Customers() {}

  /** Ids are scattered, as they are after years of deletes. */
  static long id(long number) {
    return 7 * number + number % 5;
  }

  static String code(long number) {
    return "CUST-" + (10_000_000 + number);
  }

  static Table create(Warehouse warehouse, int rows) {
    Table table =
        warehouse.create(
            "customers", SCHEMA, PartitionSpec.unpartitioned(), Map.of("format-version", "2"));
    Iterable<Record> all = () -> LongStream.range(0, rows).mapToObj(Customers::row).iterator();
    table.newAppend().appendFile(new Writers(table, FileFormat.PARQUET).data(all)).commit();
    return table;
  }

  private static Record row(long number) {
    SplittableRandom random = new SplittableRandom(number);
    String first = FIRST.get(random.nextInt(FIRST.size()));
    String last = LAST.get(random.nextInt(LAST.size()));
    return Warehouse.row(
        SCHEMA,
        id(number),
        code(number),
        first + " " + last,
        first + "." + last + random.nextInt(10_000) + "@example.com",
        CITIES.get(random.nextInt(CITIES.size())),
        SEGMENTS.get(random.nextInt(SEGMENTS.size())),
        BigDecimal.valueOf(random.nextInt(5_000_000), 2),
        LocalDate.ofEpochDay(15_000 + random.nextInt(3_650)),
        Instant.ofEpochMilli(1_700_000_000_000L + random.nextInt()).atOffset(ZoneOffset.UTC),
        random.nextBoolean());
  }
}
