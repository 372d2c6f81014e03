package io.icefloe.nifi.sandbox.demo;

import static java.util.stream.Collectors.joining;

import io.icefloe.nifi.jobs.script.Condition;
import io.icefloe.nifi.jobs.script.Condition.Operator;
import io.icefloe.nifi.jobs.script.Condition.Value;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.annotation.Nullable;

/** A job's filter, evaluated without the bundle's code, to tell which rows a run should copy. */
record JobFilter(@Nullable Condition root, Map<String, String> variables) {
  /** In this order, AND is the least of its parts and OR the greatest. */
  private enum Truth {
    FALSE,
    UNKNOWN,
    TRUE
  }

  List<Condition> tests() {
    return root == null ? List.of() : tests(root).toList();
  }

  String text(Value threshold) {
    return threshold.text().render(text -> text, variables::get);
  }

  boolean passes(Function<String, Object> row) {
    return root == null || truth(root, row) == Truth.TRUE;
  }

  private static Stream<Condition> tests(Condition condition) {
    return condition.operator().isJunction()
        ? condition.parts().stream().flatMap(JobFilter::tests)
        : Stream.of(condition);
  }

  private Truth truth(Condition condition, Function<String, Object> row) {
    Truth truth;
    if (condition.operator().isJunction()) {
      List<Truth> parts =
          condition.parts().stream().map(part -> truth(part, row)).sorted().toList();
      truth = parts.get(condition.operator() == Operator.AND ? 0 : parts.size() - 1);
    } else {
      Object value = row.apply(condition.field());
      if (value == null) {
        truth = condition.operator() == Operator.NULL ? Truth.TRUE : Truth.UNKNOWN;
      } else {
        truth = holds(condition, value) ? Truth.TRUE : Truth.FALSE;
      }
    }
    return !condition.isNegated() || truth == Truth.UNKNOWN
        ? truth
        : truth == Truth.TRUE ? Truth.FALSE : Truth.TRUE;
  }

  private boolean holds(Condition test, Object value) {
    List<String> thresholds = test.values().stream().map(this::text).toList();
    List<Integer> signs = thresholds.stream().map(threshold -> compare(value, threshold)).toList();
    return switch (test.operator()) {
      case EQUAL, IN -> signs.contains(0);
      case LESS -> signs.get(0) < 0;
      case AT_MOST -> signs.get(0) <= 0;
      case MORE -> signs.get(0) > 0;
      case AT_LEAST -> signs.get(0) >= 0;
      case BETWEEN -> signs.get(0) >= 0 && signs.get(1) <= 0;
      case LIKE -> like(value, thresholds.get(0), 0);
      case ILIKE -> like(value, thresholds.get(0), Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
      case NULL, AND, OR -> false;
    };
  }

  private static int compare(Object value, String threshold) {
    return value instanceof Number
        ? new BigDecimal(value.toString()).compareTo(new BigDecimal(threshold.strip()))
        : Arrays.compare(value.toString().codePoints().toArray(), threshold.codePoints().toArray());
  }

  private static boolean like(Object value, String pattern, int flags) {
    String regex =
        pattern
            .codePoints()
            .mapToObj(c -> c == '%' ? ".*" : c == '_' ? "." : Pattern.quote(Character.toString(c)))
            .collect(joining());
    return Pattern.compile(regex, flags | Pattern.DOTALL).matcher(value.toString()).matches();
  }
}
