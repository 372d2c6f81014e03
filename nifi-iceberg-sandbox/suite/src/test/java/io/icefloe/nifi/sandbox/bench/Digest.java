package io.icefloe.nifi.sandbox.bench;

import com.google.common.base.Preconditions;
import com.google.common.base.Strings;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;

/** Rows in any order. A contender that only reads has a count and no hash. */
record Digest(long rows, @Nullable Long hash) {
  boolean agreesWith(Digest other) {
    return rows == other.rows && (hash == null || hash.equals(other.hash));
  }

  /** Reads with Iceberg's own reader, which applies delete files. */
  static Digest ofTable(Table table) throws IOException {
    table.refresh();
    org.apache.iceberg.Schema schema = table.schema();
    long count = 0;
    long sum = 0;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).reuseContainers().build()) {
      for (Record row : rows) {
        count++;
        sum += hash(row, schema);
      }
    }
    return new Digest(count, sum);
  }

  /** Where rows are deleted by position, Iceberg's reader adds that as a further column. */
  static long hash(Record row, org.apache.iceberg.Schema schema) {
    long hash = 0;
    for (int i = 0; i < schema.columns().size(); i++) {
      hash = new SplittableRandom(hash + Objects.hashCode(row.get(i))).nextLong();
    }
    return hash;
  }

  /** Reads with Avro's own reader; decimals and timestamps count by value, not by encoding. */
  static Digest ofAvro(List<Path> files) throws IOException {
    long rows = 0;
    long sum = 0;
    for (Path file : files) {
      try (DataFileStream<GenericRecord> records =
          new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>())) {
        List<String> types =
            records.getSchema().getFields().stream().map(f -> logicalType(f.schema())).toList();
        for (GenericRecord record : records) {
          long hash = 0;
          for (int i = 0; i < types.size(); i++) {
            hash = (hash ^ hash(record.get(i), types.get(i))) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 29;
          }
          sum += hash;
          rows++;
        }
      }
    }
    return new Digest(rows, sum);
  }

  /** As {@link #ofAvro}, for that many files whose values of the key must not overlap. */
  static Digest ofRanges(List<Path> files, String key, int count) throws IOException {
    Preconditions.checkState(files.size() == count, "%s ranges, not %s", files.size(), count);
    RangeSet<Long> taken = TreeRangeSet.create();
    for (Path file : files) {
      List<Long> keys = new ArrayList<>();
      try (DataFileStream<GenericRecord> records =
          new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>())) {
        records.forEach(record -> keys.add((Long) record.get(key)));
      }
      Preconditions.checkState(!keys.isEmpty(), "A range is empty");
      Range<Long> range = Range.encloseAll(keys);
      Preconditions.checkState(!taken.intersects(range), "%s overlaps %s", range, taken);
      taken.add(range);
    }
    return ofAvro(files);
  }

  private static String logicalType(Schema schema) {
    return schema.isUnion()
        ? schema.getTypes().stream().map(Digest::logicalType).collect(Collectors.joining())
        : Strings.nullToEmpty(schema.getProp("logicalType"));
  }

  private static long hash(@Nullable Object value, String logicalType) {
    if (value instanceof GenericRecord struct) {
      return struct.getSchema().getFields().stream()
          .mapToLong(f -> hash(struct.get(f.pos()), logicalType(f.schema())))
          .reduce(1, (a, b) -> 31 * a + b);
    } else if (value instanceof List<?> list) {
      return list.stream().mapToLong(element -> hash(element, "")).reduce(1, (a, b) -> 31 * a + b);
    } else if (value instanceof Long number) {
      return logicalType.equals("timestamp-millis") ? number * 1000 : number;
    } else if (value instanceof ByteBuffer decimal) {
      return new BigInteger(ByteBuffers.toByteArray(decimal)).hashCode();
    } else if (value instanceof GenericData.Fixed decimal) {
      return new BigInteger(decimal.bytes()).hashCode();
    }
    return value == null ? Long.MIN_VALUE : value.hashCode();
  }
}
