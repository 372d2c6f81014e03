package io.icefloe.nifi.scan.read.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.StructMatch;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TypeKind;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * Builds the readers that put a Parquet file's columns together into rows. It follows the format's
 * rules for every layout of lists and maps that writers have used.
 */
final class ParquetReaders {
  /** Reads one value, and advances its leaf columns to the next value. */
  interface Reader {
    @Nullable
    Object read();
  }

  private final MessageType schema;
  private final FileColumns file;

  /** The leaf columns in depth-first order, so that those below one field are adjacent. */
  private final List<LeafColumn> leaves = new ArrayList<>();

  ParquetReaders(MessageType schema, FileColumns file) {
    this.schema = schema;
    this.file = file;
  }

  Reader row(StructType wanted, StructMatch match) {
    return record(wanted, match, schema, new String[0]);
  }

  List<LeafColumn> leaves() {
    return leaves;
  }

  private Reader record(StructType wanted, StructMatch match, GroupType stored, String[] path) {
    int[] fields = match.storedFields();
    Reader[] readers = new Reader[fields.length];
    for (int i = 0; i < fields.length; i++) {
      readers[i] =
          field(wanted.fields().get(fields[i]), stored.getType(match.column(fields[i])), path);
    }
    return () -> {
      Record record = match.newRecord();
      for (int i = 0; i < fields.length; i++) {
        record.set(fields[i], readers[i].read());
      }
      return record;
    };
  }

  /** Reads a child of the group at {@code parent}, as its repetition says. */
  private Reader field(NestedField field, Type stored, String[] parent) {
    String[] path = ArrayUtils.add(parent, stored.getName());
    int first = leaves.size();
    if (stored.isRepetition(Repetition.REPEATED)) {
      // Protobuf's and Thrift's writers store a list as a repeated field with no group round it.
      return field.type().isListType()
          ? list(value(child(field, 0), stored, path), first, path)
          : misfit(field, stored, path);
    }
    return orNull(value(field, stored, path), stored, first, path);
  }

  private Reader orNull(Reader value, Type stored, int first, String[] path) {
    if (stored.isRepetition(Repetition.REQUIRED)) {
      return value;
    }
    Presence presence = new Presence(first, path);
    return () -> presence.skipIfAbsent() ? null : value.read();
  }

  /** Reads a value that is known to be there. */
  private Reader value(NestedField field, Type stored, String[] path) {
    if (stored.isPrimitive()) {
      return primitive(field, stored.asPrimitiveType(), path);
    }
    GroupType group = stored.asGroupType();
    if (TypeKind.of(field.type()) == TypeKind.VARIANT) {
      return variant(field, group, path);
    }
    boolean wrapsRepeated =
        group.getFieldCount() == 1 && group.getType(0).isRepetition(Repetition.REPEATED);
    if (field.type().isListType() && wrapsRepeated) {
      return listIn(field, group, path);
    }
    if (field.type().isMapType() && wrapsRepeated && !group.getType(0).isPrimitive()) {
      return map(field, group.getType(0).asGroupType(), path);
    }
    return field.type().isStructType() && group.getLogicalTypeAnnotation() == null
        ? struct(field, group, path)
        : misfit(field, stored, path);
  }

  private Reader primitive(NestedField field, PrimitiveType stored, String[] path) {
    UnaryOperator<Object> decoder = ParquetValues.decoder(field.type(), stored, file);
    if (decoder == null) {
      return misfit(field, stored, path);
    }
    LeafColumn leaf = firstLeaf(stored, path);
    return () -> {
      Object raw = leaf.take();
      try {
        return decoder.apply(raw);
      } catch (ArithmeticException | DateTimeException e) {
        throw file.misfit(field, stored);
      }
    };
  }

  private Reader variant(NestedField field, GroupType stored, String[] path) {
    if (!stored.containsField(EncodedVariant.METADATA)) {
      return misfit(field, stored, path);
    }
    Reader parts = physical(stored, path);
    Format3 format3 = IcebergLibrary.INSTANCE.format3();
    return () -> format3.unshred(stored, (Object[]) requireNonNull(parts.read()));
  }

