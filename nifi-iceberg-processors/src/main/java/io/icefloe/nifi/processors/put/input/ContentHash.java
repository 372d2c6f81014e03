package io.icefloe.nifi.processors.put.input;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.io.ContentFile;
import io.icefloe.nifi.write.parquet.ParquetFooter;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.io.SeekableInputStream;

/** Hashes a FlowFile's content. */
public final class ContentHash {
  private ContentHash() {}

  public static HashCode ofBytes(InputStream content) throws IOException {
    HashingInputStream hashed = new HashingInputStream(Hashing.murmur3_128(), content);
    ByteStreams.exhaust(hashed);
    return hashed.hash();
  }

  /** Leaves out an Avro file's sync markers, which differ each time the same rows are written. */
  public static HashCode ofRows(InputStream content) throws IOException {
    InputStream in = new BufferedInputStream(content);
    HashingInputStream hashed = new HashingInputStream(Hashing.murmur3_128(), in);
    byte[] magic = new byte[DataFileConstants.MAGIC.length];
    if (ByteStreams.read(hashed, magic, 0, magic.length) == magic.length
        && Arrays.equals(magic, DataFileConstants.MAGIC)) {
      try {
        readAvro(in, hashed);
      } catch (EOFException | InvalidNumberEncodingException end) {
        // The blocks have ended. If they are damaged, the file's reader says so.
      }
    }
    ByteStreams.exhaust(hashed);
    return hashed.hash();
  }

  /**
   * Leaves out a Parquet file's footer. parquet-java lists each column's encodings there in an
   * order that differs from one JVM to the next.
   */
  public static HashCode ofParquetRows(Supplier<InputStream> content, long size) {
    try (SeekableInputStream in = new ContentFile(content, size).newStream()) {
      long footer = ParquetFooter.start(in, size);
      in.seek(0);
      // If the file is damaged, its reader says so.
      return ofBytes(ByteStreams.limit(in, footer < 0 ? size : footer));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void readAvro(InputStream in, InputStream hashed) throws IOException {
    Decoder avro = DecoderFactory.get().directBinaryDecoder(hashed, null);
    for (long entries = avro.readLong(); entries != 0; entries = avro.readLong()) {
      if (entries < 0) {
        readSized(avro, hashed);
      }
      for (long entry = 0; entry < entries; entry++) {
        readSized(avro, hashed);
        readSized(avro, hashed);
      }
    }
    while (true) {
      ByteStreams.readFully(in, new byte[DataFileConstants.SYNC_SIZE]);
      avro.readLong();
      readSized(avro, hashed);
    }
  }

  private static void readSized(Decoder avro, InputStream hashed) throws IOException {
    ByteStreams.exhaust(ByteStreams.limit(hashed, Math.max(0, avro.readLong())));
  }
}
