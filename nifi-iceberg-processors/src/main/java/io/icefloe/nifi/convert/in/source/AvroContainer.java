package io.icefloe.nifi.convert.in.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.fault.Fault;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import javax.annotation.Nullable;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.xerial.snappy.Snappy;

/**
 * Takes an Avro container file apart into its header and blocks. Avro's own stream reader takes a
 * file that was cut short for a complete one with fewer records.
 */
final class AvroContainer {
  private static final int MAX_BLOCK_BYTES = 128 << 20;

  private final InputStream in;
  private final BinaryDecoder decoder;
  private final long size;
  private final Map<String, String> header = new HashMap<>();
  private final byte[] sync;
  private long blockRecords;

  AvroContainer(InputStream content, long size) throws IOException {
    this.in = new BufferedInputStream(content);
    this.decoder = DecoderFactory.get().directBinaryDecoder(in, null);
    this.size = size;
    if (!startsWithMagic(in)) {
      throw Fault.permanent(
          "the content is not an Avro container file. Set Record Reader to one that reads it.");
    }
    for (long run = decoder.readMapStart(); run > 0; run = decoder.mapNext()) {
      for (long i = 0; i < run; i++) {
        header.put(readText(), readText());
      }
    }
    this.sync = read(DataFileConstants.SYNC_SIZE);
  }

  /**
   * Adds up the records that the blocks say they hold, without unpacking any.
   *
   * @return nothing if the content is not a container file
   * @throws IOException if it ends inside a block
   */
  static OptionalLong countRecords(InputStream content, long size) throws IOException {
    InputStream in = new BufferedInputStream(content);
    in.mark(DataFileConstants.MAGIC.length);
    if (!startsWithMagic(in)) {
      return OptionalLong.empty();
    }
    in.reset();
    AvroContainer file = new AvroContainer(in, size);
    long records = 0;
    while (file.startBlock()) {
      ByteStreams.skipFully(file.in, file.decoder.readLong());
      file.endBlock();
      records += file.blockRecords;
    }
    return OptionalLong.of(records);
  }

  /** An entry of the header, or empty text. */
  String header(String key) {
    return header.getOrDefault(key, "");
  }

  /** The next block, decompressed, or null at the end of the file. */
  @Nullable
  AvroBlock nextBlock() throws IOException {
    if (!startBlock()) {
      return null;
    }
    byte[] stored = read(decoder.readLong());
    endBlock();
    return new AvroBlock(decompress(stored));
  }

  long blockRecords() {
    return blockRecords;
  }

  private static boolean startsWithMagic(InputStream in) throws IOException {
    byte[] magic = DataFileConstants.MAGIC;
    return Arrays.equals(ByteStreams.toByteArray(ByteStreams.limit(in, magic.length)), magic);
  }

  private boolean startBlock() throws IOException {
    in.mark(1);
    if (in.read() < 0) {
      return false;
    }
    in.reset();
    blockRecords = decoder.readLong();
    return true;
  }

  private void endBlock() throws IOException {
    if (blockRecords < 0 || !Arrays.equals(read(sync.length), sync)) {
      throw new IOException("a block does not end where it says");
    }
  }

  private ByteBuffer decompress(byte[] stored) throws IOException {
    InputStream block = new ByteArrayInputStream(stored);
    String codec = header(DataFileConstants.CODEC);
    switch (codec) {
      case "":
      case DataFileConstants.NULL_CODEC:
        return ByteBuffer.wrap(stored);
      case DataFileConstants.DEFLATE_CODEC:
        Inflater inflater = new Inflater(true);
        try {
          return drain(new InflaterInputStream(block, inflater, Math.max(1, stored.length)));
        } finally {
          inflater.end();
        }
      case DataFileConstants.ZSTANDARD_CODEC:
        return drain(new ZstdCompressorInputStream(block));
      case DataFileConstants.BZIP2_CODEC:
        return drain(new BZip2CompressorInputStream(block));
      case DataFileConstants.XZ_CODEC:
        return drain(new XZCompressorInputStream(block, false, MAX_BLOCK_BYTES / 1024));
      case DataFileConstants.SNAPPY_CODEC:
        return snappy(stored);
      default:
        throw new IOException("its codec " + RawValues.show(codec) + " is unknown");
    }
  }

  private static ByteBuffer drain(InputStream plain) throws IOException {
    try (InputStream closed = plain) {
      byte[] bytes = ByteStreams.toByteArray(ByteStreams.limit(closed, MAX_BLOCK_BYTES + 1L));
      return ByteBuffer.wrap(bytes, 0, withinLimit(bytes.length));
    }
  }

  private static int withinLimit(long length) {
    if (length < 0 || length > MAX_BLOCK_BYTES) {
      throw Fault.permanent(
          "a block of the Avro file holds more than 128 MB. Write it with a smaller sync interval"
              + " or smaller records, or set Record Reader to an AvroReader.");
    }
    return (int) length;
  }

  /** Avro keeps its Snappy codec private. The block ends with a checksum of the plain bytes. */
  private static ByteBuffer snappy(byte[] stored) throws IOException {
    int length = stored.length - Integer.BYTES;
    if (length < 0 || !Snappy.isValidCompressedBuffer(stored, 0, length)) {
      throw new IOException("a block is not valid Snappy");
    }
    byte[] plain = new byte[withinLimit(Snappy.uncompressedLength(stored, 0, length))];
    Snappy.uncompress(stored, 0, length, plain, 0);
    CRC32 checksum = new CRC32();
    checksum.update(plain);
    if ((int) checksum.getValue() != ByteBuffer.wrap(stored).getInt(length)) {
      throw new IOException("a block fails its checksum");
    }
    return ByteBuffer.wrap(plain);
  }

  private String readText() throws IOException {
    return new String(read(decoder.readLong()), UTF_8);
  }

  private byte[] read(long length) throws IOException {
    if (length < 0 || length > size) {
      throw new EOFException();
    }
    byte[] bytes = new byte[withinLimit(length)];
    ByteStreams.readFully(in, bytes);
    return bytes;
  }
}
