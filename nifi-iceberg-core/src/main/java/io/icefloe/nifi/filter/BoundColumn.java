package io.icefloe.nifi.filter;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Ordering;
import com.google.common.io.BaseEncoding;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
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

/** A column that a filter names, resolved against the schema. It compares values in SQL's order. */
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

  static BoundColumn find(Schema schema, List<String> names) {
    return new BoundColumn(
        schema, Iterables.getLast(resolvePath(schema.asStruct(), names, SETTING)));
  }

  /**
   * Resolves a dotted name to the fields that lead to it, from the top-level column down. A column
   * whose own name contains the dots takes precedence over a nested field.
   *
   * @param setting the property that the name came from, for error messages
   */
  public static List<NestedField> resolvePath(
      Types.StructType table, List<String> names, String setting) {
    NestedField dotted = Columns.find(table, String.join(".", names));
    if (dotted != null) {
      return ImmutableList.of(dotted);
    }
    ImmutableList.Builder<NestedField> path = ImmutableList.builder();
    NestedField field = Columns.require(table, names.get(0), setting);
    for (String name : names.subList(1, names.size())) {
      if (!field.type().isStructType()) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            String.format(
                "%s names %s, but %s is a %s. Only the fields of a struct can be named.",
                setting, String.join(".", names), field.name(), field.type()));
      }
      path.add(field);
      field = Columns.require(field.type().asStructType(), name, setting);
    }
    return path.add(field).build();
  }

  private static Comparator<Object> order(Type type) {
    switch (TypeKind.of(type)) {
      case FLOAT:
      case DOUBLE:
        // Adding zero turns -0.0 into 0.0. NaN equals itself and is above all else.
        return Comparator.comparingDouble(value -> ((Number) value).doubleValue() + 0.0);
      case UUID:
        return Comparator.comparing(UUID.class::cast, UNSIGNED_UUIDS);
      default:
        // Values without an order are only tested for null.
        return TypeKind.isComparable(type)
            ? Comparators.forType(type.asPrimitiveType())
            : Ordering.allEqual();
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
    return TrustedStats.isFloating(type());
  }

  public int compare(Object left, Object right) {
    return order.compare(left, right);
  }

  /** Converts a generic value to the stored form that {@link ColumnCondition#test} describes. */
  UnaryOperator<Object> toStored() {
    switch (TypeKind.of(type())) {
      case DATE:
        return value -> (int) ((LocalDate) value).toEpochDay();
      case TIME:
        return value -> DateTimeUtil.microsFromTime((LocalTime) value);
      case TIMESTAMP:
        return TimestampCodec.of(type())::count;
      case FIXED:
        return value -> ByteBuffer.wrap((byte[]) value);
      default:
        return value -> value;
    }
  }

  /** A stored value as a SQL literal. */
  String show(Object value) {
    switch (TypeKind.of(type())) {
      case DATE:
        return "DATE '" + DateTimeUtil.dateFromDays((Integer) value) + "'";
      case TIME:
        return "TIME '" + DateTimeUtil.timeFromMicros((Long) value) + "'";
      case TIMESTAMP:
        TimestampCodec codec = TimestampCodec.of(type());
        return "TIMESTAMP '" + codec.inUtc((Long) value) + (codec.isZoned() ? "Z" : "") + "'";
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
