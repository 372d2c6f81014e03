package io.icefloe.nifi.scan.read.avro;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.icefloe.nifi.io.AvroBlock;
import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.StoredValues;
import io.icefloe.nifi.scan.read.StructMatch;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import javax.annotation.Nullable;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Builds the readers that decode an Avro file's records into a table's types. */
final class AvroReaders {
  /** Reads one value. */
  interface Reader {
    @Nullable
    Object read(AvroBlock in);
  }

  private static final ImmutableMap<String, TimeUnit> UNITS =
      ImmutableMap.of(
          "millis",
          TimeUnit.MILLISECONDS,
          "micros",
          TimeUnit.MICROSECONDS,
          "nanos",
          TimeUnit.NANOSECONDS);

  private final FileColumns file;

  AvroReaders(FileColumns file) {
    this.file = file;
  }

  Reader record(@Nullable NestedField parent, StructType wanted, Schema stored) {
    List<Schema.Field> columns = stored.getFields();
    List<Integer> ids = new ArrayList<>();
    for (Schema.Field column : columns) {
      Object id = column.getObjectProp("field-id");
      ids.add(id == null ? null : Integer.valueOf(id.toString()));
    }
    StructMatch match =
        file.match(parent, wanted, Lists.transform(columns, Schema.Field::name), ids);
    Reader[] readers = new Reader[columns.size()];
    int[] fields = new int[columns.size()];
    for (int field : match.storedFields()) {
      int column = match.column(field);
      readers[column] = value(wanted.fields().get(field), columns.get(column).schema());
      fields[column] = field;
    }
    return in -> {
      Record record = match.newRecord();
      for (int i = 0; i < readers.length; i++) {
        if (readers[i] == null) {
          skip(columns.get(i).schema(), in);
        } else {
          record.set(fields[i], readers[i].read(in));
        }
      }
      return record;
    };
  }

  private Reader value(NestedField field, Schema stored) {
    if (stored.getType() == Schema.Type.NULL) {
      return in -> null;
    }
    if (stored.isUnion()) {
      Reader[] branches =
          stored.getTypes().stream().map(type -> value(field, type)).toArray(Reader[]::new);
      return in -> branches[in.readInt()].read(in);
    }
    Reader reader =
        field.type().isNestedType() ? nested(field, stored) : primitive(field.type(), stored);
    return in -> {
      if (reader == null) {
        throw file.misfit(field, stored);
      }
      try {
        return reader.read(in);
      } catch (ArithmeticException | DateTimeException e) {
        throw file.misfit(field, stored);
      }
    };
  }

  private @Nullable Reader nested(NestedField field, Schema stored) {
    List<NestedField> children = field.type().asNestedType().fields();
    switch (TypeKind.of(field.type()) + " as " + stored.getType()) {
      case "STRUCT as RECORD":
        return record(field, field.type().asStructType(), stored);
      case "LIST as ARRAY":
        Reader elements = value(children.get(0), stored.getElementType());
        return in -> {
          List<Object> list = new ArrayList<>();
          forEachItem(in, () -> list.add(elements.read(in)));
          return list;
        };
      case "MAP as MAP":
        return map(
            value(children.get(0), Schema.create(Schema.Type.STRING)),
            value(children.get(1), stored.getValueType()));
      case "MAP as ARRAY":
        // Avro's own maps have only text keys, so any other is a list of pairs.
        Schema pair = stored.getElementType();
        return pair.getType() == Schema.Type.RECORD && pair.getFields().size() == 2
            ? map(
                value(children.get(0), pair.getFields().get(0).schema()),
                value(children.get(1), pair.getFields().get(1).schema()))
            : null;
      default:
        return null;
    }
  }

  private static Reader map(Reader keys, Reader values) {
    return in -> {
      Map<Object, Object> map = new LinkedHashMap<>();
      forEachItem(in, () -> map.put(keys.read(in), values.read(in)));
      return map;
    };
  }

