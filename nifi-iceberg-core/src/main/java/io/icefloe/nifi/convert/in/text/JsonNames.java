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
   * Objects that are used as maps never stop bringing names. Past this many, the names are
   * forgotten once several objects have each had less than a sixteenth of them.
   */
  private static final int MANY = 1000;

  private static final RawSchema NONE = new RawSchema(ImmutableList.of());

  private final Map<String, Field> fields = new LinkedHashMap<>();
  private RawSchema schema = NONE;
  private @Nullable Field first;
  private @Nullable Field previous;
  private long object;
  private int inObject;
  private int sparseObjects;

  /** Begins the next object. The one before it must have ended. */
  void startObject() {
    sparseObjects = fields.size() > MANY && inObject < fields.size() / 16 ? sparseObjects + 1 : 0;
    if (sparseObjects > 16) {
      forget();
    }
    object++;
    inObject = 0;
    previous = null;
  }

  void forget() {
    fields.clear();
    schema = NONE;
    first = null;
  }

  /**
   * Moves the parser to the object's next name, or returns null at its end. Names usually come in
   * the order of the object before, and the parser can match an expected name without a look-up.
   */
  @Nullable
  Field next(JsonParser parser) throws IOException {
    Field field = previous == null ? first : previous.successor;
    field = field == null || field.isRemoved ? null : field;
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
  final class Field {
    static final int UNMATCHED = Integer.MIN_VALUE;

    final SerializedString quoted;
    final int position;

    /** Whether the current object has had the name before. */
    boolean isRepeated;

    /** What {@link TextPacker#columnOf} gave for the name, once the fast path has asked. */
    int column = UNMATCHED;

    private boolean isRemoved;
    private long lastObject;
    private @Nullable Field successor;
    private @Nullable JsonNames inside;

    private Field(String name, int position) {
      this.quoted = new SerializedString(name);
      this.position = position;
    }

    /** Only the newest names may be removed, so that the others keep their positions. */
    void remove() {
      isRemoved = true;
      fields.remove(quoted.getValue(), this);
      schema = NONE;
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
