package io.icefloe.nifi.write.files;

import static org.apache.iceberg.TableProperties.DEFAULT_FILE_FORMAT;
import static org.apache.iceberg.TableProperties.DEFAULT_FILE_FORMAT_DEFAULT;
import static org.apache.iceberg.TableProperties.DELETE_DEFAULT_FILE_FORMAT;
import static org.apache.iceberg.TableProperties.DELETE_TARGET_FILE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.DELETE_TARGET_FILE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.fault.Fault;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.FileFormat;

/** The format, target size and write properties of one kind of file. */
final class FileSettings {
  private static final String DELETE_PREFIX = "write.delete.";

  private final Map<String, String> properties;
  private final FileFormat format;
  private final long targetSize;

  private FileSettings(Map<String, String> properties, FileFormat format, long targetSize) {
    this.properties = properties;
    this.format = format;
    this.targetSize = targetSize;
  }

  static FileSettings forData(Map<String, String> table, WriteOptions options) {
    FileFormat format = options.format();
    Long size = options.targetFileSize();
    return new FileSettings(
        new HashMap<>(table),
        format != null ? format : format(table, DEFAULT_FILE_FORMAT),
        size != null
            ? size
            : number(table, WRITE_TARGET_FILE_SIZE_BYTES, WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT));
  }

  /** As for data, but each {@code write.delete.*} property stands in for its {@code write.*}. */
  static FileSettings forDeletes(Map<String, String> table, WriteOptions options) {
    FileSettings data = forData(table, options);
    table.forEach(
        (name, value) -> {
          if (name.startsWith(DELETE_PREFIX)) {
            data.properties.put("write." + name.substring(DELETE_PREFIX.length()), value);
          }
        });
    return new FileSettings(
        data.properties,
        table.containsKey(DELETE_DEFAULT_FILE_FORMAT)
            ? format(table, DELETE_DEFAULT_FILE_FORMAT)
            : data.format,
        number(table, DELETE_TARGET_FILE_SIZE_BYTES, DELETE_TARGET_FILE_SIZE_BYTES_DEFAULT));
  }

  Map<String, String> properties() {
    return properties;
  }

  FileFormat format() {
    return format;
  }

  long targetSize() {
    return targetSize;
  }

  static long number(Map<String, String> table, String name, long otherwise) {
    String text = table.get(name);
    if (text == null) {
      return otherwise;
    }
    Long value = Longs.tryParse(text.trim());
    if (value == null || value <= 0) {
      throw Fault.permanent(
          String.format(
              "the table property %s is \"%s\". Set it to a positive whole number.", name, text));
    }
    return value;
  }

  private static FileFormat format(Map<String, String> table, String name) {
    String text = table.getOrDefault(name, DEFAULT_FILE_FORMAT_DEFAULT);
    for (FileFormat format :
        new FileFormat[] {FileFormat.PARQUET, FileFormat.ORC, FileFormat.AVRO}) {
      if (format.name().equalsIgnoreCase(text.trim())) {
        return format;
      }
    }
    throw Fault.permanent(
        String.format(
            "the table property %s is \"%s\". Set it to parquet, orc or avro.", name, text));
  }
}
