package io.icefloe.nifi.convert.in.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.value.TextPacker;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.annotation.Nullable;

/**
 * The field names that the JSON objects in one place of a FlowFile's records have had so far. As
 * with a schema that a Record Reader infers, those objects share a {@link RawSchema} of all the
 * names, so sparse records do not each need a conversion plan of their own.
 */
final class JsonNames {
  /**
   * Objects that are used as maps never stop bringing names, so past this many they are forgotten.
   */
  private static final int MOST_UNUSED = 1000;

  private final Map<String, Field> fields = new LinkedHashMap<>();
  private RawSchema schema = new RawSchema(ImmutableList.of());
  private @Nullable Field first;
  private @Nullable Field previous;
  private long object;
  private int inObject;
  private int mostInObject;

  /** Begins the next object. The one before it must have ended. */
  void startObject() {
    mostInObject = Math.max(mostInObject, inObject);
    if (fields.size() > MOST_UNUSED + 2 * mostInObject) {
      forget();
    }
    object++;
    inObject = 0;
    previous = null;
  }

  void forget() {
    fields.clear();
    schema = new RawSchema(ImmutableList.of());
    first = null;
    mostInObject = 0;
  }

  /**
   * Moves the parser to the object's next name, or returns null at its end. Names usually come in
   * the order of the object before, and the parser can match an expected name without a look-up.
   */
  @Nullable
  Field next(JsonParser parser) throws IOException {
    Field field = previous == null ? first : previous.successor;
    if (field == null || !parser.nextFieldName(field.quoted)) {
      if ((field == null ? parser.nextToken() : parser.currentToken()) != JsonToken.FIELD_NAME) {
        return null;
      }
      field = fields.computeIfAbsent(parser.currentName(), name -> new Field(name, fields.size()));
      if (previous == null) {
        first = field;
      } else {
        previous.successor = field;
      }
    }
    field.isRepeated = field.lastObject == object;
    field.lastObject = object;
    inObject++;
    previous = field;
    return field;
  }

  int size() {
    return fields.size();
  }

  RawSchema schema() {
    if (schema.names().size() != fields.size()) {
      schema = new RawSchema(fields.keySet());
    }
    return schema;
  }

  /** One name. */
  static final class Field {
    static final int UNMATCHED = Integer.MIN_VALUE;

    final SerializedString quoted;
    final int position;

    /** Whether the current object has had the name before. */
    boolean isRepeated;

    /** What {@link TextPacker#columnOf} gave for the name, once the fast path has asked. */
    int column = UNMATCHED;

    private long lastObject;
    private @Nullable Field successor;
    private @Nullable JsonNames inside;

    private Field(String name, int position) {
      this.quoted = new SerializedString(name);
      this.position = position;
    }

    /** The names of the objects that this field holds, directly or in arrays. */
    JsonNames inside() {
      if (inside == null) {
        inside = new JsonNames();
      }
      return inside;
    }
  }
}
