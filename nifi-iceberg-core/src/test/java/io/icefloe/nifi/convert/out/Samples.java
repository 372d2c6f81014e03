package io.icefloe.nifi.convert.out;

import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** A row with one awkward value of each kind. */
final class Samples {
  static final Schema POINT = new Schema(optional(20, "x y", Types.DateType.get()));
  static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.IntegerType.get()),
          optional(2, "ratio", Types.FloatType.get()),
          optional(3, "price", Types.DecimalType.of(20, 2)),
          optional(4, "day", Types.DateType.get()),
          optional(5, "time", Types.TimeType.get()),
          optional(6, "wall", Types.TimestampType.withoutZone()),
          optional(7, "at", Types.TimestampType.withZone()),
          optional(8, "guid", Types.UUIDType.get()),
          optional(9, "code", Types.FixedType.ofLength(2)),
          optional(10, "blob", Types.BinaryType.get()),
          optional(11, "point", POINT.asStruct()),
          optional(12, "list", Types.ListType.ofOptional(21, Types.DoubleType.get())),
          optional(
              13,
              "named",
              Types.MapType.ofOptional(22, 23, Types.StringType.get(), Types.BooleanType.get())),
          optional(
              14,
              "dated",
              Types.MapType.ofRequired(24, 25, Types.DateType.get(), Types.LongType.get())));

  static final Record ROW =
      row(
          SCHEMA,
          7,
          0.1f,
          new BigDecimal("-1.50"),
          LocalDate.parse("2024-03-10"),
          LocalTime.parse("01:02:03.456789"),
          LocalDateTime.parse("2024-03-01T10:00:00.123456"),
          OffsetDateTime.parse("1969-12-31T23:59:59.999999Z"),
          new UUID(1, 2),
          new byte[] {1, -1},
          ByteBuffer.wrap(new byte[] {0, 65, 66, 0}, 1, 2),
          row(POINT, LocalDate.parse("1970-01-02")),
          Arrays.asList(1.5, null),
          Map.of("k\"", true),
          Map.of(LocalDate.parse("1970-01-03"), 9L));

  private Samples() {}

  static byte[] write(OutputFormat format, List<Record> rows) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (RowOutput output = format.open(content, Map.of("fragment.identifier", "a"))) {
      rows.forEach(output::write);
      output.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return content.toByteArray();
  }

  static DataFileStream<GenericRecord> readAvro(byte[] content) throws IOException {
    return new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>());
  }
}
