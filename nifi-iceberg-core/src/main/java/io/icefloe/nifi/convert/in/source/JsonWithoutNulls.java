package io.icefloe.nifi.convert.in.source;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import javax.annotation.Nullable;

/** JSON content, rewritten as it is read, without the nulls that stand in the place of records. */
final class JsonWithoutNulls extends InputStream {
  private final Supplier<InputStream> content;
  private final boolean inEveryList;
  private @Nullable Copy copy;

  /** If {@code inEveryList} is set, scalar values are also removed from lists inside objects. */
  JsonWithoutNulls(Supplier<InputStream> content, boolean inEveryList) {
    this.content = content;
    this.inEveryList = inEveryList;
  }

  @Override
  public int read() throws IOException {
    return ready().read();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return ready().read(into, offset, length);
  }

  @Override
  public boolean markSupported() {
    return true;
  }

  /**
   * Restarts from the beginning. That is enough, because a Record Reader marks only the start of
   * the content, and returns there after inferring its schema.
   */
  @Override
  public synchronized void reset() throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    if (copy != null) {
      copy.parser.close();
      copy = null;
    }
  }

  private ByteArrayInputStream ready() throws IOException {
    if (copy == null) {
      copy = new Copy(content.get());
    }
    return copy.ready();
  }

  /** One pass over the content. */
  private final class Copy {
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final JsonParser parser;
    private final JsonGenerator generator;
    private ByteArrayInputStream unread = new ByteArrayInputStream(new byte[0]);
    private int openObjects;

    Copy(InputStream in) throws IOException {
      parser = JsonOutline.JSON.createParser(in);
      generator = JsonOutline.JSON.createGenerator(written);
    }

    ByteArrayInputStream ready() throws IOException {
      if (unread.available() == 0) {
        while (written.size() == 0 && parser.nextToken() != null) {
          copy(parser.currentToken());
        }
        generator.flush();
        unread = new ByteArrayInputStream(written.toByteArray());
        written.reset();
      }
      return unread;
    }

    private void copy(JsonToken token) throws IOException {
      if (token == JsonToken.START_OBJECT) {
        openObjects++;
      } else if (token == JsonToken.END_OBJECT) {
        openObjects--;
      }
      boolean mayBeRecord =
          openObjects == 0 || (inEveryList && parser.getParsingContext().inArray());
      if (token.isScalarValue() && mayBeRecord) {
        return;
      }
      if (token.isNumeric()) {
        // Copying the number's text, instead of parsing it, keeps every digit.
        generator.writeNumber(parser.getText());
      } else {
        generator.copyCurrentEvent(parser);
      }
    }
  }
}
