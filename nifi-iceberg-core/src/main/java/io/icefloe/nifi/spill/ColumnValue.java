package io.icefloe.nifi.spill;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Takes one column, or a transform of it, from rows, in the form that Iceberg's metadata uses:
 * counts since 1970 instead of {@code java.time} values, and buffers instead of arrays.
 */
public final class ColumnValue {
  private final int[] path;
  private final Function<Object, Object> conversion;
  private final Type type;

  private ColumnValue(int[] path, Function<Object, Object> conversion, Type type) {
    this.path = path;
    this.conversion = conversion;
    this.type = type;
  }

  public static ColumnValue of(Schema rowSchema, int fieldId) {
    List<Integer> path = new ArrayList<>();
    Preconditions.checkArgument(
        find(rowSchema.asStruct(), fieldId, path), "No field %s in %s", fieldId, rowSchema);
    Type type = rowSchema.findType(fieldId);
    return new ColumnValue(Ints.toArray(path), conversion(type), type);
  }

  @SuppressWarnings("unchecked")
  public static ColumnValue of(Schema rowSchema, int fieldId, Transform<?, ?> transform) {
    if (transform.equals(Transforms.alwaysNull())) {
      // The void transform is what remains of a removed partition field. Its source column may have
      // been dropped too, so it is not looked up.
      return new ColumnValue(new int[0], value -> null, Types.IntegerType.get());
    }
    if (transform instanceof UnknownTransform) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "it is partitioned or sorted by the transform \""
              + transform
              + "\", which this bundle does not"
              + " know, so it can be read but not written here.");
    }
    ColumnValue source = of(rowSchema, fieldId);
    return new ColumnValue(
        source.path,
        source.conversion.andThen(((Transform<Object, Object>) transform).bind(source.type)),
        transform.getResultType(source.type));
  }

  Type type() {
    return type;
  }

  /** The value, which is null also where an enclosing struct is. */
  public @Nullable Object in(Record row) {
    Object value = row;
    for (int position : path) {
      value = ((Record) value).get(position);
      if (value == null) {
        return null;
      }
    }
    return conversion.apply(value);
  }

  private static boolean find(Types.StructType struct, int fieldId, List<Integer> path) {
    List<Types.NestedField> fields = struct.fields();
    for (int i = 0; i < fields.size(); i++) {
      Type type = fields.get(i).type();
      if (fields.get(i).fieldId() == fieldId
          || (type.isStructType() && find(type.asStructType(), fieldId, path))) {
        path.add(0, i);
        return true;
      }
    }
    return false;
  }

  /** Turns a generic value of a type into the form that Iceberg's metadata uses. */
  public static Function<Object, Object> conversion(Type type) {
    switch (TypeKind.of(type)) {
      case DATE:
        return value -> DateTimeUtil.daysFromDate((LocalDate) value);
      case TIME:
        return value -> DateTimeUtil.microsFromTime((LocalTime) value);
      case TIMESTAMP:
        return TimestampCodec.of(type)::count;
      case FIXED:
        return value -> ByteBuffer.wrap((byte[]) value);
      default:
        return value -> value;
    }
  }
}
