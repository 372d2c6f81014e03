package io.icefloe.nifi.convert.in.source;

import static org.apache.iceberg.Files.localInput;
import static org.apache.iceberg.Files.localOutput;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.change.ChangeConverter;
import io.icefloe.nifi.convert.in.change.RawChangeSink;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import io.icefloe.nifi.convert.in.value.TimeFormat;
import io.icefloe.nifi.parquet.write.ParquetAppender;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.testing.RandomRows;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Packed rows against converted ones, on random pairs of Avro and table schemas. */
class AvroPackerTest {
  private static final String DECIMAL = "'logicalType': 'decimal', 'precision': 24, 'scale': 2";

  /** Avro types with a column that packs them. */
  private static final List<List<String>> PAIRS =
      List.of(
          List.of("'boolean'", "boolean"),
          List.of("'int'", "int"),
          List.of("'int'", "long"),
          List.of("'long'", "long"),
          List.of("'float'", "float"),
          List.of("'double'", "double"),
          List.of("'string'", "string"),
          List.of("'bytes'", "binary"),
          List.of("'fixed', 'name': 'NAME', 'size': 3", "fixed[3]"),
          List.of("'bytes', " + DECIMAL, "decimal(9, 2)"),
          List.of("'bytes', " + DECIMAL, "decimal(18, 2)"),
          List.of("'bytes', " + DECIMAL, "decimal(24, 2)"),
          List.of("'fixed', 'name': 'NAME', 'size': 11, " + DECIMAL, "decimal(30, 2)"),
          List.of("'bytes', " + DECIMAL.replace("'scale': 2", "'scale': 3"), "decimal(12, 3)"),
          List.of("'int', 'logicalType': 'date'", "date"),
          List.of("'long', 'logicalType': 'time-micros'", "time"),
          List.of("'long', 'logicalType': 'timestamp-millis'", "timestamptz"),
          List.of("'long', 'logicalType': 'timestamp-micros'", "timestamptz"),
          List.of("'long', 'logicalType': 'timestamp-micros', 'adjust-to-utc': false", "timestamp"),
          List.of("'long', 'logicalType': 'local-timestamp-millis'", "timestamp"));

  private static final ConversionRules RULES =
      new ConversionRules(
          ConversionRules.UnmatchedField.FAIL,
          ConversionRules.UnmatchedColumn.IGNORE_UNMATCHED_COLUMN,
          new TimeConverters(
              ZoneId.of("Asia/Kolkata"),
              ZoneOffset.UTC,
              TimeFormat.ISO,
              TimeFormat.ISO,
              TimeFormat.ISO),
          warning -> {});

