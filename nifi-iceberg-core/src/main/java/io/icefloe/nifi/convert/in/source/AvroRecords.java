package io.icefloe.nifi.convert.in.source;

import com.google.common.io.ByteStreams;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.AvroContainer;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads through NiFi's AvroReader, which takes content that was cut short for complete. */
final class AvroRecords extends ReaderSource {
  private final OptionalLong stated;
  private final Supplier<OpenReader> withoutLastByte;

  private AvroRecords(
      OpenReader reader, OptionalLong stated, Supplier<OpenReader> withoutLastByte) {
    super(reader, ContentSyntax.BINARY);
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
  void requireWhole(long records) {
    if (stated.isPresent() ? records != stated.getAsLong() : endsInsideARecord(records)) {
      throw Fault.permanent(
          String.format(
              "the Avro content breaks off inside record %d. Send it again, and check that the"
                  + " reader has the schema that it was written with.",
              records + 1));
    }
  }

  /**
   * Bare records, as Kafka holds them, state neither count nor length. They are whole if the last
   * one needs the last byte.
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
