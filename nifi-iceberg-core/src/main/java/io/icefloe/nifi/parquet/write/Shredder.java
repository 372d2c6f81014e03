package io.icefloe.nifi.parquet.write;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Takes nested values apart into their leaf columns, with the definition and repetition levels that
 * let a reader put them together again. Lists and maps have Parquet's standard layout of three
 * levels.
 */
final class Shredder {
  /** Writes the value of one field, which may be null. */
  interface FieldWriter {
    void write(@Nullable Object value);
  }

  private final Iterator<ColumnDescriptor> descriptors;
  private final PageSettings pages;

  /** The leaf columns in depth-first order, so that those below one field are adjacent. */
  private final List<ColumnEncoder> leaves = new ArrayList<>();

  Shredder(MessageType type, PageSettings pages) {
    this.descriptors = type.getColumns().iterator();
    this.pages = pages;
  }

  /** Makes the writer and the leaves of the file's next top-level column. */
  FieldWriter column(NestedField field) {
    return field(field, 0, 0);
  }

  ColumnEncoder[] leaves() {
    return leaves.toArray(new ColumnEncoder[0]);
  }

  /** The levels are those of the field's parent. */
  private FieldWriter field(NestedField field, int definition, int repetition) {
    int first = leaves.size();
    FieldWriter present =
        present(field, field.isOptional() ? definition + 1 : definition, repetition);
    ColumnEncoder[] below = leavesFrom(first);
    return value -> {
      if (value != null) {
        present.write(value);
      } else {
        Preconditions.checkArgument(field.isOptional(), "The column %s is required", field.name());
        addNulls(below, definition);
      }
    };
  }

  private FieldWriter present(NestedField field, int definition, int repetition) {
    if (field.type().isPrimitiveType()) {
      ColumnEncoder leaf = leaf(field, descriptors.next());
      leaves.add(leaf);
      return value -> leaf.add(requireNonNull(value));
    }
    int first = leaves.size();
    int step = field.type().isStructType() ? 0 : 1;
    List<FieldWriter> writers = new ArrayList<>();
    field
        .type()
        .asNestedType()
        .fields()
        .forEach(child -> writers.add(field(child, definition + step, repetition + step)));
    FieldWriter[] children = writers.toArray(new FieldWriter[0]);
    if (field.type().isStructType()) {
      return value -> {
        for (int i = 0; i < children.length; i++) {
          children[i].write(((Record) requireNonNull(value)).get(i));
        }
      };
    }
    ColumnEncoder[] below = leavesFrom(first);
    if (field.type().isListType()) {
      return value ->
          repeated(
              (Collection<?>) requireNonNull(value),
              children[0],
              below,
              definition,
              repetition + 1);
    }
    FieldWriter entries =
        entry -> {
          children[0].write(((Map.Entry<?, ?>) requireNonNull(entry)).getKey());
          children[1].write(((Map.Entry<?, ?>) entry).getValue());
        };
    return value ->
        repeated(
            ((Map<?, ?>) requireNonNull(value)).entrySet(),
            entries,
            below,
            definition,
            repetition + 1);
  }

  private static void repeated(
      Collection<?> items,
      FieldWriter writer,
      ColumnEncoder[] below,
      int definition,
      int repetition) {
    boolean first = true;
    for (Object item : items) {
      for (int i = 0; !first && i < below.length; i++) {
        below[i].repeat(repetition);
      }
      writer.write(item);
      first = false;
    }
    if (first) {
      addNulls(below, definition);
    }
  }

  private static void addNulls(ColumnEncoder[] below, int definition) {
    for (ColumnEncoder leaf : below) {
      leaf.addNull(definition);
    }
  }

  private ColumnEncoder[] leavesFrom(int first) {
    return leaves.subList(first, leaves.size()).toArray(new ColumnEncoder[0]);
  }

  private ColumnEncoder leaf(NestedField field, ColumnDescriptor descriptor) {
    PrimitiveType stored = descriptor.getPrimitiveType();
    switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN:
        return new NumberColumn(field, descriptor, pages, 0);
      case INT32:
      case FLOAT:
        return new NumberColumn(field, descriptor, pages, Integer.BYTES);
      case INT64:
      case DOUBLE:
        return new NumberColumn(field, descriptor, pages, Long.BYTES);
      case BINARY:
        return new BytesColumn(field, descriptor, pages, 0);
      default:
        return new BytesColumn(field, descriptor, pages, stored.getTypeLength());
    }
  }
}
