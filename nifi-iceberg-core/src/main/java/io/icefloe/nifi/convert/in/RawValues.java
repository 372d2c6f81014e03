package io.icefloe.nifi.convert.in;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.error.Fault;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.nifi.serialization.record.Record;

/** Views the several Java types in which readers hand over lists, maps and bytes. */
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
   * Makes a list of a value that can only be its one element. JSON text stays, and so does an XML
   * element that merely wraps the list's, which is then refused.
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

  /** The entries that a map or record really has, without those that only its schema has. */
  public static @Nullable Map<?, ?> map(@Nullable Object value) {
    if (value instanceof Record) {
      return ((Record) value).toMap();
    }
    if (value instanceof RawRecord) {
      return ((RawRecord) value).toMap();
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

  public static boolean isBlank(@Nullable Object value) {
    return value == null || (value instanceof String && StringUtils.isBlank((String) value));
  }

  public static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw Fault.permanent(
          "a record is nested more than " + MAX_DEPTH + " levels deep. Flatten it upstream.");
    }
  }

  /** A value as a message shows it: JSON, cut short. */
  public static String show(@Nullable Object value) {
    return StringUtils.abbreviate(JsonValues.write(value), SHOWN_CHARACTERS);
  }

  /** Rejects a value; {@code predicate} continues a sentence of which it is the subject. */
  public static BadRecord reject(@Nullable Object value, String predicate) {
    if (value instanceof Undecodable) {
      return ((Undecodable) value).rejection();
    }
    return new BadRecord(null, show(value) + " " + predicate);
  }
}