  @Test
  void agreesWithTheConvertersOnEveryRowAndEveryRejection(@TempDir Path folder) throws IOException {
    int packed = 0;
    int rejected = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<String> fields = new ArrayList<>();
      List<Types.NestedField> columns = new ArrayList<>();
      for (int i = random.nextInt(4); i >= 0; i--) {
        List<String> pair = pick(random, PAIRS);
        String type = "{'type': " + pair.get(0).replace("NAME", "t" + i) + "}";
        String union = pick(random, List.of("%s", "[%s]", "['null', %s]", "[%s, 'null']"));
        fields.add("{'name': 'F" + i + "', 'type': " + union.formatted(type) + "}");
        String column = (random.nextInt(6) == 0 ? pick(random, PAIRS) : pair).get(1);
        columns.add(
            Types.NestedField.of(
                i, random.nextBoolean(), "f" + i, Types.fromPrimitiveString(column)));
      }
      columns.add(Types.NestedField.optional(9, "added_later", Types.StringType.get()));
      Collections.shuffle(columns, random);
      Schema table = new Schema(columns);
      byte[] content = content("{'type': 'record', 'name': 'r', 'fields': " + fields + "}", random);

      List<Object> direct = read(content, table, true);
      List<Object> converted = read(content, table, false);

      assertThat(comparable(direct)).as("seed %d", seed).isEqualTo(comparable(converted));
      List<Record> rows = Lists.newArrayList(Iterables.filter(direct, Record.class));
      if (seed % 3 == 0 && !rows.isEmpty()) {
        assertThat(comparable(stored(rows, table, folder.resolve("" + seed))))
            .as("seed %d", seed)
            .isEqualTo(comparable(Iterables.filter(converted, Record.class)));
      }
      packed += Iterables.size(Iterables.filter(direct, PackedRow.class));
      rejected += direct.size() - rows.size();
    }
    assertThat(packed).isGreaterThan(5000);
    assertThat(rejected).isGreaterThan(1000);
  }

  @Test
  void recordsThatLackAColumnAreNotPassedWhereThatIsToBeReported() throws IOException {
    byte[] content =
        content(
            "{'type': 'record', 'name': 'r', 'fields': [{'name': 'small', 'type': 'int'}]}",
            new Random(1));
    Types.StructType table =
        Types.StructType.of(
            RandomRows.EVERY_TYPE.findField("small"), RandomRows.EVERY_TYPE.findField("text"));
    ConversionRules failing =
        new ConversionRules(
            ConversionRules.UnmatchedField.FAIL,
            ConversionRules.UnmatchedColumn.FAIL_UNMATCHED_COLUMN,
            new TimeConverters(
                ZoneOffset.UTC, ZoneOffset.UTC, TimeFormat.ISO, TimeFormat.ISO, TimeFormat.ISO),
            warning -> {});
    try (AvroSource source = new AvroSource(new ByteArrayInputStream(content), content.length)) {
      source.next();

      assertThat(source.passRows(table, failing, ChangeSink.NOWHERE)).isZero();
    }
    try (AvroSource source = new AvroSource(new ByteArrayInputStream(content), content.length)) {
      source.next();

      assertThat(source.passRows(table, RULES, ChangeSink.NOWHERE)).isPositive();
    }
  }

  /** Each record as its row, or as the reason for which it was rejected. */
  private static List<Object> read(byte[] content, Schema table, boolean direct)
      throws IOException {
    List<Object> outcomes = new ArrayList<>();
    ChangeSink sink = ChangeSink.rows(outcomes::add);
    RawChangeSink changes = new ChangeConverter(table.asStruct(), null, Set.of(), RULES).into(sink);
    try (AvroSource source = new AvroSource(new ByteArrayInputStream(content), content.length)) {
      for (RawRecord record = source.next(); record != null; record = source.next()) {
        try {
          changes.put(record, null, null);
        } catch (BadRecord bad) {
          outcomes.add(source.number() + ": " + bad.getMessage());
        }
        if (direct) {
          source.passRows(table.asStruct(), RULES, sink);
        }
      }
    }
    return outcomes;
  }

  private static List<Record> stored(List<Record> rows, Schema table, Path file)
      throws IOException {
    Map<String, String> zstd = Map.of("write.parquet.compression-codec", "zstd");
    try (ParquetAppender appender = new ParquetAppender(localOutput(file.toFile()), table, zstd)) {
      appender.addAll(rows);
    }
    try (CloseableIterable<Record> stored =
        Parquet.read(localInput(file.toFile()))
            .project(table)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(table, type))
            .build()) {
      return Lists.newArrayList(stored);
    }
  }

  private static List<Object> comparable(Iterable<?> outcomes) {
    return Streams.stream(outcomes).map(RandomRows::comparable).toList();
  }

  private static byte[] content(String json, Random random) throws IOException {
    org.apache.avro.Schema schema =
        IcebergLibrary.INSTANCE.parseAvroSchema(json.replace('\'', '"'));
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.setSyncInterval(256).create(schema, content);
      for (int i = 0; i < 100; i++) {
        writer.append(value(schema, random));
      }
    }
    return content.toByteArray();
  }

  private static Object value(org.apache.avro.Schema schema, Random random) {
    long number =
        random.nextInt(30) == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
    byte[] digits =
        BigInteger.valueOf(number).shiftLeft(random.nextInt(8) == 0 ? 10 : 0).toByteArray();
    return switch (schema.getType()) {
      case RECORD -> {
        GenericData.Record record = new GenericData.Record(schema);
        schema.getFields().forEach(f -> record.put(f.pos(), value(f.schema(), random)));
        yield record;
      }
      case UNION -> value(pick(random, schema.getTypes()), random);
      case BOOLEAN -> random.nextBoolean();
      case INT -> random.nextInt() >> random.nextInt(32);
      case LONG -> number;
      case FLOAT -> Float.intBitsToFloat((int) number);
      case DOUBLE -> Double.longBitsToDouble(number);
      case STRING ->
          random.nextInt(10) == 0
              ? new org.apache.avro.util.Utf8(digits)
              : pick(random, List.of("", "é😀", "\ufffd", "" + number));
      case BYTES -> ByteBuffer.wrap(random.nextInt(30) == 0 ? new byte[0] : digits);
      case FIXED -> {
        byte[] fixed = new byte[schema.getFixedSize()];
        int kept = Math.min(digits.length, fixed.length);
        Arrays.fill(fixed, (byte) (number < 0 ? -1 : 0));
        System.arraycopy(digits, 0, fixed, fixed.length - kept, kept);
        yield new GenericData.Fixed(schema, fixed);
      }
      default -> null;
    };
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
