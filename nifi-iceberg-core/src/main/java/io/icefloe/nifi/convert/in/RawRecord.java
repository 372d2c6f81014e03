package io.icefloe.nifi.convert.in;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.nifi.serialization.record.Record;

/**
 * An incoming record or nested struct whose values are not yet converted to Iceberg's types. It has
 * one value for each field of its {@link RawSchema}.
 */
public final class RawRecord {
  /** Stands in the array of values for a field that the record leaves out. */
  public static final Object LEFT_OUT = new Object();

  private final RawSchema rawSchema;
  private final Object[] values;
  private final @Nullable Map<String, Object> given;
  private @Nullable int[] order;
  private @Nullable RawRecord whole;

  public RawRecord(RawSchema rawSchema, Object[] values) {
    this(rawSchema, values, null);
  }

  /**
   * {@code given} holds the fields that the record really had, which may be fewer than its schema
   * declares. It tells an omitted field from an explicit null.
   */
  RawRecord(RawSchema rawSchema, Object[] values, @Nullable Map<String, Object> given) {
    this.given = given;
    this.rawSchema = rawSchema;
    this.values = values;
  }

  /** Adapts a NiFi record or a map, and returns null for any other value. */
  public static @Nullable RawRecord of(@Nullable Object value) {
    if (value instanceof RawRecord) {
      return (RawRecord) value;
    }
    if (value instanceof Record) {
      Record record = (Record) value;
      return NifiRecordAdapter.of(record.getSchema()).arrange(record.toMap());
    }
    if (value instanceof Map) {
      Map<?, ?> map = (Map<?, ?>) value;
      List<String> names = new ArrayList<>(map.size());
      map.keySet().forEach(key -> names.add(String.valueOf(key)));
      return new RawRecord(new RawSchema(names), map.values().toArray());
    }
    return null;
  }

  /**
   * Notes the positions of the fields in the order in which they came, or null if that is the
   * schema's order. An object that is stored as a map or as text keeps that order.
   */
  public RawRecord inOrder(@Nullable int[] positions) {
    order = positions;
    return this;
  }

  /** Notes the record from which fields were taken away to make this one. */
  public RawRecord partOf(@Nullable RawRecord received) {
    whole = received;
    return this;
  }

  /** The record with all the fields that it came with, which is what a user needs to mend it. */
  public RawRecord asReceived() {
    return whole == null ? this : whole;
  }

  public RawSchema rawSchema() {
    return rawSchema;
  }

  public int size() {
    return values.length;
  }

  public String name(int position) {
    return rawSchema.names().get(position);
  }

  @SuppressWarnings("ReferenceEquality")
  public @Nullable Object get(int position) {
    Object value = values[position];
    return value == LEFT_OUT ? null : value;
  }

  /** The value of the field that {@link RawSchema#indexOf} finds, else null. */
  public @Nullable Object get(String name) {
    int position = rawSchema.indexOf(name);
    return position < 0 ? null : get(position);
  }

  public boolean has(String name) {
    return rawSchema.indexOf(name) >= 0;
  }

  /** Whether a field is null only because this record left it out. */
  public boolean isLeftOut(int position) {
    return values[position] == null
        ? given != null && !rawSchema.isAmong(name(position), given.keySet())
        : get(position) == null;
  }

  /** Whether this record leaves out every one of these fields. */
  public boolean leavesOut(int[] positions) {
    for (int position : positions) {
      if (!isLeftOut(position)) {
        return false;
      }
    }
    return true;
  }

  /** Projects the record to the fields at {@code positions}, which {@code narrower} names. */
  public RawRecord only(RawSchema narrower, int[] positions) {
    return new RawRecord(
        narrower, Arrays.stream(positions).mapToObj(i -> values[i]).toArray(), given);
  }

  /**
   * Returns a copy that leaves out the fields which only a schema's default has filled, in its
   * structs too.
   */
  public RawRecord withoutDefaults(int depth) {
    RawValues.checkDepth(depth);
    Object[] own = values.clone();
    for (int i = 0; i < own.length; i++) {
      if (given != null && !rawSchema.isAmong(name(i), given.keySet())) {
        own[i] = LEFT_OUT;
      } else if (own[i] instanceof Record || own[i] instanceof RawRecord) {
        own[i] = requireNonNull(of(own[i])).withoutDefaults(depth + 1);
      }
    }
    return new RawRecord(rawSchema, own).inOrder(order);
  }

  /** Returns a copy with another value in one field. */
  public RawRecord with(int position, Object value) {
    Object[] changed = values.clone();
    changed[position] = value;
    return new RawRecord(rawSchema, changed, given).inOrder(order);
  }

  /**
   * The positions of the fields that the record does not leave out, in the order in which they
   * came.
   */
  public int[] givenPositions() {
    return (order == null ? IntStream.range(0, values.length) : Arrays.stream(order))
        .filter(position -> !isLeftOut(position))
        .toArray();
  }

  /** Returns a copy in which each field that has an entry in {@code encodings} is decoded. */
  public RawRecord decode(Map<String, FieldEncoding> encodings) {
    Object[] decoded = values.clone();
    for (int i = 0; i < decoded.length; i++) {
      FieldEncoding encoding = encodings.get(name(i));
      if (encoding != null && get(i) != null) {
        decoded[i] = encoding.decode(decoded[i]);
      }
    }
    return new RawRecord(rawSchema, decoded, given)
        .inOrder(order)
        .partOf(whole == null ? null : whole.decode(encodings));
  }

  Map<String, Object> toMap() {
    Map<String, Object> map = new LinkedHashMap<>();
    int count = order == null ? values.length : order.length;
    for (int i = 0; i < count; i++) {
      int position = order == null ? i : order[i];
      if (!isLeftOut(position)) {
        map.put(name(position), values[position]);
      }
    }
    return map;
  }
}
