package io.icefloe.nifi.testing;

import io.icefloe.nifi.io.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Tables in a temporary folder, made and read by Iceberg's own code rather than ours. */
public class Warehouse implements AfterEachCallback {
  public static final String NAMESPACE = "sales";

  private final Path folder;
  private final Catalog catalog;

  /** In a folder of its own, which goes after the test if this is a registered extension. */
  public Warehouse() {
    this(newFolder());
  }

  public Warehouse(Path folder) {
    this(folder, hadoopCatalog(folder));
  }

  /** For tables that are elsewhere. The folder is then only a place for the test's own files. */
  protected Warehouse(Path folder, Catalog catalog) {
    this.folder = folder;
    this.catalog = catalog;
  }

  private static Catalog hadoopCatalog(Path folder) {
    Configuration conf = new Configuration(false);
    LocalFiles.install(conf);
    return new HadoopCatalog(conf, folder.toString());
  }

  /** Makes every file look a week old. */
  public void age() {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(7))));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path newFolder() {
    try {
      return Files.createTempDirectory("warehouse-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
  }

  public Path folder() {
    return folder;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Table create(String name, Schema schema, PartitionSpec spec, Map<String, String> props) {
    return catalog.createTable(TableIdentifier.of(NAMESPACE, name), schema, spec, props);
  }

  public Table load(String name) {
    return catalog.loadTable(TableIdentifier.of(NAMESPACE, name));
  }

  /** The table's current rows, as Iceberg's generic reader sees them. */
  public static List<Record> rows(Table table) {
    table.refresh();
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      records.forEach(rows::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  public static Record row(Schema schema, Object... values) {
    Record row = GenericRecord.create(schema);
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }
}
