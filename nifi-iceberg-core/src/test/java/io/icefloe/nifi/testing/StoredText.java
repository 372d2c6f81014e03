package io.icefloe.nifi.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;

/** Searches a folder for ASCII text, with each format's own library and without Iceberg. */
public final class StoredText {
  private StoredText() {}

  /** The files and folders that have the text in their path, their bytes or their decoded rows. */
  public static List<String> find(Path root, String text) {
    List<String> found = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList()) {
        String name = root.relativize(path).toString();
        if (name.contains(text)
            || (Files.isRegularFile(path)
                && (Files.readString(path, ISO_8859_1) + decoded(path)).contains(text))) {
          found.add(name);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }

  private static String decoded(Path file) throws IOException {
    String name = file.getFileName().toString();
    if (name.endsWith(".avro")) {
      return avro(file);
    } else if (name.endsWith(".parquet")) {
      return parquet(file);
    } else if (name.endsWith(".orc")) {
      return orc(file);
    } else if (name.endsWith(".gz.metadata.json")) {
      try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
        return new String(in.readAllBytes(), ISO_8859_1);
      }
    }
    return "";
  }

  private static String avro(Path file) throws IOException {
    StringBuilder text = new StringBuilder();
    try (var blocks = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
      while (blocks.hasNext()) {
        text.append(ISO_8859_1.decode(blocks.nextBlock()));
      }
    }
    return text.toString();
  }

  private static String parquet(Path file) throws IOException {
    StringBuilder text = new StringBuilder();
    try (ParquetReader<Group> rows =
        ParquetReader.builder(new GroupReadSupport(), hadoopPath(file)).build()) {
      for (Group row = rows.read(); row != null; row = rows.read()) {
        text.append(row);
      }
    }
    return text.toString();
  }

  private static String orc(Path file) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Reader reader =
            OrcFile.createReader(hadoopPath(file), OrcFile.readerOptions(new Configuration()));
        RecordReader rows = reader.rows()) {
      var batch = reader.getSchema().createRowBatch();
      while (rows.nextBatch(batch)) {
        text.append(batch);
      }
    }
    return text.toString();
  }

  private static org.apache.hadoop.fs.Path hadoopPath(Path file) {
    return new org.apache.hadoop.fs.Path(file.toUri());
  }
}
