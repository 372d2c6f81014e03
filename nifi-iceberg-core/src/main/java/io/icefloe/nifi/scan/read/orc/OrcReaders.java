package io.icefloe.nifi.scan.read.orc;

import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.StoredValues;
import io.icefloe.nifi.scan.read.StructMatch;
import java.time.DateTimeException;
import java.time.LocalDate;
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
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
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
    Type.TypeID id = type.typeId();
    switch (stored.getCategory()) {
      case BOOLEAN:
        return id == Type.TypeID.BOOLEAN ? longs(value -> value != 0) : null;
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        LongFunction<Object> number =
            id == Type.TypeID.TIME
                ? StoredValues.time(type, TimeUnit.MICROSECONDS)
                : StoredValues.whole(type);
        return number == null ? null : longs(number);
      case DATE:
        return id == Type.TypeID.DATE ? longs(LocalDate::ofEpochDay) : null;
      case FLOAT:
      case DOUBLE:
        if (id == Type.TypeID.FLOAT && stored.getCategory() == Category.FLOAT) {
          return (vector, row) -> (float) ((DoubleColumnVector) vector).vector[row];
        }
        return id == Type.TypeID.DOUBLE
            ? (vector, row) -> ((DoubleColumnVector) vector).vector[row]
            : null;
      case DECIMAL:
        return id == Type.TypeID.DECIMAL ? decimals(type) : null;
      case TIMESTAMP:
      case TIMESTAMP_INSTANT:
        return id == Type.TypeID.TIMESTAMP ? timestamps(type) : null;
      case STRING:
      case CHAR:
      case VARCHAR:
      case BINARY:
        return id == Type.TypeID.STRING || StoredValues.isBytes(type) ? bytes(type) : null;
      default:
        return null;
    }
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
    LongFunction<Object> decoder = StoredValues.time(type, TimeUnit.MICROSECONDS);
    return (vector, row) -> {
      TimestampColumnVector times = (TimestampColumnVector) vector;
      return decoder.apply(
          Math.floorDiv(times.time[row], 1000L) * 1_000_000 + times.nanos[row] / 1000);
    };
  }

  private Reader bytes(Type type) {
    boolean text = type.typeId() == Type.TypeID.STRING;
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
