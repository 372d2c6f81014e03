package io.icefloe.nifi.parquet.write;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Takes the values of one field apart into its leaf columns, with the definition and repetition
 * levels that let a reader put them together again. Lists and maps have Parquet's standard three
 * levels.
 */
final class Shredder {
  /** The leaf columns at or below the field, in the file's order. */
  final ColumnEncoder[] leaves;

  private final NestedField field;
  private final TypeKind kind;
  private final Shredder[] children;

  /** The definition level of a null, and that of an empty list or map. */
  private final int ifNull;

  private final int ifEmpty;

  /** The repetition level of each item of a list or map but the first. */
  private final int repetition;

  /**
   * Makes the shredder of the file's next top-level column, and takes its leaves from {@code
   * descriptors}.
   */
  Shredder(NestedField field, Iterator<ColumnDescriptor> descriptors, PageSettings pages) {
    this(field, 0, 0, descriptors, pages);
  }

  private Shredder(
      NestedField field,
      int parentDefinition,
      int parentRepetition,
      Iterator<ColumnDescriptor> descriptors,
      PageSettings pages) {
    this.field = field;
    this.kind = TypeKind.of(field.type());
    int repeats = kind == TypeKind.LIST || kind == TypeKind.MAP ? 1 : 0;
    this.ifNull = parentDefinition;
    this.ifEmpty = parentDefinition + (field.isOptional() ? 1 : 0);
    this.repetition = parentRepetition + repeats;
    List<NestedField> below =
        field.type().isNestedType() ? field.type().asNestedType().fields() : ImmutableList.of();
    this.children = new Shredder[below.size()];
    Arrays.setAll(
        children,
        i -> new Shredder(below.get(i), ifEmpty + repeats, repetition, descriptors, pages));
    this.leaves =
        below.isEmpty()
            ? new ColumnEncoder[] {leaf(field, descriptors.next(), pages)}
            : leavesOf(children);
  }

  static ColumnEncoder[] leavesOf(Shredder[] fields) {
    return Arrays.stream(fields)
        .flatMap(field -> Arrays.stream(field.leaves))
        .toArray(ColumnEncoder[]::new);
  }

  void write(@Nullable Object value) {
    if (value == null) {
      Preconditions.checkArgument(field.isOptional(), "The column %s is required", field.name());
      addNulls(ifNull);
    } else if (children.length == 0) {
      leaves[0].add(value);
    } else if (kind == TypeKind.STRUCT) {
      for (int i = 0; i < children.length; i++) {
        children[i].write(((Record) value).get(i));
      }
    } else {
      writeItems(kind == TypeKind.LIST ? (Collection<?>) value : ((Map<?, ?>) value).entrySet());
    }
  }

  private void writeItems(Collection<?> items) {
    boolean first = true;
    for (Object item : items) {
      for (int i = 0; !first && i < leaves.length; i++) {
        leaves[i].repeat(repetition);
      }
      if (kind == TypeKind.LIST) {
        children[0].write(item);
      } else {
        children[0].write(((Map.Entry<?, ?>) item).getKey());
        children[1].write(((Map.Entry<?, ?>) item).getValue());
      }
      first = false;
    }
    if (first) {
      addNulls(ifEmpty);
    }
  }

  private void addNulls(int definition) {
    for (ColumnEncoder leaf : leaves) {
      leaf.addNull(definition);
    }
  }

  private static ColumnEncoder leaf(
      NestedField field, ColumnDescriptor descriptor, PageSettings pages) {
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
