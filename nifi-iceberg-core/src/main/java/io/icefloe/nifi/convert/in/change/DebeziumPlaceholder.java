package io.icefloe.nifi.convert.in.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.annotation.Nullable;

/** What Debezium sends in place of a large value that an update did not change. */
final class DebeziumPlaceholder {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final byte[] UNAVAILABLE_BYTES = UNAVAILABLE.getBytes(UTF_8);
  private static final ImmutableSet<String> UNAVAILABLE_TEXTS =
      ImmutableSet.of(
          UNAVAILABLE,
          Base64.getEncoder().encodeToString(UNAVAILABLE_BYTES),
          String.format("{\"%1$s\":\"%1$s\"}", UNAVAILABLE),
          // In an array of UUIDs, Debezium sends this UUID as the placeholder.
          UUID.nameUUIDFromBytes(UNAVAILABLE_BYTES).toString());

  private DebeziumPlaceholder() {}

  /** The name of the first field that has the placeholder, or null if none has. */
  static @Nullable String firstIn(RawRecord row) {
    for (int i = 0; i < row.size(); i++) {
      if (isUnavailable(row.get(i))) {
        return row.name(i);
      }
    }
    return null;
  }

  /** A copy of the row that leaves out each field that has the placeholder. */
  static RawRecord leaveOut(RawRecord row) {
    Object[] values = new Object[row.size()];
    Arrays.setAll(
        values,
        i -> row.isLeftOut(i) || isUnavailable(row.get(i)) ? RawRecord.LEFT_OUT : row.get(i));
    return new RawRecord(row.rawSchema(), values);
  }

  private static boolean isUnavailable(@Nullable Object value) {
    if (value == null || value instanceof Number) {
      return false;
    }
    if (value instanceof String) {
      return UNAVAILABLE_TEXTS.contains(value);
    }
    List<?> list = RawValues.list(value);
    if (list != null && list.size() == 1) {
      Object only = list.get(0);
      return RawValues.list(only) == null && isUnavailable(only);
    }
    if (list != null) {
      // An array of numbers holds the placeholder's bytes.
      return list.size() == UNAVAILABLE_BYTES.length
          && IntStream.range(0, list.size())
              .allMatch(i -> String.valueOf(list.get(i)).equals("" + UNAVAILABLE_BYTES[i]));
    }
    Map<?, ?> map = RawValues.map(value);
    return map != null
        ? map.containsKey(UNAVAILABLE)
        : Arrays.equals(RawValues.bytes(value), UNAVAILABLE_BYTES);
  }
}
