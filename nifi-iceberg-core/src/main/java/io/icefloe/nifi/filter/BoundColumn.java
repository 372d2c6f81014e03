package io.icefloe.nifi.filter;

import com.google.common.collect.Ordering;
import com.google.common.io.BaseEncoding;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.table.EpochMicros;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;

/** A column that a filter names, and SQL's order of its stored values. */
public final class BoundColumn {
  private static final String SETTING = "the filter";
  private static final Comparator<UUID> UNSIGNED_UUIDS =
      Comparator.comparing(UUID::getMostSignificantBits, Long::compareUnsigned)
          .thenComparing(UUID::getLeastSignificantBits, Long::compareUnsigned);

  private final NestedField field;
  private final String name;
  private final boolean nested;
  private final Comparator<Object> order;

  private BoundColumn(Schema schema, NestedField field) {
    this.field = field;
    this.name = schema.findColumnName(field.fieldId());
    this.nested = schema.asStruct().field(field.fieldId()) == null;
    this.order = order(field.type());
  }

  static BoundColumn find(Schema schema, List<String> path) {
    NestedField dotted = Columns.find(schema.asStruct(), String.join(".", path));
    if (dotted != null) {
      return new BoundColumn(schema, dotted);
    }
    NestedField field = Columns.require(schema.asStruct(), path.get(0), SETTING);
    for (String part : path.subList(1, path.size())) {
      if (!field.type().isStructType()) {
        throw Fault.permanent(
            String.format(
                "the filter names %s, but %s is a %s. Only the fields of a struct can be named.",
                String.join(".", path), field.name(), field.type()));
      }
      field = Columns.require(field.type().asStructType(), part, SETTING);
    }
    return new BoundColumn(schema, field);
  }

  private static Comparator<Object> order(Type type) {
    switch (type.typeId()) {
      case FLOAT:
      case DOUBLE:
        // Adding zero turns -0.0 into 0.0. NaN equals itself and is above all else.
        return Comparator.comparingDouble(value -> ((Number) value).doubleValue() + 0.0);
      case UUID:
        return Comparator.comparing(UUID.class::cast, UNSIGNED_UUIDS);
      case STRUCT:
      case LIST:
      case MAP:
        // Only ever checked for null.
        return Ordering.allEqual();
      default:
        return Comparators.forType(type.asPrimitiveType());
    }
  }

  public int id() {
    return field.fieldId();
  }

  public Type type() {
    return field.type();
  }

  /** The name that Iceberg's expressions know. */
  public String name() {
    return name;
  }

  public boolean isNested() {
    return nested;
  }

  public boolean isNeverNull() {
    return !nested && field.isRequired();
  }

  public boolean isFloating() {
    return type().typeId() == Type.TypeID.FLOAT || type().typeId() == Type.TypeID.DOUBLE;
  }

  public int compare(Object left, Object right) {
    return order.compare(left, right);
  }

  /** Turns a generic value into its stored form. */
  UnaryOperator<Object> toStored() {
    switch (type().typeId()) {
      case DATE:
        return value -> (int) ((LocalDate) value).toEpochDay();
      case TIME:
        return value -> DateTimeUtil.microsFromTime((LocalTime) value);
      case TIMESTAMP:
        // An INT96 column is read with an offset whatever the table says.
        return value ->
            value instanceof LocalDateTime
                ? EpochMicros.of((LocalDateTime) value)
                : EpochMicros.of(((OffsetDateTime) value).toInstant());
      case FIXED:
        return value -> ByteBuffer.wrap((byte[]) value);
      default:
        return value -> value;
    }
  }

  /** A stored value as a SQL literal. */
  String show(Object value) {
    switch (type().typeId()) {
      case DATE:
        return "DATE '" + DateTimeUtil.dateFromDays((Integer) value) + "'";
      case TIME:
        return "TIME '" + DateTimeUtil.timeFromMicros((Long) value) + "'";
      case TIMESTAMP:
        String offset = ((Types.TimestampType) type()).shouldAdjustToUTC() ? "Z" : "";
        return "TIMESTAMP '" + DateTimeUtil.timestampFromMicros((Long) value) + offset + "'";
      case STRING:
      case UUID:
        return Operand.quote(value.toString());
      case FIXED:
      case BINARY:
        return "X'"
            + BaseEncoding.base16().encode(ByteBuffers.toByteArray((ByteBuffer) value))
            + "'";
      case DECIMAL:
        return ((BigDecimal) value).toPlainString();
      default:
        return value.toString();
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
