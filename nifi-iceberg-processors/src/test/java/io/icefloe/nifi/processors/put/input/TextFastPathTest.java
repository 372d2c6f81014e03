package io.icefloe.nifi.processors.put.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.testing.GeneralPath;
import io.icefloe.nifi.testing.Warehouse;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fast path of CSV and JSON against the general one, on values that are often odd or bad. */
class TextFastPathTest {
  private static final List<String> TYPES =
      List.of(
          "int",
          "long",
          "decimal(9,2)",
          "decimal(30,6)",
          "decimal(18,18)",
          "double",
          "float",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "string",
          "boolean",
          "uuid",
          "binary");

  private static final List<String> ODD =
      List.of(
          "",
          " ",
          " 7",
          "+7",
          "007",
          "-0",
          "-0.0",
          "0.0",
          "1.",
          ".5",
          "-",
          "1e3",
          "1E-400",
          "1.10",
          "2147483647",
          "2147483648",
          "-2147483648",
          "-9223372036854775808",
          "999999999999999999",
          "9999999.99",
          "10000000.00",
          "0.1234567890123456789",
          "0.30000000000000004",
          "NaN",
          "true",
          "No",
          "2024-02-29",
          "2023-02-29",
          "0000-01-01",
          "2024-1-5",
          "20240301",
          "10:00:00.123456",
          "2024-03-10 02:30:00",
          "2024-03-10T02:30:00.1234567Z",
          "2024-03-10T02:30:00-03:30",
          "é😀",
          "AAEC",
          "123e4567-e89b-12d3-a456-426614174000",
          "x".repeat(300));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "JSON"})
  void bothPathsGiveTheSameRowsAndRejections(String format) {
    long packed = 0;
    long rejected = 0;
    InputRig rig =
        new InputRig(folder)
            .builtIn(format, "max-invalid-percent", "100", "time-zone", "America/New_York");
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      List<String> types = List.of(TYPES.get(seed % TYPES.size()), pick(random, TYPES));
      rig.warehouse.catalog().dropTable(TableIdentifier.of(Warehouse.NAMESPACE, "t"));
      rig.table(
          "a %s; b %s%s; absent string"
              .formatted(types.get(0), types.get(1), seed % 4 == 0 ? "!" : ""));
      rig.set(
          "unmatched-field-behavior",
          "IGNORE",
          "date-format",
          seed % 7 == 0 ? "yyyy-dd-MM" : "EPOCH_DAYS");
      byte[] content = content(format, types, random).getBytes(UTF_8);

      InputRig.Outcome fast = rig.put(content).ok();
      InputRig.Outcome general = GeneralPath.during(() -> rig.put(content).ok());

      assertThat(fast.changes()).as("seed %d", seed).isEqualTo(general.changes());
      assertThat(fast.invalid()).as("seed %d", seed).isEqualTo(general.invalid());
      assertThat(general.rows()).noneMatch(PackedRow.class::isInstance);
      packed += fast.rows().stream().filter(PackedRow.class::isInstance).count();
      rejected += fast.invalid().lines().count();
    }
    assertThat(packed).isGreaterThan(5000);
    assertThat(rejected).isGreaterThan(2000);
  }

  private static String content(String format, List<String> types, Random random) {
    StringBuilder text = new StringBuilder(format.equals("CSV") ? "A,other,b\n" : "");
    for (int row = 0; row < 300; row++) {
      String a = value(types.get(0), random);
      String b = value(types.get(1), random);
      if (format.equals("CSV")) {
        text.append(
            random.nextInt(30) == 0
                ? a + "," + b
                : a + ",x," + (random.nextBoolean() ? b : '"' + b + '"'));
      } else {
        List<String> fields =
            new ArrayList<>(
                List.of(
                    "\"A\":" + json(a, random),
                    "\"other\":[{\"x\":1}]",
                    "\"b\":" + json(b, random)));
        switch (random.nextInt(20)) {
          case 0 -> Collections.shuffle(fields, random);
          case 1 -> fields.remove(2);
          case 2 ->
              fields.add(
                  pick(
                      random,
                      List.of(
                          "\"a\":1",
                          "\"b\":null",
                          "\"other\":0",
                          "\"c\":{\"x\":1,\"x\":2}",
                          "\"broken")));
          default -> {}
        }
        text.append("{").append(row == 0 ? "\"A\":null" : String.join(",", fields)).append("}");
      }
      text.append("\n");
    }
    return text.toString();
  }

  private static String json(String value, Random random) {
    boolean bare =
        value.matches("-?(0|[1-9]\\d*)(\\.\\d+)?([eE]-?\\d+)?|true|NaN") && random.nextInt(4) > 0;
    return random.nextInt(15) == 0
        ? pick(random, List.of("null", "[1]", "{\"k\":1.50}", "\"\\ud800\""))
        : bare ? value : '"' + value + '"';
  }

  private static String value(String type, Random random) {
    if (random.nextInt(4) == 0) {
      return pick(random, ODD);
    }
    long digits = random.nextLong() >> random.nextInt(64);
    LocalDateTime time =
        LocalDateTime.ofEpochSecond(
            random.nextInt(), random.nextInt(1000) * 1_000_000, ZoneOffset.UTC);
    return switch (type) {
      case "int", "long" -> Long.toString(digits);
      case "date" -> time.toLocalDate().toString();
      case "time" -> time.toLocalTime().toString();
      case "timestamp", "timestamptz" -> time + pick(random, List.of("", "Z", "+05:30"));
      case "boolean" -> Boolean.toString(digits > 0);
      case "uuid" -> new UUID(digits, 1).toString();
      case "binary" -> Base64.getEncoder().encodeToString(Longs.toByteArray(digits));
      default ->
          BigDecimal.valueOf(digits, random.nextInt(type.endsWith("18)") ? 19 : 4)).toPlainString();
    };
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
