package io.icefloe.nifi.scan.read;

import static java.util.stream.Collectors.toList;
import static org.apache.iceberg.types.Types.NestedField.optional;

import com.google.common.collect.Sets;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Works out the schema to read from a file in order to get some fields.
 *
 * <p>A top-level column is always read with all its nested fields, so that one reader serves the
 * projection, the filter and the keys of equality deletes.
 */
public final class ReadSchemas {
  private final Schema scanSchema;
  private final List<Schema> history;

  public ReadSchemas(Table table, Schema scanSchema) {
    this.scanSchema = scanSchema;
    this.history = new ArrayList<>(table.schemas().values());
    history.sort(Comparator.comparingInt(Schema::schemaId).reversed());
  }

  /**
   * Returns {@code projection}, followed by what it lacks of {@code fieldIds}. These may have been
   * dropped: an equality delete outlives its key column.
   */
  public Schema widen(Schema projection, Set<Integer> fieldIds) {
    Set<Integer> wanted = Sets.union(fieldIds, TypeUtil.indexById(projection.asStruct()).keySet());
    StructType read = union(projection.asStruct(), columnsHolding(scanSchema, wanted));
    for (int id : fieldIds) {
      if (id != RowPosition.ID && scanSchema.findField(id) == null) {
        read = union(read, TypeUtil.select(lastWith(id), Collections.singleton(id)).asStruct());
      }
    }
    boolean lacksPosition = fieldIds.contains(RowPosition.ID) && read.field(RowPosition.ID) == null;
    return lacksPosition ? RowPosition.after(read.fields()) : new Schema(read.fields());
  }

  private Schema lastWith(int fieldId) {
    for (Schema schema : history) {
      if (schema.findField(fieldId) != null) {
        return schema;
      }
    }
    throw Fault.permanent(
        ErrorCode.DAMAGED,
        "an equality delete file is keyed by field "
            + fieldId
            + ", which none of the table's schemas has."
            + " Compact the table with the engine that wrote that file.");
  }

  private static StructType columnsHolding(Schema schema, Set<Integer> ids) {
    return StructType.of(
        schema.columns().stream()
            .filter(c -> !Collections.disjoint(ids, TypeUtil.indexById(StructType.of(c)).keySet()))
            .collect(toList()));
  }

  private static StructType union(StructType first, StructType second) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : first.fields()) {
      NestedField other = second.field(field.fieldId());
      fields.add(other == null ? field : retyped(field, union(field.type(), other.type())));
    }
    for (NestedField field : second.fields()) {
      if (first.field(field.fieldId()) == null) {
        fields.add(extra(field, first));
      }
    }
    return StructType.of(fields);
  }

  private static Type union(Type first, Type second) {
    switch (first.typeId()) {
      case STRUCT:
        return union(first.asStructType(), second.asStructType());
      case LIST:
      case MAP:
        return second;
      default:
        return first;
    }
  }

  private static NestedField retyped(NestedField field, Type type) {
    return NestedField.of(field.fieldId(), field.isOptional(), field.name(), type, field.doc());
  }

  /**
   * A field to read in addition to the projection. It may have been dropped, so it is optional, as
   * newer files lack it, and is renamed if another field has taken its name.
   */
  private static NestedField extra(NestedField field, StructType beside) {
    boolean taken = beside.field(field.name()) != null;
    String name = taken ? field.name() + "_" + field.fieldId() : field.name();
    return optional(field.fieldId(), name, field.type(), field.doc());
  }
}
