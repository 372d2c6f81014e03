package io.icefloe.nifi.convert.in.route;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ImmutableList;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import io.icefloe.nifi.convert.in.JsonNumber;
import io.icefloe.nifi.table.types.EncodedVariant;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.util.ByteBuffers;

/**
 * Turns the single values of raw records into bytes and back, each with the Java type that its
 * reader gave it. Conversion depends on that type, so no value may come back as another.
 */
final class LeafCodec {
  /** The tags below this one are free for the caller's records, maps and lists. */
  static final int FIRST_TAG = 16;

  /** The most characters that always fit one call of {@code writeUTF}. */
  private static final int PIECE = 0xFFFF / 3;

  private static final List<Kind<?>> KINDS =
      ImmutableList.of(
          new Kind<>(String.class, LeafCodec::writeText, LeafCodec::readText),
          new Kind<>(
              Boolean.class, ByteArrayDataOutput::writeBoolean, ByteArrayDataInput::readBoolean),
          new Kind<Byte>(Byte.class, (out, v) -> out.writeByte(v), ByteArrayDataInput::readByte),
          new Kind<Short>(
              Short.class, (out, v) -> out.writeShort(v), ByteArrayDataInput::readShort),
          new Kind<>(Integer.class, ByteArrayDataOutput::writeInt, ByteArrayDataInput::readInt),
          new Kind<>(Long.class, ByteArrayDataOutput::writeLong, ByteArrayDataInput::readLong),
          new Kind<>(Float.class, ByteArrayDataOutput::writeFloat, ByteArrayDataInput::readFloat),
          new Kind<>(
              Double.class, ByteArrayDataOutput::writeDouble, ByteArrayDataInput::readDouble),
          new Kind<>(byte[].class, LeafCodec::writeBytes, LeafCodec::readBytes),
          asText(JsonNumber.class, JsonNumber::new),
          asText(BigInteger.class, BigInteger::new),
          asText(BigDecimal.class, BigDecimal::new),
          asText(UUID.class, UUID::fromString),
          asText(LocalDate.class, LocalDate::parse),
          asText(LocalTime.class, LocalTime::parse),
          asText(LocalDateTime.class, LocalDateTime::parse),
          asText(OffsetDateTime.class, OffsetDateTime::parse),
          new Kind<>(
              Date.class, (out, v) -> out.writeLong(v.getTime()), in -> new Date(in.readLong())),
          new Kind<>(
              Time.class, (out, v) -> out.writeLong(v.getTime()), in -> new Time(in.readLong())),
          new Kind<>(Timestamp.class, LeafCodec::writeTimestamp, LeafCodec::readTimestamp),
          new Kind<>(
              EncodedVariant.class,
              (out, v) -> {
                writeBytes(out, v.metadata());
                writeBytes(out, v.value());
              },
              in -> new EncodedVariant(readBytes(in), readBytes(in))));

  private static final int KEPT = FIRST_TAG + KINDS.size();

  private static final Map<Class<?>, Integer> PLACES =
      IntStream.range(0, KINDS.size()).boxed().collect(toMap(i -> KINDS.get(i).type, i -> i));

  /**
   * Values of any other type, such as one that could not be decoded. They are rare, and stay in
   * memory.
   */
  private final List<Object> kept = new ArrayList<>();

  /** Writes a tag and the value. */
  void write(ByteArrayDataOutput out, Object given) {
    Object value =
        given instanceof ByteBuffer ? ByteBuffers.toByteArray((ByteBuffer) given) : given;
    Integer place = PLACES.get(value.getClass());
    if (place == null) {
      out.writeByte(KEPT);
      out.writeInt(kept.size());
      kept.add(value);
    } else {
      out.writeByte(FIRST_TAG + place);
      KINDS.get(place).write(out, value);
    }
  }

  /** Reads the value whose tag has just been read. */
  Object read(ByteArrayDataInput in, int tag) {
    return tag == KEPT ? kept.get(in.readInt()) : KINDS.get(tag - FIRST_TAG).reader.apply(in);
  }

  /** Unlike UTF-8, this keeps half of a surrogate pair, for which conversion rejects the record. */
  static void writeText(ByteArrayDataOutput out, String text) {
    out.writeInt(text.length());
    for (int at = 0; at < text.length(); at += PIECE) {
      out.writeUTF(text.substring(at, Math.min(text.length(), at + PIECE)));
    }
  }

  static String readText(ByteArrayDataInput in) {
    int length = in.readInt();
    StringBuilder text = new StringBuilder(length);
    while (text.length() < length) {
      text.append(in.readUTF());
    }
    return text.toString();
  }

  static void writeBytes(ByteArrayDataOutput out, byte[] bytes) {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] readBytes(ByteArrayDataInput in) {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  @SuppressWarnings("JavaUtilDate")
  private static void writeTimestamp(ByteArrayDataOutput out, Timestamp timestamp) {
    out.writeLong(timestamp.getTime());
    out.writeInt(timestamp.getNanos());
  }

  private static Timestamp readTimestamp(ByteArrayDataInput in) {
    Timestamp timestamp = new Timestamp(in.readLong());
    timestamp.setNanos(in.readInt());
    return timestamp;
  }

  private static <T> Kind<T> asText(Class<T> type, Function<String, T> parser) {
    return new Kind<>(
        type, (out, value) -> writeText(out, value.toString()), in -> parser.apply(readText(in)));
  }

  private static final class Kind<T> {
    final Class<T> type;
    final BiConsumer<ByteArrayDataOutput, T> writer;
    final Function<ByteArrayDataInput, T> reader;

    Kind(
        Class<T> type,
        BiConsumer<ByteArrayDataOutput, T> writer,
        Function<ByteArrayDataInput, T> reader) {
      this.type = type;
      this.writer = writer;
      this.reader = reader;
    }

    void write(ByteArrayDataOutput out, Object value) {
      writer.accept(out, type.cast(value));
    }
  }
}
