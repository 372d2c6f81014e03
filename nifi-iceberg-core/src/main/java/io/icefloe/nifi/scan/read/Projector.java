package io.icefloe.nifi.scan.read;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Copies rows into a narrower or reordered schema, by field id. A null struct stays null. Iceberg's
 * StructProjection gives only a reused view, where callers need a Record that they can keep.
 */
public final class Projector {
  private Projector() {}

  public static UnaryOperator<Record> of(Schema from, Schema to) {
    UnaryOperator<Object> projector = of(from.asStruct(), to.asStruct());
    return row -> (Record) projector.apply(row);
  }

  private static UnaryOperator<Object> of(Type from, Type to) {
    if (!from.isNestedType() || from.equals(to)) {
      return UnaryOperator.identity();
    }
    if (from.isStructType()) {
      return struct(from.asStructType(), to.asStructType());
    }
    if (from.isListType()) {
      return NestedValues.list(of(from.asListType().elementType(), to.asListType().elementType()));
    }
    return NestedValues.map(
        of(from.asMapType().keyType(), to.asMapType().keyType()),
        of(from.asMapType().valueType(), to.asMapType().valueType()));
  }

  private static UnaryOperator<Object> struct(StructType from, StructType to) {
    int[] sources = new int[to.fields().size()];
    List<UnaryOperator<Object>> projectors = new ArrayList<>();
    for (int i = 0; i < sources.length; i++) {
      NestedField target = to.fields().get(i);
      NestedField source = from.field(target.fieldId());
      sources[i] = from.fields().indexOf(source);
      projectors.add(of(source.type(), target.type()));
    }
    GenericRecord template = GenericRecord.create(to);
    return struct -> {
      Record projected = template.copy();
      for (int i = 0; i < sources.length; i++) {
        projected.set(i, NestedValues.apply(projectors.get(i), ((Record) struct).get(sources[i])));
      }
      return projected;
    };
  }
}
