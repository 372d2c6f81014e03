package io.icefloe.nifi.convert.in.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.convert.in.value.TextPacker;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads JSON Lines, arrays of objects, and objects one after another. A null in the place of a
 * record is a Kafka tombstone, and is passed over.
 */
final class JsonSource extends TextSource {
  /**
   * {@link TextContent} limits a record's length, and {@link JsonTree} its depth. Python writes
   * NaN.
   */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  /**
   * What a line begins with when it ends a record that is spread over several, or goes on with one.
   */
  private static final String END_OF_A_RECORD = "}],";

  private static final String INSIDE_A_RECORD = END_OF_A_RECORD + " \t\"";

  private final JsonTree tree;
  private final SourceSchema schema =
      SourceSchema.inferred(new RawSchema(ImmutableList.of()), SourceSchema.Origin.VALUES);

  private long end;
  private long endLine;
  private boolean inRecord;

  /** Whether each record so far has had a line to itself, outside any array. */
  private boolean isJsonLines = true;

  /** The current record, if the fast path has left it for {@link #next}. */
  private @Nullable RawRecord waiting;

  JsonSource(TextContent text, JsonNames names) throws IOException {
    super(text);
    this.tree = new JsonTree(names);
    this.end = start;
    parseFrom(start, 1);
  }

  @Override
  JsonParser newParser() throws IOException {
    return JSON.createParser(text);
  }

  @Override
  @Nullable
  RawRecord read() throws IOException {
    RawRecord record = waiting;
    waiting = null;
    try {
      if (record == null && startRecord()) {
        record = tree.record(parser);
        endRecord();
        checkNames();
      }
      return record;
    } catch (JsonProcessingException e) {
      return skipLine(e);
    }
  }

  @Override
  long pack(TextPacker rows, ChangeSink sink) throws IOException {
    long passed = 0;
    try {
      for (; startRecord(); passed++) {
        boolean fits = packFields(rows);
        endRecord();
        if (!fits
            || tree.repeatedName() != null
            || text.mayBeGarbled(start)
            || !rows.finishInto(sink)) {
          tree.forgetNewNames();
          try (JsonParser again = JSON.createParser(recordText())) {
            again.nextToken();
            waiting = tree.record(again);
          }
          checkNames();
          break;
        }
      }
    } catch (JsonProcessingException e) {
      waiting = skipLine(e);
    }
    return passed;
  }

  /** Reads to the end of the record, and returns whether the packer took every field. */
  private boolean packFields(TextPacker rows) throws IOException {
    JsonNames names = tree.startRecord();
    names.startObject();
    rows.start();
    boolean fits = true;
    for (JsonNames.Field field = tree.next(parser, names);
        field != null;
        field = tree.next(parser, names)) {
      if (field.column == JsonNames.Field.UNMATCHED) {
        field.column = rows.columnOf(field.quoted.getValue());
      }
      JsonToken token = parser.nextToken();
      boolean spelled = token == JsonToken.VALUE_STRING || token.isNumeric();
      fits &=
          (spelled
                  && rows.setPlain(
                      field.column,
                      parser.getTextCharacters(),
                      parser.getTextOffset(),
                      parser.getTextLength()))
              || rows.setRaw(field.column, tree.value(parser, field, 0));
      fits &= !field.isRepeated;
    }
    return fits;
  }

  /** Moves the parser to the opening brace of the next record. Returns false at the end. */
  private boolean startRecord() throws IOException {
    malformed = null;
    tree.keepNewNames();
    for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
      JsonLocation location = parser.currentTokenLocation();
      if (token == JsonToken.START_ARRAY) {
        isJsonLines = false;
      } else if (token != JsonToken.END_ARRAY) {
        start = offsetOf(location);
        line = lineOf(location);
        text.keepFrom(start);
        isJsonLines &= line > endLine;
        inRecord = true;
        number++;
        if (token == JsonToken.START_OBJECT) {
          return true;
        } else if (token != JsonToken.VALUE_NULL) {
          throw new JsonParseException(
              parser, "a record must be an object, and this is a single value");
        }
        endRecord();
      }
    }
    return false;
  }

  private void endRecord() {
    JsonLocation location = parser.currentLocation();
    end = offsetOf(location);
    endLine = lineOf(location);
    isJsonLines &= endLine == line;
    inRecord = false;
  }

  private void checkNames() {
    String repeated = tree.repeatedName();
    if (repeated != null) {
      malformed =
          new BadRecord(null, "an object has the name " + RawValues.show(repeated) + " twice");
    }
    if (repeated != null || isGarbled()) {
      tree.forgetNewNames();
    }
  }

  /**
   * Makes a bad record of a line with a syntax error, and goes on at the next line. That is safe
   * only once the content has shown itself to be JSON Lines. Elsewhere the next line may be the
   * inside of a record, and must not become a row.
   */
  private RawRecord skipLine(JsonProcessingException error) throws IOException {
    tree.forgetNewNames();
    long lineOfError = lineOf(parser.currentLocation());
    if (!inRecord && lineOfError > endLine) {
      for (start = end, line = Math.max(1, endLine); line < lineOfError; line++) {
        start = text.nextLine(start);
      }
      number++;
    } else if (!inRecord) {
      isJsonLines = false;
    }
    String complaint =
        error instanceof JsonEOFException
            ? "it ends too soon"
            : StringUtils.abbreviate(
                TextContent.readable(JsonValues.withoutJavaNames(error.getOriginalMessage())), 200);
    if (endLine == 0
        || !isJsonLines
        || beginsWithTheEndOfARecord()
        || INSIDE_A_RECORD.indexOf(text.charAt(text.nextLine(start))) >= 0) {
      throw notJson(lineOfError, complaint);
    }
    end = text.lineEnd(start);
    endLine = line;
    inRecord = false;
    malformed =
        new BadRecord(
            null,
            "the line is not JSON ("
                + (lineOfError > line && text.charAt(start) == '{' ? "it ends too soon" : complaint)
                + ")");
    parseFrom(text.nextLine(start), line + 1);
    return unparsed();
  }

  private boolean beginsWithTheEndOfARecord() throws IOException {
    return StringUtils.indexOfAny(text.slice(start, text.lineEnd(start)).trim(), END_OF_A_RECORD)
        == 0;
  }

  private Fault notJson(long lineOfError, String complaint) throws IOException {
    if (endLine == 0 && isJsonLines && text.charAt(start) != '{') {
      return Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "the content is not JSON objects: it begins with %s. If it is CSV, set Content Format to CSV.",
              RawValues.show(TextContent.readable(text.slice(start, text.lineEnd(start))))));
    }
    return Fault.permanent(
        ErrorCode.BAD_CONTENT,
        String.format(
            "the content is not JSON at line %d (%s). Correct it, and send it again.",
            lineOfError, complaint));
  }

  @Override
  long end() {
    return end;
  }

  @Override
  public ContentSyntax syntax() {
    return ContentSyntax.JSON;
  }

  @Override
  public SourceSchema schema() {
    return schema;
  }
}
