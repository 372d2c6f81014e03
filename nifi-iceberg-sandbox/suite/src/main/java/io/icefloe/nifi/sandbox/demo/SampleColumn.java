package io.icefloe.nifi.sandbox.demo;

import io.icefloe.nifi.jobs.script.Condition.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A made-up column of a job's source. Its values lie on and around the filter's thresholds. */
record SampleColumn(String name, Type type, BiFunction<Integer, Random, Object> values) {
  /** Throws {@link IllegalArgumentException} if no type fits all the thresholds. */
  static SampleColumn of(String name, boolean isKey, JobFilter filter) {
    List<Value> thresholds =
        filter.tests().stream()
            .filter(test -> test.field().equalsIgnoreCase(name))
            .flatMap(test -> test.values().stream())
            .toList();
    List<String> texts = thresholds.stream().map(filter::text).toList();
    if (thresholds.isEmpty()) {
      return isKey
          ? new SampleColumn(name, Types.LongType.get(), (row, random) -> (long) row)
          : new SampleColumn(name, Types.StringType.get(), (row, random) -> name + " " + row);
    } else if (thresholds.stream().allMatch(Value::isBoolean)) {
      return new SampleColumn(name, Types.BooleanType.get(), (row, random) -> random.nextBoolean());
    } else if (thresholds.stream().anyMatch(Value::isNumber)) {
      return numbers(name, texts.stream().map(text -> new BigDecimal(text.strip())).toList());
    }
    return new SampleColumn(
        name,
        Types.StringType.get(),
        (row, random) -> {
          String match = pick(texts, random).replace("%", "any");
          return pick(List.of(match, match, match + row, "#" + row), random);
        });
  }

  private static SampleColumn numbers(String name, List<BigDecimal> thresholds) {
    int scale = Math.max(0, thresholds.stream().mapToInt(BigDecimal::scale).max().orElseThrow());
    if (thresholds.stream().anyMatch(number -> number.setScale(scale).precision() > 18)) {
      throw new IllegalArgumentException("more than 18 digits");
    }
    return new SampleColumn(
        name,
        scale == 0 ? Types.LongType.get() : Types.DecimalType.of(38, scale),
        (row, random) -> {
          int distance = random.nextInt(5) == 0 ? 0 : random.nextInt(-200, 200);
          BigDecimal value = pick(thresholds, random).add(BigDecimal.valueOf(distance, scale));
          return scale == 0 ? (Object) value.longValueExact() : value.setScale(scale);
        });
  }

  @Nullable
  Object value(int row, Random random, boolean nullable) {
    return nullable && random.nextInt(10) == 0 ? null : values.apply(row, random);
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
