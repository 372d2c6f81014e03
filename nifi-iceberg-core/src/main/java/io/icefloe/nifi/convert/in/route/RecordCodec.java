package io.icefloe.nifi.convert.in.route;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.annotation.Nullable;

/** Turns the raw records of one part into bytes and back, and learns their {@link SeenFields}. */
final class RecordCodec {
  /**
   * Objects that are used as maps never stop bringing names. Past this many in one place, such an
   * object carries its own.
   */
  private static final int MOST_NAMES_IN_A_PLACE = 2000;

  /** The same, for all parts of a FlowFile together. It bounds the heap that their names take. */
  static final int MOST_NAMES = 200_000;

  private static final int NULL = 0;
  private static final int RECORD = 1;
  private static final int RECORD_WITH_NAMES = 2;
  private static final int MAP = 3;
  private static final int LIST = 4;
  private static final int ARRAY = 5;

  private final SeenFields top = new SeenFields();
  private final LeafCodec leaves = new LeafCodec();
  private final AtomicInteger names;
  private final boolean declared;

  /** The top-level fields that some record really had. */
  private final BitSet given = new BitSet();

  /**
   * Starts with no field seen.
   *
   * @param names counts the names of all parts of the FlowFile
   * @param declared whether a schema gives the fields, so that they count even where records leave
   *     them out
   */
  RecordCodec(AtomicInteger names, boolean declared) {
    this.names = names;
    this.declared = declared;
  }

  SeenFields fields() {
    return top;
  }

  /** The declared top-level fields that every record left out. */
  List<String> neverGiven() {
    List<String> all = top.schema().names();
    return IntStream.range(0, all.size())
        .filter(i -> !given.get(i))
        .mapToObj(all::get)
        .collect(toList());
  }

  void write(ByteArrayDataOutput out, RawRecord record) {
    write(out, record, top, 0);
  }

  RawRecord read(ByteArrayDataInput in) {
    return (RawRecord) requireNonNull(read(in, top));
  }

  private void write(
      ByteArrayDataOutput out, @Nullable Object value, @Nullable SeenFields place, int depth) {
    if (value == null) {
      out.writeByte(NULL);
      return;
    }
    List<?> list = RawValues.list(value);
    if (list != null) {
      RawValues.checkDepth(depth);
      out.writeByte(value instanceof List ? LIST : ARRAY);
      out.writeInt(list.size());
      list.forEach(element -> write(out, element, place, depth + 1));
    } else if (value instanceof Map) {
      RawValues.checkDepth(depth);
      out.writeByte(MAP);
      out.writeInt(((Map<?, ?>) value).size());
      ((Map<?, ?>) value)
          .forEach(
              (key, entry) -> {
                write(out, key, place, depth + 1);
                write(out, entry, place, depth + 1);
              });
    } else {
      RawRecord record = RawRecord.of(value);
      if (record == null) {
        leaves.write(out, value);
      } else {
        RawValues.checkDepth(depth);
        writeRecord(out, record, place, depth);
      }
    }
  }

  private void writeRecord(
      ByteArrayDataOutput out, RawRecord record, @Nullable SeenFields place, int depth) {
    int[] fields = record.givenPositions();
    int[] positions = place == null ? null : register(record, fields, place);
    out.writeByte(positions == null ? RECORD_WITH_NAMES : RECORD);
    out.writeInt(fields.length);
    for (int i = 0; i < fields.length; i++) {
      if (place == null || positions == null) {
        LeafCodec.writeText(out, record.name(fields[i]));
        write(out, record.get(fields[i]), null, depth + 1);
      } else {
        if (depth == 0) {
          given.set(positions[i]);
        }
        out.writeShort(positions[i]);
        write(out, record.get(fields[i]), place.inside(positions[i]), depth + 1);
      }
    }
  }

  /** The positions of the record's fields in its place, or null if the place cannot take them. */
  private @Nullable int[] register(RawRecord record, int[] fields, SeenFields place) {
    List<String> own = Lists.transform(Ints.asList(fields), record::name);
    List<String> all = declared ? record.rawSchema().names() : own;
    int fresh = Iterables.size(Iterables.filter(all, name -> !place.has(name)));
    if (fresh > 0) {
      if (place.size() + fresh > MOST_NAMES_IN_A_PLACE
          || names.get() + fresh > MOST_NAMES
          // A CSV header may have several blank names.
          || new HashSet<>(all).size() < all.size()) {
        return null;
      }
      names.addAndGet(fresh);
      all.forEach(name -> place.add(name, record.rawSchema()));
    }
    return own.stream().mapToInt(name -> place.add(name, record.rawSchema())).toArray();
  }

  private @Nullable Object read(ByteArrayDataInput in, SeenFields place) {
    int tag = in.readByte();
    switch (tag) {
      case NULL:
        return null;
      case RECORD:
        return readRecord(in, place);
      case RECORD_WITH_NAMES:
        String[] own = new String[in.readInt()];
        Object[] values = new Object[own.length];
        for (int i = 0; i < own.length; i++) {
          own[i] = LeafCodec.readText(in);
          values[i] = read(in, place);
        }
        return new RawRecord(place.schemaOf(Arrays.asList(own)), values);
      case MAP:
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
          map.put(read(in, place), read(in, place));
        }
        return map;
      case LIST:
      case ARRAY:
        Object[] elements = new Object[in.readInt()];
        Arrays.setAll(elements, i -> read(in, place));
        return tag == LIST ? Arrays.asList(elements) : elements;
      default:
        return leaves.read(in, tag);
    }
  }

  private RawRecord readRecord(ByteArrayDataInput in, SeenFields place) {
    Object[] values = new Object[place.size()];
    Arrays.fill(values, RawRecord.LEFT_OUT);
    int[] order = new int[in.readInt()];
    for (int i = 0; i < order.length; i++) {
      order[i] = in.readUnsignedShort();
      values[order[i]] = read(in, place.inside(order[i]));
    }
    return new RawRecord(place.schema(), values).inOrder(order);
  }
}
