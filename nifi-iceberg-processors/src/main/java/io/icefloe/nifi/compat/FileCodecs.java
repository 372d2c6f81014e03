package io.icefloe.nifi.compat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.orc.OrcProto.PostScript;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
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

  public static boolean canRead(CompressionCodecName codec) {
    return PARQUET.contains(name(codec));
  }

  /** Reads the end of a file to find a codec that the bundle lacks. It has all of Avro's. */
  public static Optional<String> missingFor(InputFile file, FileFormat format) throws IOException {
    if (format == FileFormat.PARQUET) {
      return missingForParquet(file);
    }
    return format == FileFormat.ORC ? missingForOrc(file) : Optional.empty();
  }

  private static Optional<String> missingForParquet(InputFile file) throws IOException {
    try (ParquetFileReader reader = ParquetFiles.open(file)) {
      return reader.getRowGroups().stream()
          .flatMap(group -> group.getColumns().stream())
          .map(ColumnChunkMetaData::getCodec)
          .filter(codec -> !canRead(codec))
          .map(FileCodecs::name)
          .findFirst();
    }
  }

  /** ORC's reader takes a codec that it does not know for none, and then fails on the footer. */
  private static Optional<String> missingForOrc(InputFile file) throws IOException {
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
    return Optional.ofNullable(Iterables.getFirst(unknown, null))
        .map(number -> number == ORC_BROTLI ? "brotli" : "ORC's codec number " + number);
  }

  private static String name(CompressionCodecName codec) {
    return codec.name().toLowerCase(Locale.ROOT);
  }
}
