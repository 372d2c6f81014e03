package io.icefloe.nifi.write.files;

import static org.apache.iceberg.TableProperties.DEFAULT_FILE_FORMAT;
import static org.apache.iceberg.TableProperties.DEFAULT_FILE_FORMAT_DEFAULT;
import static org.apache.iceberg.TableProperties.DELETE_DEFAULT_FILE_FORMAT;
import static org.apache.iceberg.TableProperties.DELETE_TARGET_FILE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.DELETE_TARGET_FILE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.FileCodecs;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.FileFormat;

/** The format, target size and write properties of a table's data files or delete files. */
final class FileSettings {
  private static final String DELETE_PREFIX = "write.delete.";

  private final Map<String, String> properties;
  private final FileFormat format;
  private final long targetSize;
  private final boolean forDeletes;

  private FileSettings(
      Map<String, String> properties, FileFormat format, long targetSize, boolean forDeletes) {
    this.properties = properties;
    this.format = format;
    this.targetSize = targetSize;
    this.forDeletes = forDeletes;
  }

  static FileSettings forData(Map<String, String> table, WriteOptions options) {
    FileFormat format = options.format();
    Long size = options.targetFileSize();
    return new FileSettings(
        new HashMap<>(table),
        format != null ? format : format(table, DEFAULT_FILE_FORMAT),
        size != null
            ? size
            : number(table, WRITE_TARGET_FILE_SIZE_BYTES, WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT),
        false);
  }

  /**
   * The settings for delete files. They start from those for data files, and each {@code
   * write.delete.*} property overrides the matching {@code write.*} property.
   */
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
        number(table, DELETE_TARGET_FILE_SIZE_BYTES, DELETE_TARGET_FILE_SIZE_BYTES_DEFAULT),
        true);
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

  boolean usesCodec(String codec) {
    return codec.equalsIgnoreCase(properties.get(codecProperty("write.")));
  }

  /** Refuses a codec that the bundle cannot write, naming the property that asks for it. */
  void checkCodec() {
    boolean overridden = forDeletes && properties.containsKey(codecProperty(DELETE_PREFIX));
    String name = codecProperty(overridden ? DELETE_PREFIX : "write.");
    List<String> writable = FileCodecs.writable(format);
    if (properties.containsKey(name) && writable.stream().noneMatch(this::usesCodec)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the table property %s is \"%s\", which this bundle cannot write. Set it to one of"
                  + " %s.",
              name, properties.get(name), String.join(", ", writable)));
    }
  }

  private String codecProperty(String prefix) {
    return prefix + format.name().toLowerCase(Locale.ROOT) + ".compression-codec";
  }

  static long number(Map<String, String> table, String name, long otherwise) {
    String text = table.get(name);
    if (text == null) {
      return otherwise;
    }
    Long value = Longs.tryParse(text.trim());
    if (value == null || value <= 0) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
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
        ErrorCode.BAD_SETTING,
        String.format(
            "the table property %s is \"%s\". Set it to parquet, orc or avro.", name, text));
  }
}
