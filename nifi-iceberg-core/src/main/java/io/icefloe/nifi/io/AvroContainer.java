package io.icefloe.nifi.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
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
import org.apache.commons.lang3.StringUtils;
import org.xerial.snappy.Snappy;

/**
 * Reads the header and blocks of an Avro container file.
 *
 * <p>This is hand-written because Avro's own stream reader treats a truncated file as a complete
 * one with fewer records, which would lose rows silently. {@code InputAvroTest} covers that in
 * {@code fileCutShortInsideABlockIsRefused} and {@code
 * fileCutShortIsRefusedThroughTheAvroReaderToo}.
 */
public final class AvroContainer {
  private static final int MAX_BLOCK_BYTES = 128 << 20;

  private final CountingInputStream in;
  private final BinaryDecoder decoder;
  private final long size;
  private final Map<String, String> header = new HashMap<>();
  private final byte[] sync;
  private long blockRecords;

  public AvroContainer(InputStream content, long size) throws IOException {
    this.in = new CountingInputStream(new BufferedInputStream(content));
    this.decoder = DecoderFactory.get().directBinaryDecoder(in, null);
    this.size = size;
    if (!startsWithMagic(in)) {
      throw new NotAvro();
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
  public static OptionalLong countRecords(InputStream content, long size) throws IOException {
    InputStream in = new BufferedInputStream(content);
    in.mark(DataFileConstants.MAGIC.length);
    if (!startsWithMagic(in)) {
      return OptionalLong.empty();
    }
    in.reset();
    AvroContainer file = new AvroContainer(in, size);
    long records = 0;
    while (file.skipBlock()) {
      records += file.blockRecords;
    }
    return OptionalLong.of(records);
  }

  /** The JSON of the schema in the header. */
  public String schemaJson() {
    return header(DataFileConstants.SCHEMA);
  }

  /** An entry of the header, or empty text. */
  public String header(String key) {
    return header.getOrDefault(key, "");
  }

  /** The next block, decompressed, or null at the end of the file. */
  public @Nullable AvroBlock nextBlock() throws IOException {
    if (!startBlock()) {
      return null;
    }
    byte[] stored = read(decoder.readLong());
    endBlock();
    return new AvroBlock(decompress(stored));
  }

  /** Passes over the next block without unpacking it, and returns false at the end of the file. */
  public boolean skipBlock() throws IOException {
    if (!startBlock()) {
      return false;
    }
    ByteStreams.skipFully(in, Math.max(0, decoder.readLong()));
    endBlock();
    return true;
  }

  /**
   * The offset of the sync marker before the next block. A block belongs to the split that contains
   * this offset.
   */
  public long nextSyncPosition() {
    return in.getCount() - sync.length;
  }

  /** The records of the block that was last read or skipped. */
  public long blockRecords() {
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
        throw new IOException("its codec \"" + StringUtils.abbreviate(codec, 40) + "\" is unknown");
    }
  }

  private static ByteBuffer drain(InputStream plain) throws IOException {
    try (InputStream closed = plain) {
      byte[] bytes = ByteStreams.toByteArray(ByteStreams.limit(closed, MAX_BLOCK_BYTES + 1L));
      return ByteBuffer.wrap(bytes, 0, withinLimit(bytes.length));
    }
  }

  private static int withinLimit(long length) throws BlockTooLarge {
    if (length < 0 || length > MAX_BLOCK_BYTES) {
      throw new BlockTooLarge();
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

  /** The content does not begin as an Avro container file does. */
  public static final class NotAvro extends IOException {
    private static final long serialVersionUID = 1L;
  }

  /** A block holds more than 128 MB, packed or unpacked. */
  public static final class BlockTooLarge extends IOException {
    private static final long serialVersionUID = 1L;
  }
}
