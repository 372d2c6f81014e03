package io.icefloe.nifi.scan.read;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;

/** Applies a function to each non-null element of a list, or to each key and value of a map. */
final class NestedValues {
  private NestedValues() {}

  static @Nullable Object apply(UnaryOperator<Object> function, @Nullable Object value) {
    return value == null ? null : function.apply(value);
  }

  static UnaryOperator<Object> list(UnaryOperator<Object> elements) {
    return list -> {
      List<Object> result = new ArrayList<>(((List<?>) list).size());
      for (Object element : (List<?>) list) {
        result.add(apply(elements, element));
      }
      return result;
    };
  }

  static UnaryOperator<Object> map(UnaryOperator<Object> keys, UnaryOperator<Object> values) {
    return map -> {
      Map<Object, Object> result = new LinkedHashMap<>();
      ((Map<?, ?>) map).forEach((key, value) -> result.put(apply(keys, key), apply(values, value)));
      return result;
    };
  }
}
