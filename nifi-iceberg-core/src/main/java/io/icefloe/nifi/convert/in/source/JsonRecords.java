package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.InputStream;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.serialization.record.Record;

/**
 * Reads through NiFi's JSON readers, skipping each null that appears instead of a record. Top-level
 * nulls are removed before the reader sees them. Nulls under the reader's Starting Field Name
 * cannot be removed, because that setting is not visible here, so they are handled as the reader
 * meets them.
 */
final class JsonRecords extends ReaderSource {
  private final JsonOutline outline;
  private final Supplier<InputStream> content;
  private final Function<InputStream, OpenReader> opener;
  private boolean started;
  private long recordNumber;

  private JsonRecords(
      JsonOutline outline,
      Supplier<InputStream> content,
      Function<InputStream, OpenReader> opener) {
    super(
        opener.apply(outline.hasNulls() ? new JsonWithoutNulls(content, false) : content.get()),
        ReaderKind.JSON.syntax());
    this.outline = outline;
    this.content = content;
    this.opener = opener;
  }

  static JsonRecords open(Supplier<InputStream> content, Function<InputStream, OpenReader> opener) {
    return new JsonRecords(JsonOutline.of(content), content, opener);
  }

  /**
   * NiFi 1's reader reports a leading null as the end of the content, and throws at a later null.
   * In both cases it can continue, so it is asked again.
   */
  @Override
  @Nullable
  Record read(OpenReader from) {
    while (true) {
      recordNumber = outline.nextNonNull(recordNumber);
      try {
        Record record = from.next(recordNumber);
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

  /**
   * NiFi 2's reader drops the record that follows a value that is not an object. To detect that,
   * the records are counted again with such values removed.
   */
  @Override
  void requireAllRead(long records) {
    if (!outline.hasMixedLists()) {
      return;
    }
    try (OpenReader again = opener.apply(new JsonWithoutNulls(content, true))) {
      if (again.countRest() > records) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            "the list under the reader's Starting Field Name has a null or another value that is not"
                + " an object, after which the reader drops a record. Remove such values.");
      }
    }
  }

  @Override
  public long number() {
    return recordNumber;
  }
}
