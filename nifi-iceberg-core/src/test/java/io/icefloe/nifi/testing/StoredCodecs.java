package io.icefloe.nifi.testing;

import com.google.common.collect.Iterables;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.orc.OrcProto.PostScript;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** The codecs that a local table's data files name in their own footers or headers. */
public final class StoredCodecs {
  /** A Parquet file ends with the length of its footer and four magic bytes. */
  private static final int PARQUET_TAIL = 8;

  private static final Map<String, String> AVRO_NAMES =
      Map.of("null", "uncompressed", "deflate", "gzip", "zstandard", "zstd");

  private StoredCodecs() {}

  /** For each file, its format and codec as table properties spell them: "parquet zstd". */
  public static List<String> of(Table table) throws IOException {
    List<String> codecs = new ArrayList<>();
    for (DataFile file : files(table)) {
      codecs.add((file.format() + " " + codec(file)).toLowerCase(Locale.ROOT));
    }
    return codecs;
  }

  /** Makes the table's one Parquet file claim a codec for which there is no writer at hand. */
  public static void relabel(Table table, CompressionCodec codec) throws IOException {
    Path path = path(Iterables.getOnlyElement(files(table)));
    byte[] content = Files.readAllBytes(path);
    FileMetaData footer = parquetFooter(content);
    footer.row_groups.forEach(group -> group.columns.forEach(c -> c.meta_data.setCodec(codec)));
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, changed);
    System.arraycopy(changed.toByteArray(), 0, content, footerStart(content), changed.size());
    Files.write(path, content);
  }

  public static List<DataFile> files(Table table) {
    table.refresh();
    return Scans.list(table.newScan().planFiles()).stream().map(FileScanTask::file).toList();
  }

  public static Path path(DataFile file) {
    return Path.of(file.path().toString().replaceFirst("^file:", ""));
  }

  private static Object codec(DataFile file) throws IOException {
    byte[] content = Files.readAllBytes(path(file));
    switch (file.format()) {
      case PARQUET:
        return parquetFooter(content).row_groups.get(0).columns.get(0).meta_data.codec;
      case ORC:
        int end = content.length - 1;
        return PostScript.parseFrom(Arrays.copyOfRange(content, end - content[end], end))
            .getCompression();
      default:
        try (var avro = new DataFileReader<>(path(file).toFile(), new GenericDatumReader<>())) {
          String codec = avro.getMetaString("avro.codec");
          return AVRO_NAMES.getOrDefault(codec, codec);
        }
    }
  }

  private static FileMetaData parquetFooter(byte[] content) throws IOException {
    int start = footerStart(content);
    return Util.readFileMetaData(new ByteArrayInputStream(content, start, content.length - start));
  }

  private static int footerStart(byte[] content) {
    int tail = content.length - PARQUET_TAIL;
    return tail - ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN).getInt(tail);
  }
}
