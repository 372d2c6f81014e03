package io.icefloe.nifi.filter.pruning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A scan that one NAR began is finished by the other only if both plan the same files. Each release
 * of Iceberg prunes in its own way, so this test, which runs on both, pins what the two must agree
 * on.
 */
class SamePlanTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "n", Types.IntegerType.get()),
          optional(2, "s", Types.StringType.get()),
          optional(3, "d", Types.DoubleType.get()),
          optional(4, "t", Types.TimestampType.withoutZone()),
          optional(5, "b", Types.BooleanType.get()),
          optional(6, "in", Types.StructType.of(required(7, "x", Types.IntegerType.get()))));
  private static final Map<String, List<Object>> VALUES =
      new TreeMap<>(
          Map.of(
              "n", List.of(-11, -1, 0, 9, 10),
              "s", List.of("", "a", "ab", "abc", "b"),
              "d", List.of(-1.5, 0.0, 2.5, Double.NaN),
              "t",
                  Stream.of(
                          "1969-12-31T00:00:00",
                          "1969-12-31T23:59:59",
                          "1970-01-01T00:00:00",
                          "2024-03-01T10:00:00")
                      .<Object>map(LocalDateTime::parse)
                      .toList(),
              "b", List.of(false, true)));

  @RegisterExtension final Warehouse warehouse = new Warehouse();

  @ParameterizedTest
  @CsvSource({"none, 697abbd8", "identity, 7fee3027", "transforms, 2d9e1e2c"})
  void everyReleaseKeepsTheSameFiles(String partitioning, String digest) {
    Table table =
        warehouse.create(
            "t",
            SCHEMA,
            spec(partitioning),
            Map.of("format-version", "2", "commit.manifest.min-count-to-merge", "2"));
    Random random = new Random(1);
    for (int commit = 0; commit < 12; commit++) {
      TableWriter writer = new TableWriter(table, new WriteOptions(null, null, 64 << 20));
      for (int rows = 1 + commit % 3; rows > 0; rows--) {
        writer.write(row(random));
      }
      AppendFiles append = table.newAppend();
      writer.finish().forEach(append::appendFile);
      append.commit();
    }

    String kept =
        filters()
            .map(
                filter ->
                    filter
                        + Scans.parts(table, Scans.filter(filter, SCHEMA).pruning()).stream()
                            .map(file -> file.sequenceNumber() + " " + file.partition())
                            .sorted()
                            .toList())
            .collect(joining("\n"));

    assertThat(Hashing.crc32().hashString(kept, UTF_8).toString()).as(kept).isEqualTo(digest);
  }

  private static PartitionSpec spec(String partitioning) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(SCHEMA);
    return switch (partitioning) {
      case "identity" -> spec.identity("n").identity("s").identity("d").build();
      case "transforms" -> spec.truncate("n", 10).truncate("s", 2).day("t").build();
      default -> spec.build();
    };
  }

  private static Record row(Random random) {
    Record row = GenericRecord.create(SCHEMA);
    VALUES.forEach(
        (name, values) ->
            row.setField(
                name, random.nextInt(5) == 0 ? null : values.get(random.nextInt(values.size()))));
    if (random.nextBoolean()) {
      row.setField(
          "in",
          GenericRecord.create(SCHEMA.findType("in").asStructType()).copy("x", random.nextInt(3)));
    }
    return row;
  }

  private static Stream<String> filters() {
    List<String> filters =
        new ArrayList<>(
            List.of(
                "s LIKE 'a%'",
                "s LIKE 'abc%'",
                "s NOT LIKE 'a%'",
                "\"in\".x = 1",
                "\"in\".x <> 1",
                "\"in\".x IS NULL"));
    VALUES.forEach(
        (name, values) -> {
          filters.add(name + " IS NULL");
          filters.add(name + " IS NOT NULL");
          for (Object value : values) {
            Stream.of("<", "<=", "=", "<>", ">=", ">")
                .forEach(operator -> filters.add("%s %s '%s'".formatted(name, operator, value)));
            Stream.of("IN", "NOT IN")
                .forEach(
                    operator ->
                        filters.add(
                            "%s %s ('%s', '%s')".formatted(name, operator, value, values.get(1))));
          }
        });
    return filters.stream();
  }
}
