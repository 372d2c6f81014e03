package io.icefloe.nifi.convert.in.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.SizeLimits;
import io.icefloe.nifi.convert.in.JsonNumber;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.annotation.Nullable;

/** Builds the raw values of JSON records from a parser's tokens, within the limits for a record. */
final class JsonTree {
  /**
   * A value takes far more heap than its few bytes of JSON, so values have a limit of their own.
   */
  private static final long MOST_VALUES = SizeLimits.RECORD / 32;

  /** A name that is new in its place takes the heap of this many values. */
  private static final int NEW_NAME = 4;

  private static final int MOST_NAMES_KEPT = 100_000;

  private final JsonNames names;
  private final List<JsonNames.Field> added = new ArrayList<>();
  private long values;
  private long emptySlots;
  private long newNames;
  private @Nullable String repeatedName;

  JsonTree(JsonNames names) {
    this.names = names;
  }

  /** Begins a record, and returns the names at its top level. */
  JsonNames startRecord() {
    if (newNames > MOST_NAMES_KEPT) {
      names.forget();
      newNames = 0;
    }
    values = 0;
    emptySlots = 0;
    repeatedName = null;
    return names;
  }

  /** As {@link JsonNames#next}, and notes a name that is new. */
  @Nullable
  JsonNames.Field next(JsonParser parser, JsonNames place) throws IOException {
    int known = place.size();
    JsonNames.Field field = place.next(parser);
    if (place.size() > known) {
      added.add(field);
      newNames++;
      values += NEW_NAME;
    }
    return field;
  }

  void keepNewNames() {
    added.clear();
  }

  /**
   * Takes back the names that a malformed record brought, so that they count against no other
   * record.
   */
  void forgetNewNames() {
    added.forEach(JsonNames.Field::remove);
    added.clear();
  }

  /** A name that some object of the record has twice, if there is one. */
  @Nullable
  String repeatedName() {
    return repeatedName;
  }

  /** Reads the record whose opening brace the parser is at. */
  RawRecord record(JsonParser parser) throws IOException {
    return object(parser, startRecord(), 0);
  }

  /** Reads the value of a field, whose first token the parser is at. */
  @Nullable
  Object value(JsonParser parser, JsonNames.Field field, int depth) throws IOException {
    if (++values > MOST_VALUES) {
      throw Fault.permanent(
          ErrorCode.TOO_LARGE,
          String.format(
              Locale.ROOT,
              "a JSON record has more than %,d values. If one object wraps all the records, put SplitJson before"
                  + " this processor, or use a JsonTreeReader with a Starting Field Name.",
              MOST_VALUES));
    }
    switch (parser.currentToken()) {
      case VALUE_STRING:
        return parser.getText();
      case VALUE_NUMBER_INT:
        // No whole number has the sign of -0, which a double column keeps.
        return parser.getTextLength() == 2 && parser.getText().equals("-0")
            ? new JsonNumber("-0")
            : parser.getNumberValue();
      case VALUE_NUMBER_FLOAT:
        String number = parser.getText();
        return Character.isDigit(number.charAt(number.length() - 1))
            ? new JsonNumber(number)
            : (Number) parser.getDoubleValue();
      case VALUE_TRUE:
        return true;
      case VALUE_FALSE:
        return false;
      case START_OBJECT:
        return object(parser, field.inside(), depth + 1);
      case START_ARRAY:
        RawValues.checkDepth(depth + 1);
        List<Object> list = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          list.add(value(parser, field, depth + 1));
        }
        return list;
      default:
        return null;
    }
  }

  private RawRecord object(JsonParser parser, JsonNames place, int depth) throws IOException {
    RawValues.checkDepth(depth);
    if (emptySlots > MOST_VALUES) {
      // Each object has a slot for every name of its place. In a long list of sparse objects those
      // would fill the heap.
      place.forget();
    }
    place.startObject();
    Object[] slots = new Object[place.size()];
    Arrays.fill(slots, RawRecord.LEFT_OUT);
    List<Integer> order = null;
    int count = 0;
    int last = -1;
    for (JsonNames.Field field = next(parser, place); field != null; field = next(parser, place)) {
      if (field.isRepeated) {
        repeatedName = field.quoted.getValue();
      }
      if (field.position >= slots.length) {
        slots = Arrays.copyOf(slots, 2 * field.position + 1);
      }
      if (field.position < last && order == null) {
        order = filled(slots, last);
      }
      if (order != null) {
        order.add(field.position);
      }
      last = field.position;
      count++;

      parser.nextToken();
      slots[last] = value(parser, field, depth);
    }

    emptySlots += place.size() - count;
    return new RawRecord(
            place.schema(),
            slots.length == place.size() ? slots : Arrays.copyOf(slots, place.size()))
        .inOrder(order == null ? null : Ints.toArray(order));
  }

  /**
   * The positions that an object has filled, up to {@code last}, while its fields came in the usual
   * order.
   */
  @SuppressWarnings("ReferenceEquality")
  private static List<Integer> filled(Object[] slots, int last) {
    return IntStream.rangeClosed(0, last)
        .filter(i -> slots[i] != RawRecord.LEFT_OUT)
        .boxed()
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
