package io.icefloe.nifi.io;

import com.google.common.collect.ImmutableList;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.orc.OrcProto.PostScript;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * The compression codecs that the bundle has. Parquet leaves Brotli and LZO to native libraries
 * that it does not ship, and ORC gained Brotli only in 2.0.
 */
public final class FileCodecs {
  private static final ImmutableList<String> PARQUET =
      ImmutableList.of("zstd", "gzip", "snappy", "lz4", "lz4_raw", "uncompressed");
  private static final ImmutableList<String> ORC =
      ImmutableList.of("zstd", "zlib", "snappy", "lz4", "lzo", "none");
  private static final ImmutableList<String> AVRO =
      ImmutableList.of("zstd", "gzip", "snappy", "uncompressed");
  private static final long ORC_BROTLI = 6;

  private FileCodecs() {}

  /** The values that the format's compression-codec table property may have. */
  public static List<String> writable(FileFormat format) {
    return format == FileFormat.PARQUET ? PARQUET : format == FileFormat.ORC ? ORC : AVRO;
  }

  public static boolean isReadable(CompressionCodecName codec) {
    return PARQUET.contains(name(codec));
  }

  public static void requireReadable(InputFile file, CompressionCodecName codec) {
    if (!isReadable(codec)) {
      throw unreadable(file, name(codec));
    }
  }

  /**
   * Throws a fault that names the codec if the file uses one that ORC does not know. ORC's reader
   * treats such a file as uncompressed and then fails on the footer, so call this after that
   * failure.
   */
  public static void requireReadableOrc(InputFile file) throws IOException {
    byte[] postScript;
    try (SeekableInputStream in = file.newStream()) {
      in.seek(file.getLength() - 1);
      postScript = new byte[in.read()];
      in.seek(file.getLength() - 1 - postScript.length);
      ByteStreams.readFully(in, postScript);
    }
    List<Long> unknown =
        PostScript.parseFrom(postScript)
            .getUnknownFields()
            .getField(PostScript.COMPRESSION_FIELD_NUMBER)
            .getVarintList();
    if (!unknown.isEmpty()) {
      long number = unknown.get(0);
      throw unreadable(file, number == ORC_BROTLI ? "brotli" : "ORC's codec number " + number);
    }
  }

  private static Fault unreadable(InputFile file, String codec) {
    return Fault.permanent(
        ErrorCode.UNSUPPORTED,
        String.format(
            "%s is compressed with %s, which this bundle cannot read. Have the engine that wrote it"
                + " rewrite the table's files with another codec, such as zstd.",
            file.location(), codec));
  }

  private static String name(CompressionCodecName codec) {
    return codec.name().toLowerCase(Locale.ROOT);
  }
}
