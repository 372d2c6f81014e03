package io.icefloe.nifi.scan.keyrange;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static java.time.format.DateTimeFormatter.ISO_OFFSET_DATE_TIME;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The column that divides a scan into ranges. A key is a String, a BigDecimal or, for every other
 * type, a Long: the number itself, or a count since 1970 in the type's own unit.
 */
public final class SplitKey implements Comparator<Object> {

  private final NestedField column;
  private final TypeKind type;

  private SplitKey(NestedField column) {
    this.column = column;
    this.type = TypeKind.of(column.type());
  }

  public static SplitKey of(Schema schema, String name) {
    NestedField column = Columns.require(schema.asStruct(), name, "Split Key");
    switch (TypeKind.of(column.type())) {
      case STRING:
      case INTEGER:
      case LONG:
      case DECIMAL:
      case DATE:
      case TIMESTAMP:
        return new SplitKey(column);
      default:
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            String.format(
                "the column \"%s\" is a %s. Change Split Key to a string, int, long, decimal, date"
                    + " or timestamp column, or leave it unset.",
                column.name(), column.type()));
    }
  }

  public NestedField column() {
    return column;
  }

  Type type() {
    return column.type();
  }

  /** The key for a value from a row, a manifest or a literal. */
  Object key(Object value) {
    if (value instanceof Long || value instanceof BigDecimal) {
      return value;
    } else if (value instanceof Integer) {
      return ((Integer) value).longValue();
    } else if (value instanceof LocalDate) {
      return ((LocalDate) value).toEpochDay();
    } else if (type == TypeKind.TIMESTAMP) {
      return TimestampCodec.of(type()).count(value);
    }
    return value.toString();
  }

  /** Orders text by code point, as the bounds in manifests do. */
  @Override
  public int compare(Object left, Object right) {
    switch (type) {
      case STRING:
        return Comparators.charSequences().compare((String) left, (String) right);
      case DECIMAL:
        return ((BigDecimal) left).compareTo((BigDecimal) right);
      default:
        return Long.compare((Long) left, (Long) right);
    }
  }

  Object min(Object left, Object right) {
    return compare(left, right) <= 0 ? left : right;
  }

  Object max(Object left, Object right) {
    return compare(left, right) >= 0 ? left : right;
  }

  /** The key as a plain number, text or ISO-8601. */
  public String format(Object key) {
    switch (type) {
      case DECIMAL:
        return ((BigDecimal) key).toPlainString();
      case DATE:
        return LocalDate.ofEpochDay((Long) key).toString();
      case TIMESTAMP:
        return (isZoned() ? ISO_OFFSET_DATE_TIME : ISO_LOCAL_DATE_TIME)
            .format(TimestampCodec.of(type()).inUtc((Long) key).atOffset(ZoneOffset.UTC));
      default:
        return key.toString();
    }
  }

  Object parse(String text) {
    switch (type) {
      case STRING:
        return text;
      case DECIMAL:
        return new BigDecimal(text);
      case DATE:
        return key(LocalDate.parse(text));
      case TIMESTAMP:
        return key(isZoned() ? OffsetDateTime.parse(text) : LocalDateTime.parse(text));
      default:
        return Long.valueOf(text);
    }
  }

  private boolean isZoned() {
    return TimestampCodec.of(type()).isZoned();
  }
}
