package io.icefloe.nifi.convert.in.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import io.icefloe.nifi.convert.in.Values;
import io.icefloe.nifi.fault.Fault;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import javax.annotation.Nullable;
import org.apache.avro.file.BZip2Codec;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DeflateCodec;
import org.apache.avro.file.XZCodec;
import org.apache.avro.file.ZstandardCodec;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.xerial.snappy.Snappy;

/**
 * Takes an Avro container file apart into its header and blocks. Avro's own stream reader takes a
 * file that was cut short for a complete one with fewer records.
 */
final class AvroContainer {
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
    byte[] magic = DataFileConstants.MAGIC;
    if (size < magic.length || !Arrays.equals(read(magic.length), magic)) {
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

  /** An entry of the header, or empty text. */
  String header(String key) {
    return header.getOrDefault(key, "");
  }

  /** The next block, decompressed, or null at the end of the file. */
  @Nullable
  AvroBlock nextBlock() throws IOException {
    in.mark(1);
    if (in.read() < 0) {
      return null;
    }
    in.reset();
    blockRecords = decoder.readLong();
    byte[] stored = read(decoder.readLong());
    if (blockRecords < 0 || !Arrays.equals(read(sync.length), sync)) {
      throw new IOException("a block does not end where it says");
    }
    return new AvroBlock(decompress(stored));
  }

  long blockRecords() {
    return blockRecords;
  }

  private ByteBuffer decompress(byte[] stored) throws IOException {
    ByteBuffer block = ByteBuffer.wrap(stored);
    String codec = header(DataFileConstants.CODEC);
    switch (codec) {
      case "":
      case DataFileConstants.NULL_CODEC:
        return block;
      case DataFileConstants.DEFLATE_CODEC:
        return new DeflateCodec(0).decompress(block);
      case DataFileConstants.ZSTANDARD_CODEC:
        return new ZstandardCodec(0, false, false).decompress(block);
      case DataFileConstants.BZIP2_CODEC:
        return new BZip2Codec().decompress(block);
      case DataFileConstants.XZ_CODEC:
        return new XZCodec(0).decompress(block);
      case DataFileConstants.SNAPPY_CODEC:
        return snappy(stored);
      default:
        throw new IOException("its codec " + Values.show(codec) + " is unknown");
    }
  }

  /** Avro keeps its Snappy codec private. The block ends with a checksum of the plain bytes. */
  private static ByteBuffer snappy(byte[] stored) throws IOException {
    int length = stored.length - Integer.BYTES;
    if (length < 0 || !Snappy.isValidCompressedBuffer(stored, 0, length)) {
      throw new IOException("a block is not valid Snappy");
    }
    byte[] plain = new byte[Snappy.uncompressedLength(stored, 0, length)];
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
    byte[] bytes = new byte[Math.toIntExact(length)];
    ByteStreams.readFully(in, bytes);
    return bytes;
  }
}