  /** Returns null if the type cannot be read from such a field. */
  private @Nullable Reader primitive(Type type, Schema stored) {
    TypeKind id = TypeKind.of(type);
    switch (stored.getType()) {
      case BOOLEAN:
        return id == TypeKind.BOOLEAN ? AvroBlock::readBoolean : null;
      case INT:
      case LONG:
        LongFunction<Object> number =
            number(type, Strings.nullToEmpty(stored.getProp("logicalType")));
        return number == null ? null : in -> number.apply(in.readLong());
      case FLOAT:
        if (id == TypeKind.DOUBLE) {
          return in -> (double) in.readFloat();
        }
        return id == TypeKind.FLOAT ? AvroBlock::readFloat : null;
      case DOUBLE:
        return id == TypeKind.DOUBLE ? AvroBlock::readDouble : null;
      case RECORD:
        return id == TypeKind.VARIANT ? variant(stored) : null;
      case ENUM:
        return id == TypeKind.STRING ? in -> stored.getEnumSymbols().get(in.readInt()) : null;
      case STRING:
      case BYTES:
      case FIXED:
        return bytes(type, stored);
      default:
        return null;
    }
  }

  private static @Nullable Reader variant(Schema stored) {
    List<String> parts =
        Lists.transform(stored.getFields(), part -> part.name() + " " + part.schema().getType());
    return parts.equals(
            ImmutableList.of(EncodedVariant.METADATA + " BYTES", EncodedVariant.VALUE + " BYTES"))
        ? in -> new EncodedVariant(in.readFixed(in.readInt()), in.readFixed(in.readInt()))
        : null;
  }

  private static @Nullable LongFunction<Object> number(Type type, String logical) {
    TypeKind id = TypeKind.of(type);
    if (logical.equals("date")) {
      return StoredValues.days(type);
    }
    TimeUnit unit = UNITS.get(StringUtils.substringAfterLast(logical, "-"));
    if (unit == null) {
      return StoredValues.whole(type);
    }
    return id == (logical.contains("timestamp") ? TypeKind.TIMESTAMP : TypeKind.TIME)
        ? StoredValues.time(type, unit)
        : null;
  }

  private @Nullable Reader bytes(Type type, Schema stored) {
    TypeKind id = TypeKind.of(type);
    if (stored.getLogicalType() instanceof LogicalTypes.Decimal) {
      int scale = ((LogicalTypes.Decimal) stored.getLogicalType()).getScale();
      return id != TypeKind.DECIMAL
          ? null
          : in ->
              StoredValues.rescale(
                  new BigDecimal(new BigInteger(in.readFixed(length(stored, in))), scale), type);
    }
    if (id == TypeKind.STRING || (id == TypeKind.UUID && stored.getType() == Schema.Type.STRING)) {
      return in -> {
        int length = length(stored, in);
        String text = file.text(in.bytes(), in.take(length), length);
        return id == TypeKind.STRING ? text : UUID.fromString(text);
      };
    }
    return StoredValues.isBytes(type)
        ? in -> StoredValues.bytes(type, in.readFixed(length(stored, in)))
        : null;
  }

  private static int length(Schema stored, AvroBlock in) {
    return stored.getType() == Schema.Type.FIXED ? stored.getFixedSize() : in.readInt();
  }

  private static void forEachItem(AvroBlock in, Runnable item) {
    int count = 0;
    for (int run = in.readCount(0); run > 0; run = in.readCount(count)) {
      for (int i = 0; i < run; i++, count++) {
        item.run();
      }
    }
  }

  private static void skip(Schema stored, AvroBlock in) {
    switch (stored.getType()) {
      case NULL:
        break;
      case UNION:
        skip(stored.getTypes().get(in.readInt()), in);
        break;
      case RECORD:
        stored.getFields().forEach(field -> skip(field.schema(), in));
        break;
      case ARRAY:
        forEachItem(in, () -> skip(stored.getElementType(), in));
        break;
      case MAP:
        forEachItem(
            in,
            () -> {
              in.take(in.readInt());
              skip(stored.getValueType(), in);
            });
        break;
      case FLOAT:
        in.take(Float.BYTES);
        break;
      case DOUBLE:
        in.take(Double.BYTES);
        break;
      case STRING:
      case BYTES:
      case FIXED:
        in.take(length(stored, in));
        break;
      default:
        in.readLong();
    }
  }
}
