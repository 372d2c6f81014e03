package io.icefloe.nifi.scan.read.parquet;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.StructMatch;
import io.icefloe.nifi.scan.read.parquet.LeafColumns.Reader;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TypeKind;
import java.time.DateTimeException;
import java.util.function.UnaryOperator;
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
public final class ParquetReaders {
  private final MessageType schema;
  private final FileColumns file;

  private final LeafColumns leaves;

  ParquetReaders(MessageType schema, FileColumns file) {
    this.schema = schema;
    this.file = file;
    this.leaves = new LeafColumns(schema);
  }

  Reader row(StructType wanted, StructMatch match) {
    return record(wanted, match, schema, new String[0]);
  }

  LeafColumns leaves() {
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
    int first = leaves.count();
    if (stored.isRepetition(Repetition.REPEATED)) {
      // Protobuf's and Thrift's writers store a list as a repeated field with no group round it.
      return field.type().isListType()
          ? leaves.list(value(child(field, 0), stored, path), first, path)
          : misfit(field, stored, path);
    }
    return leaves.orNull(value(field, stored, path), stored, first, path);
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
    LeafColumn leaf = leaves.firstLeaf(stored, path);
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
    Reader parts = leaves.physical(stored, path);
    Format3 format3 = IcebergLibrary.INSTANCE.format3();
    return () -> format3.unshred(stored, (Object[]) requireNonNull(parts.read()));
  }

  private Reader struct(NestedField field, GroupType stored, String[] path) {
    StructType wanted = field.type().asStructType();
    StructMatch match = file.match(field, wanted, RowGroups.names(stored), RowGroups.ids(stored));
    if (match.storedFields().length > 0) {
      return record(wanted, match, stored, path);
    }
    // The file has none of the struct's wanted fields. Any column that it does have still shows in
    // which rows the struct is null.
    LeafColumn any = leaves.firstLeaf(stored, path);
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
    int first = leaves.count();
    return leaves.list(
        isElement(repeated, group, element.type().isStructType())
            ? value(element, repeated, path)
            : field(element, repeated.asGroupType().getType(0), path),
        first,
        path);
  }

  /**
   * Whether a list has the old layout of two levels, in which the repeated field is the element.
   */
  public static boolean isElement(Type repeated, GroupType list, boolean mayBeStruct) {
    if (repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() != 1
        || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)) {
      return true;
    }
    return mayBeStruct
        && (repeated.getName().equals("array")
            || repeated.getName().equals(list.getName() + "_tuple"));
  }

  private Reader map(NestedField field, GroupType entry, String[] parent) {
    String[] path = ArrayUtils.add(parent, entry.getName());
    int first = leaves.count();
    Reader keys = field(child(field, 0), entry.getType(0), path);
    Reader values =
        entry.getFieldCount() > 1 ? field(child(field, 1), entry.getType(1), path) : () -> null;
    return leaves.map(keys, values, first, path);
  }

  /**
   * A reader for a column of the wrong type. It fails only when it meets a value, because pyarrow
   * gives a column that holds only nulls a type of its own.
   */
  private Reader misfit(NestedField field, Type stored, String[] path) {
    leaves.firstLeaf(stored, path);
    return () -> {
      throw file.misfit(field, stored);
    };
  }

  /** A list's element, or a map's key or value. */
  private static NestedField child(NestedField field, int index) {
    return field.type().asNestedType().fields().get(index);
  }
}
