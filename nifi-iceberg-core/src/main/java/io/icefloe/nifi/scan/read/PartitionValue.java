package io.icefloe.nifi.scan.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;

/** One partition of one spec, as an immutable value. It holds Iceberg's internal Java types. */
public final class PartitionValue implements StructLike {
  private final PartitionSpec spec;
  private final Object[] values;

  public PartitionValue(PartitionSpec spec, StructLike tuple) {
    this(spec, new Object[spec.fields().size()]);
    Arrays.setAll(values, i -> tuple.get(i, Object.class));
  }

  private PartitionValue(PartitionSpec spec, Object[] values) {
    this.spec = spec;
    this.values = values;
  }

  public PartitionSpec spec() {
    return spec;
  }

  /**
   * The top-level columns of {@code schema} that this partition fixes, by field id, as generic
   * values. Files imported from Hive do not hold these columns.
   */
  public Map<Integer, Object> constants(Schema schema) {
    Map<Integer, Object> constants = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      PartitionField field = spec.fields().get(i);
      NestedField column = schema.asStruct().field(field.sourceId());
      if (column != null && field.transform().isIdentity()) {
        constants.put(column.fieldId(), generic(i, column.type()));
      }
    }
    return constants;
  }

  /**
   * The value at a position, as a generic value of {@code type}. An old snapshot's schema may have
   * int or float where the table has since been widened, so the value may be narrowed again.
   */
  public @Nullable Object generic(int position, Type type) {
    Object value = get(position, Object.class);
    if (value == null) {
      return null;
    }
    switch (TypeKind.of(type)) {
      case INTEGER:
        return ((Number) value).intValue();
      case FLOAT:
        return ((Number) value).floatValue();
      case TIMESTAMP:
        return TimestampCodec.of(type).value((Long) value);
      case FIXED:
        return ByteBuffers.toByteArray((ByteBuffer) value);
      default:
        return IdentityPartitionConverters.convertConstant(type, value);
    }
  }

  /** Each value in Iceberg's binary form, as Base64: exact for every type, NaN included. */
  public ArrayNode toJson() {
    ArrayNode json = JsonNodeFactory.instance.arrayNode();
    List<NestedField> fields = spec.partitionType().fields();
    for (int i = 0; i < values.length; i++) {
      ByteBuffer bytes = Conversions.toByteBuffer(fields.get(i).type(), values[i]);
      json.add(
          bytes == null
              ? null
              : Base64.getEncoder().encodeToString(ByteBuffers.toByteArray(bytes)));
    }
    return json;
  }

  public static PartitionValue fromJson(JsonNode json, PartitionSpec spec) {
    List<NestedField> fields = spec.partitionType().fields();
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      if (!json.required(i).isNull()) {
        ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(json.get(i).asText()));
        Object value = Conversions.fromByteBuffer(fields.get(i).type(), bytes);
        values[i] = value instanceof CharSequence ? value.toString() : value;
      }
    }
    return new PartitionValue(spec, values);
  }

  @Override
  public int size() {
    return values.length;
  }

  @Override
  public <T> T get(int position, Class<T> type) {
    Object value = values[position];
    return type.cast(value instanceof ByteBuffer ? ((ByteBuffer) value).duplicate() : value);
  }

  @Override
  public <T> void set(int position, T value) {
    throw new UnsupportedOperationException("A partition is immutable");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PartitionValue
        && spec.specId() == ((PartitionValue) other).spec.specId()
        && Arrays.equals(values, ((PartitionValue) other).values);
  }

  @Override
  public int hashCode() {
    return 31 * spec.specId() + Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return spec.specId() + ":" + Arrays.toString(values);
  }
}
