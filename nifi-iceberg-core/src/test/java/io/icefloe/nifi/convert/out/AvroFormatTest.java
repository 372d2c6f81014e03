package io.icefloe.nifi.convert.out;

import static io.icefloe.nifi.convert.out.Samples.ROW;
import static io.icefloe.nifi.convert.out.Samples.SCHEMA;
import static io.icefloe.nifi.convert.out.Samples.readAvro;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.icefloe.nifi.testing.RandomRows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.avro.AvroReaderWithEmbeddedSchema;
import org.apache.nifi.serialization.RecordReader;
import org.junit.jupiter.api.Test;

class AvroFormatTest {
  private static byte[] write(Schema schema, TypeMapping mapping, List<Record> rows) {
    return Samples.write(OutputFormat.avro(OutputColumns.parse(null, schema), mapping), rows);
  }

  @Test
  void avrosOwnReaderGetsEveryValueBack() throws IOException {
    List<Record> rows = new RandomRows(1).rows(RandomRows.EVERY_TYPE, 2000);

    var file = readAvro(write(RandomRows.EVERY_TYPE, TypeMapping.NATIVE, rows));
    Schema stated = SchemaParser.fromJson(file.getMetaString(AvroFormat.SCHEMA_KEY));

    assertThat(stated.asStruct()).isEqualTo(RandomRows.EVERY_TYPE.asStruct());
    assertThat(Lists.newArrayList(file.iterator()))
        .map(avro -> RandomRows.comparable(generic(stated.asStruct(), avro)))
        .isEqualTo(rows.stream().map(RandomRows::comparable).toList());
  }

  @Test
  void keepsTimesFarFromNow() throws IOException {
    Record row =
        ROW.copy(
            "day",
            LocalDate.parse("1582-10-10"),
            "wall",
            LocalDateTime.parse("0001-01-01T00:00:00.000001"),
            "at",
            OffsetDateTime.parse("9999-12-31T23:59:59.999999Z"));

    GenericRecord read = readAvro(write(SCHEMA, TypeMapping.NATIVE, List.of(row))).next();

    assertThat(List.of(read.get("day"), read.get("wall"), read.get("at")))
        .containsExactly(-141_432, -62_135_596_799_999_999L, 253_402_300_799_999_999L);
  }

  @Test
  void nifisReaderReadsIt() throws Exception {
    byte[] content = write(SCHEMA, TypeMapping.NATIVE, List.of(ROW, row(SCHEMA, 8)));
    try (RecordReader reader =
        new AvroReaderWithEmbeddedSchema(new ByteArrayInputStream(content))) {
      assertThat(reader.nextRecord().toMap())
          .containsEntry("price", new BigDecimal("-1.50"))
          .containsEntry("day", java.sql.Date.valueOf("2024-03-10"))
          .containsEntry("at", new Timestamp(0))
          .containsEntry("wall", 1_709_287_200_123_456L)
          .containsEntry("guid", new UUID(1, 2))
          .containsEntry("blob", new Object[] {(byte) 65, (byte) 66})
          .containsEntry("list", new Object[] {1.5, null})
          .containsEntry("named", Map.of("k\"", true));
      assertThat(reader.nextRecord().getValues()).containsOnly(8, null);
      assertThat(reader.nextRecord()).isNull();
    }
  }

  @Test
  void namesThatAvroCannotSpellStayDistinctAndRecoverable() throws IOException {
    Type text = Types.StringType.get();
    Schema schema =
        new Schema(
            optional(1, "a b", text),
            optional(2, "a_b", text),
            optional(3, "a-b", text),
            optional(4, "1st", text),
            optional(5, "总额", text));

    var file = readAvro(write(schema, TypeMapping.NATIVE, List.of()));

    assertThat(file.getSchema().getFields())
        .map(field -> field.name())
        .containsExactly("a_b_2", "a_b", "a_b_3", "_1st", "总额");
    assertThat(SchemaParser.fromJson(file.getMetaString(AvroFormat.SCHEMA_KEY)).asStruct())
        .isEqualTo(schema.asStruct());
    assertThat(file.hasNext()).isFalse();
  }

  @Test
  void textTimesKeepsEveryDigitAtEveryDepth() throws IOException {
    assertThat(readAvro(write(SCHEMA, TypeMapping.TEXT_TIMES, List.of(ROW))).next().toString())
        .contains(
            "\"day\": \"2024-03-10\", \"time\": \"01:02:03.456789\"",
            "\"wall\": \"2024-03-01T10:00:00.123456\", \"at\": \"1969-12-31T23:59:59.999999Z\"",
            "\"point\": {\"x_y\": \"1970-01-02\"}",
            "\"dated\": {\"1970-01-03\": 9}");
  }

  @Test
  void flatLeavesNoNestedOrBinaryColumn() throws IOException {
    Record row = ROW.copy("list", Arrays.asList(1.5, null, Double.NaN));

    GenericRecord read = readAvro(write(SCHEMA, TypeMapping.FLAT, List.of(row))).next();

    assertThat(List.of("id", "ratio", "price", "day"))
        .map(read::get)
        .containsExactly(7L, 0.1, -1.5, 19_792);
    assertThat(List.of("code", "blob", "point", "list", "named", "dated"))
        .map(name -> read.get(name).toString())
        .containsExactly(
            "Af8=",
            "QUI=",
            "{\"x y\":\"1970-01-02\"}",
            "[1.5,null,\"NaN\"]",
            "{\"k\\\"\":true}",
            "{\"1970-01-03\":9}");
  }

  @Test
  void splitThatIsEmittedAgainHasTheSameBytes() {
    byte[] first = write(SCHEMA, TypeMapping.NATIVE, List.of(ROW));

    assertThat(write(SCHEMA, TypeMapping.NATIVE, List.of(ROW.copy()))).isEqualTo(first);
  }

  @Test
  void nullInARequiredColumnIsNamed() {
    assertThatThrownBy(() -> write(SCHEMA, TypeMapping.NATIVE, List.of(row(SCHEMA))))
        .hasMessageContaining("required field id is null");
  }

  private static Object generic(Type type, Object avro) {
    if (avro == null) {
      return null;
    }
    return switch (type.typeId()) {
      case DATE -> LocalDate.ofEpochDay((Integer) avro);
      case TIME -> LocalTime.ofNanoOfDay((Long) avro * 1000);
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromMicros((Long) avro)
              : DateTimeUtil.timestampFromMicros((Long) avro);
      case STRING -> avro.toString();
      case UUID -> UUID.fromString(avro.toString());
      case DECIMAL ->
          new BigDecimal(
              new BigInteger(((ByteBuffer) avro).array()), ((Types.DecimalType) type).scale());
      case STRUCT -> {
        Record row = org.apache.iceberg.data.GenericRecord.create(type.asStructType());
        for (NestedField field : type.asStructType().fields()) {
          row.setField(
              field.name(), generic(field.type(), ((GenericRecord) avro).get(field.name())));
        }
        yield row;
      }
      case LIST ->
          ((List<?>) avro)
              .stream().map(item -> generic(type.asListType().elementType(), item)).toList();
      case MAP -> {
        Map<Object, Object> map = new HashMap<>();
        for (Object entry : (List<?>) avro) {
          Record pair = (Record) generic(Types.StructType.of(type.asMapType().fields()), entry);
          map.put(pair.get(0), pair.get(1));
        }
        yield map;
      }
      default -> avro;
    };
  }
}
