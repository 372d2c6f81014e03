package io.icefloe.nifi.write.files;

import static org.apache.iceberg.TableProperties.ORC_STRIPE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.ORC_STRIPE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.ORC_WRITE_BATCH_SIZE;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Fits the buffers of an open file into its memory budget, by lowering the table's size properties
 * where they are too large. Half of the budget goes to the Parquet row group or ORC stripe. The
 * other half is left for memory that the format writers do not count.
 */
final class BufferSizes {
  private static final long KB = 1024;

  /** The heap that one column's encoders take while they are still empty. */
  private static final long PER_COLUMN = 32 * KB;

  /** The fixed heap cost of an open file: its codec, stream and Hadoop configuration. */
  private static final long PER_FILE = 512 * KB;

  /** How much more heap a Parquet dictionary of short values takes than its size on disk. */
  private static final int DICTIONARY_OVERHEAD = 10;

  /**
   * Hadoop's lz4 codec cuts a page of over 255 KB into chunks, in a way that Arrow cannot read. A
   * page may end somewhat past its limit, hence the margin.
   */
  private static final long LARGEST_LZ4_PAGE = 128 * KB;

  private final FileSettings settings;
  private final long columns;

  BufferSizes(FileSettings settings, Schema schema) {
    this.settings = settings;
    this.columns =
        Math.max(
            1,
            TypeUtil.indexById(schema.asStruct()).values().stream()
                .filter(field -> field.type().isPrimitiveType())
                .count());
  }

  /** The least heap in which a file still gets row groups of a useful size. */
  long leastUseful() {
    if (settings.format() == FileFormat.AVRO) {
      return PER_FILE;
    }
    Map<String, String> table = settings.properties();
    long bloomFilters =
        PropertyUtil.propertiesWithPrefix(table, PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX).size()
            * FileSettings.number(
                table, PARQUET_BLOOM_FILTER_MAX_BYTES, PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT);
    return 3 * (PER_FILE + columns * PER_COLUMN + bloomFilters);
  }

  /** The write properties for a file that may use this much heap. */
  Map<String, String> within(long memory) {
    Map<String, String> sized = new HashMap<>(settings.properties());
    long block = Math.max(64 * KB, memory / 2);
    // Open pages count uncompressed toward a file's length, so large ones would end it early.
    long page = Math.max(4 * KB, Math.min(memory, settings.targetSize()) / 8 / columns);
    long dictionary = Math.max(4 * KB, memory / 4 / columns / DICTIONARY_OVERHEAD);
    if (settings.format() == FileFormat.PARQUET && settings.usesCodec("lz4")) {
      page = Math.min(page, LARGEST_LZ4_PAGE);
      dictionary = Math.min(dictionary, LARGEST_LZ4_PAGE);
    }
    cap(sized, PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT, block);
    cap(sized, PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT, page);
    cap(sized, PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT, dictionary);
    // ORC only estimates the length of its open stripe. A stripe must therefore be a small part of
    // the file, or the file would miss its target size.
    long stripe = Math.min(block, Math.max(32 * KB, settings.targetSize() / 8));
    cap(sized, ORC_STRIPE_SIZE_BYTES, ORC_STRIPE_SIZE_BYTES_DEFAULT, stripe);
    cap(sized, "orc.compress.size", 256 * KB, Long.highestOneBit(page));

    // By default the writers check their size only every few thousand rows, which large rows would
    // turn into far more heap than the budget.
    if (!sized.containsKey(PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT)
        && !sized.containsKey(PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT)) {
      sized.put(PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "4");
      sized.put(PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "256");
    }
    sized.putIfAbsent(ORC_WRITE_BATCH_SIZE, "64");
    sized.putIfAbsent("orc.rows.between.memory.checks", "64");
    return sized;
  }

  private static void cap(Map<String, String> properties, String name, long usual, long limit) {
    long size = Math.min(FileSettings.number(properties, name, usual), limit);
    properties.put(name, Long.toString(Math.min(size, Integer.MAX_VALUE)));
  }
}
