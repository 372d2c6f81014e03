package io.icefloe.nifi.testing;

import io.icefloe.nifi.io.LocalFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Files as engines other than Iceberg write them, and ways to add them to a table or to damage
 * them.
 */
public final class ForeignFiles {
  private final Table table;

  public ForeignFiles(Table table) {
    this.table = table;
  }

  /** Gives the table the name mapping that a migration would. */
  public ForeignFiles mapped() {
    String mapping = NameMappingParser.toJson(MappingUtil.create(table.schema()));
    table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    return this;
  }

  /** A Parquet file with these fields, whose rows {@code fill} is given by number. */
  public Path parquet(String fields, int rows, BiConsumer<Group, Integer> fill) throws IOException {
    MessageType type = MessageTypeParser.parseMessageType("message foreign {" + fields + "}");
    Path file = newFile("parquet");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      for (int i = 0; i < rows; i++) {
        Group row = new SimpleGroup(type);
        fill.accept(row, i);
        writer.write(row);
      }
    }
    return file;
  }

  /** An ORC file of one batch, in the proleptic calendar as Hive 4 and Spark 3 can write it. */
  public Path orc(String struct, int rows, Consumer<ColumnVector[]> fill) throws IOException {
    TypeDescription type = TypeDescription.fromString(struct);
    Path file = newFile("orc");
    Configuration conf = new Configuration(false);
    LocalFiles.install(conf);
    var options =
        OrcFile.writerOptions(conf)
            .setSchema(type)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    try (var writer =
        OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toString()), options)) {
      VectorizedRowBatch batch = type.createRowBatch();
      fill.accept(batch.cols);
      batch.size = rows;
      writer.addRowBatch(batch);
    }
    return file;
  }

  public void add(Path file, long rows) throws IOException {
    add(file, new Metrics(rows, null, null, null, null));
  }

  public void add(Path file, Metrics metrics) throws IOException {
    var added = DataFiles.builder(table.spec()).withPath(file.toString()).withMetrics(metrics);
    table.newAppend().appendFile(added.withFileSizeInBytes(Files.size(file)).build()).commit();
  }

  public Path newFile(String extension) throws IOException {
    return Files.createDirectories(local(table.location() + "/imported"))
        .resolve(UUID.randomUUID() + "." + extension);
  }

  /** Changes a Parquet file's footer, to have what only other writers put there. */
  public static void editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
    byte[] content = Files.readAllBytes(file);
    int tail = content.length - 8;
    int start = tail - ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN).getInt(tail);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(content, start, tail - start));
    edit.accept(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(content, 0, start);
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - start).array());
    out.write(content, tail + 4, 4);
    Files.write(file, out.toByteArray());
  }

  /** Takes the last bytes off a file, as a failed copy would, and returns its name. */
  public static String cutShort(CharSequence location, int bytes) throws IOException {
    Path file = local(location);
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length - bytes));
    return file.getFileName().toString();
  }

  public static Path local(CharSequence location) {
    return Path.of(location.toString().replaceFirst("^file:", ""));
  }
}
