package io.icefloe.nifi.scan.read.orc;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.StoredValues;
import io.icefloe.nifi.scan.read.StructMatch;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;

/** Builds the readers that take rows out of an ORC file's column vectors. */
final class OrcReaders {
  /** Reads the value in one row of a vector. */
  interface Reader {
    @Nullable
    Object read(ColumnVector vector, int row);
  }

  private final FileColumns file;
  private final boolean[] included;

  OrcReaders(TypeDescription schema, FileColumns file) {
    this.file = file;
    this.included = new boolean[schema.getMaximumId() + 1];
    included[0] = true;
  }

  /** Which of the file's columns the readers built so far need, by ORC's own numbers. */
  boolean[] included() {
    return included;
  }

  StructMatch match(@Nullable NestedField parent, StructType wanted, TypeDescription stored) {
    List<Integer> ids = new ArrayList<>();
    for (TypeDescription column : stored.getChildren()) {
      String id = column.getAttributeValue("iceberg.id");
      ids.add(id == null ? null : Integer.valueOf(id));
    }
    return file.match(parent, wanted, stored.getFieldNames(), ids);
  }

  Reader record(StructType wanted, StructMatch match, TypeDescription stored) {
    int[] fields = match.storedFields();
    int[] columns = Arrays.stream(fields).map(match::column).toArray();
    Reader[] readers = new Reader[fields.length];
    Arrays.setAll(
        readers, i -> field(wanted.fields().get(fields[i]), stored.getChildren().get(columns[i])));
    return (vector, row) -> {
      Record record = match.newRecord();
      for (int i = 0; i < fields.length; i++) {
        record.set(
            fields[i], readers[i].read(((StructColumnVector) vector).fields[columns[i]], row));
      }
      return record;
    };
  }

  private Reader field(NestedField field, TypeDescription stored) {
    included[stored.getId()] = true;
    Reader value =
        field.type().isNestedType() ? nested(field, stored) : primitive(field.type(), stored);
    return (vector, index) -> {
      int row = vector.isRepeating ? 0 : index;
      if (!vector.noNulls && vector.isNull[row]) {
        return null;
      }
      if (value == null) {
        throw file.misfit(field, stored);
      }
      try {
        return value.read(vector, row);
      } catch (ArithmeticException | DateTimeException e) {
        throw file.misfit(field, stored);
      }
    };
  }

  private @Nullable Reader nested(NestedField field, TypeDescription stored) {
    List<NestedField> children = field.type().asNestedType().fields();
    if (field.type().isStructType() && stored.getCategory() == Category.STRUCT) {
      StructType wanted = field.type().asStructType();
      return record(wanted, match(field, wanted, stored), stored);
    }
    if (field.type().isListType() && stored.getCategory() == Category.LIST) {
      return list(field(children.get(0), stored.getChildren().get(0)));
    }
    if (field.type().isMapType() && stored.getCategory() == Category.MAP) {
      return map(
          field(children.get(0), stored.getChildren().get(0)),
          field(children.get(1), stored.getChildren().get(1)));
    }
    return null;
  }

  private static Reader list(Reader elements) {
    return (vector, row) -> {
      ListColumnVector lists = (ListColumnVector) vector;
      List<Object> list = new ArrayList<>();
      for (int i = 0; i < lists.lengths[row]; i++) {
        list.add(elements.read(lists.child, (int) lists.offsets[row] + i));
      }
      return list;
    };
  }

  private static Reader map(Reader keys, Reader values) {
    return (vector, row) -> {
      MapColumnVector maps = (MapColumnVector) vector;
      Map<Object, Object> map = new LinkedHashMap<>();
      for (int i = 0; i < maps.lengths[row]; i++) {
        int entry = (int) maps.offsets[row] + i;
        map.put(keys.read(maps.keys, entry), values.read(maps.values, entry));
      }
      return map;
    };
  }

  /** Returns null if the type cannot be read from such a column. */
  private @Nullable Reader primitive(Type type, TypeDescription stored) {
    TypeKind id = TypeKind.of(type);
    switch (stored.getCategory()) {
      case BOOLEAN:
        return id == TypeKind.BOOLEAN ? longs(value -> value != 0) : null;
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        LongFunction<Object> number =
            id == TypeKind.TIME
                ? StoredValues.time(type, TimeUnit.MICROSECONDS)
                : StoredValues.whole(type);
        return number == null ? null : longs(number);
      case DATE:
        LongFunction<Object> days = StoredValues.days(type);
        return days == null ? null : longs(days);
      case STRUCT:
        return id == TypeKind.VARIANT ? variant(stored) : null;
      case FLOAT:
      case DOUBLE:
        if (id == TypeKind.FLOAT && stored.getCategory() == Category.FLOAT) {
          return (vector, row) -> (float) ((DoubleColumnVector) vector).vector[row];
        }
        return id == TypeKind.DOUBLE
            ? (vector, row) -> ((DoubleColumnVector) vector).vector[row]
            : null;
      case DECIMAL:
        return id == TypeKind.DECIMAL ? decimals(type) : null;
      case TIMESTAMP:
      case TIMESTAMP_INSTANT:
        return id == TypeKind.TIMESTAMP ? timestamps(type) : null;
      case STRING:
      case CHAR:
      case VARCHAR:
      case BINARY:
        return id == TypeKind.STRING || StoredValues.isBytes(type) ? bytes(type) : null;
      default:
        return null;
    }
  }

  private @Nullable Reader variant(TypeDescription stored) {
    if (!stored
        .getFieldNames()
        .equals(ImmutableList.of(EncodedVariant.METADATA, EncodedVariant.VALUE))) {
      return null;
    }
    Reader[] parts = new Reader[2];
    Arrays.setAll(
        parts,
        i ->
            field(
                NestedField.required(i, stored.getFieldNames().get(i), Types.BinaryType.get()),
                stored.getChildren().get(i)));
    return (vector, row) -> {
      ColumnVector[] vectors = ((StructColumnVector) vector).fields;
      return new EncodedVariant(
          ByteBuffers.toByteArray((ByteBuffer) parts[0].read(vectors[0], row)),
          ByteBuffers.toByteArray((ByteBuffer) parts[1].read(vectors[1], row)));
    };
  }

  private static Reader longs(LongFunction<Object> decoder) {
    return (vector, row) -> decoder.apply(((LongColumnVector) vector).vector[row]);
  }

  private static Reader decimals(Type type) {
    return (vector, row) ->
        StoredValues.rescale(
            ((DecimalColumnVector) vector).vector[row].getHiveDecimal().bigDecimalValue(), type);
  }

  /** Hive's timestamp has no zone. Under a timestamptz column, its clock time is taken as UTC. */
  private static Reader timestamps(Type type) {
    TimestampCodec codec = TimestampCodec.of(type);
    return (vector, row) -> {
      TimestampColumnVector times = (TimestampColumnVector) vector;
      return StoredValues.timestamp(codec, Math.floorDiv(times.time[row], 1000L), times.nanos[row]);
    };
  }

  private Reader bytes(Type type) {
    boolean text = TypeKind.of(type) == TypeKind.STRING;
    return (vector, row) -> {
      BytesColumnVector values = (BytesColumnVector) vector;
      int start = values.start[row];
      return text
          ? file.text(values.vector[row], start, values.length[row])
          : StoredValues.bytes(
              type, Arrays.copyOfRange(values.vector[row], start, start + values.length[row]));
    };
  }
}
