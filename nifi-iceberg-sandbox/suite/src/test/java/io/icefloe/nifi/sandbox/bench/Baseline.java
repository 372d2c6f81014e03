package io.icefloe.nifi.sandbox.bench;

import com.google.common.collect.Maps;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;

/**
 * The straightforward connector: Iceberg's generic reader and writer joined to NiFi's record
 * services. Converters are chosen once per column, and it is spared the cost of a session.
 */
final class Baseline {
  private static final int BUFFER = 1 << 16;

  private Baseline() {}

  static RecordSchema recordSchema(Schema schema) {
    return recordSchema(schema.asStruct());
  }

  private static RecordSchema recordSchema(Types.StructType struct) {
    return new SimpleRecordSchema(
        struct.fields().stream().map(c -> new RecordField(c.name(), dataType(c.type()))).toList());
  }

  static Path scan(
      Table table, Expression filter, RecordSetWriterFactory writers, ComponentLog log, Path to)
      throws Exception {
    table.refresh();
    List<Types.NestedField> columns = table.schema().columns();
    String[] names = columns.stream().map(Types.NestedField::name).toArray(String[]::new);
    List<UnaryOperator<Object>> converters = columns.stream().map(c -> toNifi(c.type())).toList();
    RecordSchema schema = writers.getSchema(Map.of(), recordSchema(table.schema()));
    try (OutputStream out = Rig.appendTo(to);
        RecordSetWriter writer = writers.createWriter(log, schema, out, Map.of());
        CloseableIterable<Record> rows =
            IcebergGenerics.read(table).where(filter).reuseContainers().build()) {
      writer.beginRecordSet();
      for (Record row : rows) {
        Map<String, Object> values = Maps.newHashMapWithExpectedSize(names.length);
        for (int i = 0; i < names.length; i++) {
          Object value = row.get(i);
          values.put(names[i], value == null ? null : converters.get(i).apply(value));
        }
        writer.write(new MapRecord(schema, values));
      }
      writer.finishRecordSet();
    }
    return to;
  }

  /** Writes and commits one FlowFile. */
  static void put(Table table, Path content, RecordReaderFactory readers, ComponentLog log)
      throws Exception {
    table.refresh();
    List<Types.NestedField> columns = table.schema().columns();
    String[] names = columns.stream().map(Types.NestedField::name).toArray(String[]::new);
    List<UnaryOperator<Object>> converters =
        columns.stream().map(c -> toIceberg(c.type())).toList();
    Record row = GenericRecord.create(table.schema());
    TaskWriter<Record> writer = Tables.writer(table);
    try (InputStream in = new BufferedInputStream(Files.newInputStream(content), BUFFER);
        RecordReader reader = readers.createRecordReader(Map.of(), in, Files.size(content), log)) {
      for (var record = reader.nextRecord(); record != null; record = reader.nextRecord()) {
        for (int i = 0; i < names.length; i++) {
          Object value = record.getValue(names[i]);
          row.set(i, value == null ? null : converters.get(i).apply(value));
        }
        writer.write(row);
      }
    }
    AppendFiles append = table.newAppend();
    Arrays.stream(writer.dataFiles()).forEach(append::appendFile);
    append.commit();
  }

  private static DataType dataType(Type type) {
    if (type instanceof Types.DecimalType decimal) {
      return RecordFieldType.DECIMAL.getDecimalDataType(decimal.precision(), decimal.scale());
    }
    if (type.isNestedType()) {
      return switch (type.typeId()) {
        case STRUCT -> RecordFieldType.RECORD.getRecordDataType(recordSchema(type.asStructType()));
        case LIST ->
            RecordFieldType.ARRAY.getArrayDataType(dataType(type.asListType().elementType()));
        default -> RecordFieldType.MAP.getMapDataType(dataType(type.asMapType().valueType()));
      };
    }
    String name = type.typeId() == Type.TypeID.INTEGER ? "INT" : type.typeId().name();
    return RecordFieldType.valueOf(name).getDataType();
  }

  private static UnaryOperator<Object> toNifi(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> {
        RecordSchema schema = recordSchema(type.asStructType());
        List<String> names = schema.getFieldNames();
        List<UnaryOperator<Object>> fields = members(type, Baseline::toNifi);
        yield value -> {
          Map<String, Object> values = Maps.newHashMapWithExpectedSize(fields.size());
          for (int i = 0; i < fields.size(); i++) {
            values.put(names.get(i), fields.get(i).apply(((Record) value).get(i)));
          }
          return new MapRecord(schema, values);
        };
      }
      case LIST -> {
        UnaryOperator<Object> element = members(type, Baseline::toNifi).get(0);
        yield value -> {
          Object[] elements = ((List<?>) value).toArray();
          Arrays.setAll(elements, i -> element.apply(elements[i]));
          return elements;
        };
      }
      case DATE -> value -> java.sql.Date.valueOf((LocalDate) value);
      case TIMESTAMP -> value -> java.sql.Timestamp.from(((OffsetDateTime) value).toInstant());
      default -> value -> value;
    };
  }

  private static UnaryOperator<Object> toIceberg(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> {
        GenericRecord empty = GenericRecord.create(type.asStructType());
        List<Types.NestedField> columns = type.asStructType().fields();
        List<UnaryOperator<Object>> fields = members(type, Baseline::toIceberg);
        yield value -> {
          Record struct = empty.copy();
          for (int i = 0; i < fields.size(); i++) {
            struct.set(i, fields.get(i).apply(((MapRecord) value).getValue(columns.get(i).name())));
          }
          return struct;
        };
      }
      case LIST -> {
        UnaryOperator<Object> element = members(type, Baseline::toIceberg).get(0);
        yield value -> {
          List<Object> elements = Arrays.asList((Object[]) value);
          elements.replaceAll(element);
          return elements;
        };
      }
      case DATE -> value -> ((java.sql.Date) value).toLocalDate();
      case TIMESTAMP -> value -> ((java.sql.Timestamp) value).toInstant().atOffset(ZoneOffset.UTC);
      case DECIMAL -> value -> ((BigDecimal) value).setScale(((Types.DecimalType) type).scale());
      default -> value -> value;
    };
  }

  /**
   * The converters of a nested type's fields, which pass nulls on. The workloads' maps hold
   * strings, and need none.
   */
  private static List<UnaryOperator<Object>> members(
      Type type, Function<Type, UnaryOperator<Object>> converters) {
    return type.asNestedType().fields().stream()
        .map(field -> converters.apply(field.type()))
        .<UnaryOperator<Object>>map(
            converter -> value -> value == null ? null : converter.apply(value))
        .toList();
  }
}
