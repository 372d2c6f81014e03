package io.icefloe.nifi.convert.in;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.nifi.serialization.record.Record;

/**
 * Gives uniform access to lists, maps and bytes, for which Record Readers use several Java types.
 */
public final class RawValues {
  /** How deep structs, lists and maps may nest. */
  public static final int MAX_DEPTH = 100;

  private static final int SHOWN_CHARACTERS = 60;

  private RawValues() {}

  public static @Nullable List<?> list(@Nullable Object value) {
    if (value instanceof Object[]) {
      return Arrays.asList((Object[]) value);
    }
    return value instanceof List ? (List<?>) value : null;
  }

  /**
   * Wraps a value in a list if it can only be that list's single element, since XML does not mark
   * an element that occurs once as a list. JSON text is returned unchanged. So is an XML element
   * that only wraps the list's elements, and conversion then rejects it.
   */
  public static Object loneElementAsList(Object value, ListType type) {
    Type element = type.elementType();
    Map<?, ?> children = map(value);
    boolean fits;
    if (children == null) {
      fits = value instanceof String && !((String) value).trim().startsWith("[");
    } else if (element.isStructType()) {
      fits =
          children.keySet().stream()
              .anyMatch(name -> RawSchema.column(element.asStructType(), name.toString()) != null);
    } else {
      fits = element.isMapType();
    }
    return fits ? ImmutableList.of(value) : value;
  }

  /**
   * The entries of a map or record, or null for any other value. Fields that a record's schema
   * declares but the record omits are not included.
   */
  public static @Nullable Map<?, ?> map(@Nullable Object value) {
    if (value instanceof RawRecord) {
      return ((RawRecord) value).toMap();
    }
    if (value instanceof Record) {
      return ((Record) value).toMap();
    }
    return value instanceof Map ? (Map<?, ?>) value : null;
  }

  /** The bytes of a value that its reader typed as bytes, else null. */
  public static @Nullable byte[] bytes(@Nullable Object value) {
    if (value instanceof byte[]) {
      return (byte[]) value;
    }
    if (value instanceof ByteBuffer) {
      return ByteBuffers.toByteArray((ByteBuffer) value);
    }
    if (!(value instanceof Object[])) {
      return null;
    }
    Object[] boxed = (Object[]) value;
    if (boxed.length == 0 || !Arrays.stream(boxed).allMatch(Byte.class::isInstance)) {
      return null;
    }
    byte[] bytes = new byte[boxed.length];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (Byte) boxed[i];
    }
    return bytes;
  }

  /** Whether two values have the same content, with their fields in the same order. */
  public static boolean areSame(@Nullable Object one, @Nullable Object other, int depth) {
    checkDepth(depth);
    RawRecord record = one instanceof String ? null : RawRecord.of(one);
    if (record != null) {
      RawRecord second = RawRecord.of(other);
      boolean same = second != null && record.rawSchema().equals(second.rawSchema());
      for (int i = 0; same && i < record.size(); i++) {
        same = areSame(record.get(i), requireNonNull(second).get(i), depth + 1);
      }
      return same;
    }
    List<?> list = one instanceof String ? null : list(one);
    if (list != null) {
      List<?> second = list(other);
      boolean same = second != null && list.size() == second.size();
      for (int i = 0; same && i < list.size(); i++) {
        same = areSame(list.get(i), requireNonNull(second).get(i), depth + 1);
      }
      return same;
    }
    return Objects.equals(one, other);
  }

  public static boolean isBlank(@Nullable Object value) {
    return value == null || (value instanceof String && StringUtils.isBlank((String) value));
  }

  public static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw tooDeep();
    }
  }

  public static Fault tooDeep() {
    return Fault.permanent(
        ErrorCode.TOO_LARGE,
        "a record is nested more than " + MAX_DEPTH + " levels deep. Flatten it upstream.");
  }

  /** Formats a value for an error message, as abbreviated JSON. */
  public static String show(@Nullable Object value) {
    return StringUtils.abbreviate(JsonValues.write(value), SHOWN_CHARACTERS);
  }

  /**
   * Builds a rejection whose message is the value followed by {@code predicate}, such as "is not an
   * int".
   */
  public static BadRecord reject(@Nullable Object value, String predicate) {
    if (value instanceof Undecodable) {
      return ((Undecodable) value).rejection();
    }
    return new BadRecord(null, show(value) + " " + predicate);
  }
}
