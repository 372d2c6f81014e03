package io.icefloe.nifi.filter;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * One {@code column = value} of an UPDATE. The value is read as it would be in a filter on that
 * column, and is refused if the column cannot hold it exactly.
 */
public final class Assignment {
  private final List<NestedField> path;
  private final int[] positions;
  private final String name;
  private final @Nullable Object value;

  public Assignment(Schema schema, List<String> names, Operand literal, ZoneId zone) {
    this.path = BoundColumn.resolvePath(schema.asStruct(), names, "the statement");
    NestedField column = Iterables.getLast(path);
    this.name = schema.findColumnName(column.fieldId());
    this.positions = new int[path.size()];
    for (int i = 0; i < positions.length; i++) {
      Types.StructType parent = i == 0 ? schema.asStruct() : path.get(i - 1).type().asStructType();
      positions[i] = parent.fields().indexOf(path.get(i));
    }
    if (literal.is(Kind.NULL) && column.isRequired()) {
      throw refused("is required, and cannot be set to NULL");
    }
    this.value = literal.is(Kind.NULL) ? null : convert(column.type(), literal, zone);
  }

  private Object convert(Type type, Operand literal, ZoneId zone) {
    if (!TypeKind.isComparable(type)) {
      throw refused("is a " + type + ". Set it to NULL, or set a field of a struct");
    }
    Optional<Object> stored;
    try {
      stored = Literals.position(type, literal, zone).exact();
    } catch (IllegalArgumentException | DateTimeException | Fault e) {
      throw refused("cannot be set to " + literal + ". Write " + Literals.example(type));
    }
    if (!stored.isPresent() || !fits(type, literal, stored.get())) {
      throw refused("is of type " + type + ", which cannot hold exactly " + literal);
    }
    return generic(type, stored.get());
  }

  private static boolean fits(Type type, Operand literal, Object stored) {
    if (TypeKind.of(type) == TypeKind.FIXED) {
      return ((ByteBuffer) stored).remaining() == ((Types.FixedType) type).length();
    }
    // Spark would store the number 007 as '7', where a filter means '007'.
    return TypeKind.of(type) != TypeKind.STRING
        || !literal.is(Kind.NUMBER)
        || Literals.number(literal).toPlainString().equals(literal.text());
  }

  /** The reverse of {@link BoundColumn#toStored}. */
  private static Object generic(Type type, Object stored) {
    switch (TypeKind.of(type)) {
      case DATE:
        return DateTimeUtil.dateFromDays((Integer) stored);
      case TIME:
        return DateTimeUtil.timeFromMicros((Long) stored);
      case TIMESTAMP:
        return TimestampCodec.of(type).value((long) (Long) stored);
      case FIXED:
        return ByteBuffers.toByteArray((ByteBuffer) stored);
      default:
        return stored;
    }
  }

  /** Throws if both set the same field, or one sets a field of the other's struct. */
  public void requireApartFrom(Assignment other) {
    int shared = Math.min(path.size(), other.path.size());
    if (path.subList(0, shared).equals(other.path.subList(0, shared))) {
      throw refused("is set twice");
    }
  }

  /** Changes a row that starts with the table's columns. Its structs are replaced by copies. */
  public void applyTo(Record row) {
    Record struct = row;
    for (int i = 0; i < positions.length - 1; i++) {
      Record stored = (Record) struct.get(positions[i]);
      Record inner =
          stored == null ? GenericRecord.create(path.get(i).type().asStructType()) : stored.copy();
      struct.set(positions[i], inner);
      struct = inner;
    }
    struct.set(
        positions[positions.length - 1],
        value instanceof ByteBuffer ? ((ByteBuffer) value).duplicate() : value);
  }

  /**
   * Throws if a row, after all its assignments, lacks a required field. That happens when a field
   * is set in a struct that was null.
   */
  public void requireWhole(Record row) {
    Record struct = row;
    for (int i = 0; i < positions.length - 1; i++) {
      struct = (Record) struct.get(positions[i]);
      for (NestedField field : path.get(i).type().asStructType().fields()) {
        if (field.isRequired() && struct.getField(field.name()) == null) {
          throw refused(
              "is in a struct that is null in a matching row. Also set its required field "
                  + field.name());
        }
      }
    }
  }

  private Fault refused(String why) {
    return Fault.permanent(ErrorCode.BAD_STATEMENT, "the column " + name + " " + why + ".");
  }
}
