package io.icefloe.nifi.convert.in;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.nifi.serialization.record.Record;

/** An incoming record at any depth, not yet converted: a value for each name in its layout. */
public final class Fields {
  private final Layout layout;
  private final Object[] values;
  private final @Nullable Map<String, Object> given;

  public Fields(Layout layout, Object[] values) {
    this(layout, values, null);
  }

  /** {@code given} is what the record itself held, where that can be less than its layout. */
  Fields(Layout layout, Object[] values, @Nullable Map<String, Object> given) {
    this.given = given;
    this.layout = layout;
    this.values = values;
  }

  /** Views a NiFi record or a map as fields; returns null for any other value. */
  public static @Nullable Fields of(@Nullable Object value) {
    if (value instanceof Fields) {
      return (Fields) value;
    }
    if (value instanceof Record) {
      Record record = (Record) value;
      return RecordLayout.of(record.getSchema()).arrange(record.toMap());
    }
    if (value instanceof Map) {
      Map<?, ?> map = (Map<?, ?>) value;
      List<String> names = new ArrayList<>(map.size());
      map.keySet().forEach(key -> names.add(String.valueOf(key)));
      return new Fields(new Layout(names), map.values().toArray());
    }
    return null;
  }

  public Layout layout() {
    return layout;
  }

  public int size() {
    return values.length;
  }

  public String name(int position) {
    return layout.names().get(position);
  }

  public @Nullable Object get(int position) {
    return values[position];
  }

  /** The value of the field that {@link Layout#indexOf} finds, else null. */
  public @Nullable Object get(String name) {
    int position = layout.indexOf(name);
    return position < 0 ? null : values[position];
  }

  public boolean has(String name) {
    return layout.indexOf(name) >= 0;
  }

  /** Whether a field is null only because this record left it out. */
  public boolean isLeftOut(int position) {
    return values[position] == null && given != null && !given.containsKey(name(position));
  }

  /** Only the fields at these positions, whose names {@code narrower} has. */
  public Fields only(Layout narrower, int[] positions) {
    return new Fields(narrower, Arrays.stream(positions).mapToObj(this::get).toArray(), given);
  }

  /** A copy in which each value went through the encoding for its name, if there is one. */
  public Fields decode(Map<String, Encoding> encodings) {
    Object[] decoded = values.clone();
    for (int i = 0; i < decoded.length; i++) {
      Encoding encoding = encodings.get(name(i));
      if (encoding != null) {
        decoded[i] = encoding.decode(decoded[i]);
      }
    }
    return new Fields(layout, decoded, given);
  }

  Map<String, Object> toMap() {
    Map<String, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      if (!isLeftOut(i)) {
        map.put(name(i), values[i]);
      }
    }
    return map;
  }
}