  /**
   * Reads a value that is known to be there, in the form that {@link Format3#unshred} describes.
   */
  private Reader physical(Type stored, String[] path) {
    if (stored.isPrimitive()) {
      return firstLeaf(stored, path)::take;
    }
    List<Reader> children = new ArrayList<>();
    for (Type child : stored.asGroupType().getFields()) {
      String[] below = ArrayUtils.add(path, child.getName());
      int first = leaves.size();
      Reader value = physical(child, below);
      children.add(
          child.isRepetition(Repetition.REPEATED)
              ? list(value, first, below)
              : orNull(value, child, first, below));
    }
    return () -> {
      Object[] values = new Object[children.size()];
      Arrays.setAll(values, i -> children.get(i).read());
      return values;
    };
  }

  private Reader struct(NestedField field, GroupType stored, String[] path) {
    StructType wanted = field.type().asStructType();
    StructMatch match = file.match(field, wanted, RowGroups.names(stored), RowGroups.ids(stored));
    if (match.storedFields().length > 0) {
      return record(wanted, match, stored, path);
    }
    // The file has none of the struct's wanted fields. Any column that it does have still shows in
    // which rows the struct is null.
    LeafColumn any = firstLeaf(stored, path);
    int repetition = schema.getMaxRepetitionLevel(path);
    return () -> {
      do {
        any.skip();
      } while (any.repetition() > repetition);
      return match.newRecord();
    };
  }

  private Reader listIn(NestedField field, GroupType group, String[] parent) {
    Type repeated = group.getType(0);
    String[] path = ArrayUtils.add(parent, repeated.getName());
    NestedField element = child(field, 0);
    int first = leaves.size();
    return list(
        isElement(repeated, group, element)
            ? value(element, repeated, path)
            : field(element, repeated.asGroupType().getType(0), path),
        first,
        path);
  }

  /**
   * Whether a list has the old layout of two levels, in which the repeated field is the element.
   */
  private static boolean isElement(Type repeated, GroupType list, NestedField element) {
    if (repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() != 1
        || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)) {
      return true;
    }
    return element.type().isStructType()
        && (repeated.getName().equals("array")
            || repeated.getName().equals(list.getName() + "_tuple"));
  }

  private Reader list(Reader element, int firstLeaf, String[] path) {
    Presence elements = new Presence(firstLeaf, path);
    return () -> {
      List<Object> list = new ArrayList<>();
      for (boolean more = !elements.skipIfAbsent(); more; more = elements.repeats()) {
        list.add(element.read());
      }
      return list;
    };
  }

  private Reader map(NestedField field, GroupType entry, String[] parent) {
    String[] path = ArrayUtils.add(parent, entry.getName());
    int first = leaves.size();
    Reader keys = field(child(field, 0), entry.getType(0), path);
    Reader values =
        entry.getFieldCount() > 1 ? field(child(field, 1), entry.getType(1), path) : () -> null;
    Presence entries = new Presence(first, path);
    return () -> {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (boolean more = !entries.skipIfAbsent(); more; more = entries.repeats()) {
        map.put(keys.read(), values.read());
      }
      return map;
    };
  }

  /**
   * A reader for a column of the wrong type. It fails only when it meets a value, because pyarrow
   * gives a column that holds only nulls a type of its own.
   */
  private Reader misfit(NestedField field, Type stored, String[] path) {
    firstLeaf(stored, path);
    return () -> {
      throw file.misfit(field, stored);
    };
  }

  private LeafColumn firstLeaf(Type stored, String[] path) {
    if (!stored.isPrimitive()) {
      Type first = stored.asGroupType().getType(0);
      return firstLeaf(first, ArrayUtils.add(path, first.getName()));
    }
    leaves.add(new LeafColumn(schema.getColumnDescription(path)));
    return Iterables.getLast(leaves);
  }

  /** A list's element, or a map's key or value. */
  private static NestedField child(NestedField field, int index) {
    return field.type().asNestedType().fields().get(index);
  }

  /** Tells from the columns below an optional or repeated field whether it has a next value. */
  private final class Presence {
    private final LeafColumn[] below;
    private final int definition;
    private final int repetition;

    Presence(int firstLeaf, String[] path) {
      this.below = leaves.subList(firstLeaf, leaves.size()).toArray(new LeafColumn[0]);
      this.definition = schema.getMaxDefinitionLevel(path);
      this.repetition = schema.getMaxRepetitionLevel(path);
    }

    /**
     * If the field is null or an empty list here, skips the one entry that it has in each leaf
     * column.
     */
    boolean skipIfAbsent() {
      if (below[0].definition() >= definition) {
        return false;
      }
      for (LeafColumn leaf : below) {
        leaf.skip();
      }
      return true;
    }

    boolean repeats() {
      return below[0].repetition() >= repetition;
    }
  }
}
