package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.error.Fault;
import java.io.InputStream;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.serialization.record.Record;

/**
 * Reads through NiFi's JSON readers, passing over each null in a record's place. The reader is not
 * shown those at the top level. It does meet those under its Starting Field Name, which only it
 * knows.
 */
final class JsonRecords extends ReaderSource {
  private final JsonOutline outline;
  private final Supplier<InputStream> content;
  private final Function<InputStream, OpenReader> opener;
  private boolean started;
  private long place;

  private JsonRecords(
      JsonOutline outline,
      Supplier<InputStream> content,
      Function<InputStream, OpenReader> opener) {
    super(
        opener.apply(outline.hasNulls() ? new JsonWithoutNulls(content, false) : content.get()),
        ContentSyntax.JSON);
    this.outline = outline;
    this.content = content;
    this.opener = opener;
  }

  static JsonRecords open(Supplier<InputStream> content, Function<InputStream, OpenReader> opener) {
    return new JsonRecords(JsonOutline.of(content), content, opener);
  }

  /** NiFi 1 takes a null at the start for the end, and fails at a later one, but can go on. */
  @Override
  @Nullable
  Record read(OpenReader from) {
    while (true) {
      place = outline.after(place);
      try {
        Record record = from.next(place);
        if (record != null || started) {
          return record;
        }
      } catch (Fault fault) {
        if (!StringUtils.contains(fault.getMessage(), "but got a token of type VALUE_NULL)")) {
          throw fault;
        }
      } finally {
        started = true;
      }
    }
  }

  /** NiFi 2 drops the record after a value that is no object, which a count without those shows. */
  @Override
  void requireWhole(long records) {
    if (!outline.hasMixedLists()) {
      return;
    }
    try (OpenReader again = opener.apply(new JsonWithoutNulls(content, true))) {
      if (again.countRest() > records) {
        throw Fault.permanent(
            "the list under the reader's Starting Field Name has a null or another value that is not"
                + " an object, after which the reader drops a record. Remove such values.");
      }
    }
  }

  @Override
  public long number() {
    return place;
  }
}
