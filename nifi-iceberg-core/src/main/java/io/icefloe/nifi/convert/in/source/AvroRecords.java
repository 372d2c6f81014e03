package io.icefloe.nifi.convert.in.source;

import com.google.common.io.ByteStreams;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.AvroContainer;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads through NiFi's AvroReader, and detects truncated content, which that reader treats as
 * complete.
 */
final class AvroRecords extends ReaderSource {
  private final OptionalLong stated;
  private final Supplier<OpenReader> withoutLastByte;

  private AvroRecords(
      OpenReader reader, OptionalLong stated, Supplier<OpenReader> withoutLastByte) {
    super(reader, ReaderKind.AVRO.syntax());
    this.stated = stated;
    this.withoutLastByte = withoutLastByte;
  }

  static AvroRecords open(
      Supplier<InputStream> content, long size, Function<InputStream, OpenReader> opener) {
    OptionalLong stated;
    try (InputStream in = content.get()) {
      stated = AvroContainer.countRecords(in, size);
    } catch (IOException | RuntimeException e) {
      throw ReadFaults.avro(e, 0);
    }
    return new AvroRecords(
        opener.apply(content.get()),
        stated,
        () -> opener.apply(ByteStreams.limit(content.get(), size - 1)));
  }

  @Override
  void requireAllRead(long records) {
    if (stated.isPresent() ? records != stated.getAsLong() : endsInsideARecord(records)) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "the Avro content breaks off inside record %d. Send it again, and check that the"
                  + " reader has the schema that it was written with.",
              records + 1));
    }
  }

  /**
   * Detects truncation in records without a container file, such as Kafka messages, which state
   * neither a count nor a length. The content is read again without its last byte. If that gives as
   * many records, the last byte belonged to an incomplete record.
   */
  private boolean endsInsideARecord(long records) {
    if (records == 0) {
      return true;
    }
    try (OpenReader shorter = withoutLastByte.get()) {
      return shorter.countRest() == records;
    } catch (Fault missesTheByte) {
      if (missesTheByte.isTemporary()) {
        throw missesTheByte;
      }
      return false;
    }
  }
}
