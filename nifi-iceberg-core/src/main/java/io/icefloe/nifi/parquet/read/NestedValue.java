package io.icefloe.nifi.parquet.read;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoders;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.scan.read.StructMatch;
import io.icefloe.nifi.scan.read.parquet.ParquetReaders;
import io.icefloe.nifi.scan.read.parquet.RowGroups;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.avro.io.BinaryData;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * Writes one field of a nested Parquet column as Avro, straight from its leaf columns. It knows
 * only the standard layouts, and {@code ParquetReaders} reads the rest. One class serves every kind
 * of field, which spares a call through an interface for each value.
 */
final class NestedValue implements EncodedRow {
  private enum Form {
    LEAF,
    /** A field that the file lacks. */
    CONSTANT,
    STRUCT,
    /** A list or a map. Avro writes an entry of a map as its key followed by its value. */
    REPEATED
  }

  private final Form form;
  private final boolean optional;
  private final NestedValue[] children;

  /** The leaf columns at or below the field. */
  final NestedLeaf[] leaves;

  private byte[] constant = {};

  /**
   * The definition level from which the field is not null, and the repetition level of its further
   * items.
   */
  private int definition;

  private int repetition;

  private NestedValue(Form form, boolean optional, List<NestedValue> children, NestedLeaf... own) {
    this.form = form;
    this.optional = optional;
    this.children = children.toArray(new NestedValue[0]);
    this.leaves =
        Stream.concat(
                Arrays.stream(own), children.stream().flatMap(child -> Arrays.stream(child.leaves)))
            .toArray(NestedLeaf[]::new);
  }

  /**
   * Returns null if the field needs the general path. {@code parent} is the path of the group that
   * holds it.
   */
  static @Nullable NestedValue of(NestedField field, Type stored, String[] parent, RowGroups file) {
    String[] path = ArrayUtils.add(parent, stored.getName());
    if (stored.isRepetition(Repetition.REPEATED)
        || (field.isRequired() && stored.isRepetition(Repetition.OPTIONAL))) {
      return null;
    }
    NestedValue value;
    if (stored.isPrimitive()) {
      ColumnDecoder decoder =
          field.type().isPrimitiveType()
              ? ColumnDecoder.of(field.asRequired(), file.schema().getColumnDescription(path))
              : null;
      value =
          decoder == null
              ? null
              : new NestedValue(
                  Form.LEAF, field.isOptional(), ImmutableList.of(), new NestedLeaf(decoder));
    } else {
      value =
          field.type().isStructType()
              ? struct(field, stored.asGroupType(), path, file)
              : repeated(field, stored.asGroupType(), path, file);
    }
    if (value == null || value.leaves.length == 0) {
      return null;
    }
    value.definition = file.schema().getMaxDefinitionLevel(path);
    value.repetition = file.schema().getMaxRepetitionLevel(path) + 1;
    return value;
  }

  private static @Nullable NestedValue struct(
      NestedField field, GroupType stored, String[] path, RowGroups file) {
    if (stored.getLogicalTypeAnnotation() != null) {
      return null;
    }
    List<NestedField> fields = field.type().asStructType().fields();
    StructMatch match = file.match(field, stored);
    Record unstored = match.newRecord();
    List<NestedValue> children = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      children.add(
          match.column(i) == StructMatch.NOT_STORED
              ? constant(fields.get(i), unstored.get(i))
              : of(fields.get(i), stored.getType(match.column(i)), path, file));
    }
    return children.contains(null)
        ? null
        : new NestedValue(Form.STRUCT, field.isOptional(), children);
  }

  private static @Nullable NestedValue repeated(
      NestedField field, GroupType stored, String[] path, RowGroups file) {
    if (!field.type().isNestedType()
        || stored.getFieldCount() != 1
        || !stored.getType(0).isRepetition(Repetition.REPEATED)
        || stored.getType(0).isPrimitive()) {
      return null;
    }
    GroupType item = stored.getType(0).asGroupType();
    List<NestedField> fields = field.type().asNestedType().fields();
    if (item.getFieldCount() != fields.size()
        || (field.type().isListType() && ParquetReaders.isElement(item, stored, true))) {
      return null;
    }
    List<NestedValue> children = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      children.add(of(fields.get(i), item.getType(i), ArrayUtils.add(path, item.getName()), file));
    }
    return children.contains(null)
        ? null
        : new NestedValue(Form.REPEATED, field.isOptional(), children);
  }

  private static @Nullable NestedValue constant(NestedField field, @Nullable Object value) {
    if (value == null && field.isRequired()) {
      return null;
    }
    AvroBuffer encoded = new AvroBuffer();
    AvroEncoders.of(field).encode(value, encoded);
    NestedValue constant = new NestedValue(Form.CONSTANT, false, ImmutableList.of());
    constant.constant = encoded.toByteArray();
    return constant;
  }

  @Override
  public void writeTo(AvroBuffer out) {
    if (optional) {
      boolean present = leaves[0].definition() >= definition;
      out.writePresence(present);
      if (!present) {
        skipNulls();
        return;
      }
    }
    if (form == Form.LEAF) {
      leaves[0].writeValue(out);
    } else if (form == Form.STRUCT) {
      writeChildren(out);
    } else if (form == Form.REPEATED) {
      writeItems(out);
    } else {
      out.append(constant, 0, constant.length);
    }
  }

  /**
   * Avro wants the count before the items, so room is left for it, and made larger in the rare case
   * of many.
   */
  private void writeItems(AvroBuffer out) {
    if (leaves[0].definition() <= definition) {
      skipNulls();
    } else {
      int start = out.size();
      out.writeLong(0);
      int count = 0;
      do {
        writeChildren(out);
        count++;
      } while (leaves[0].repetition() >= repetition);
      int more = (Integer.SIZE - Integer.numberOfLeadingZeros(count)) / 7;
      if (more > 0) {
        out.withRoom(more);
        System.arraycopy(
            out.array(), start + 1, out.array(), start + 1 + more, out.size() - start - 1);
        out.endAt(out.size() + more);
      }
      BinaryData.encodeInt(count, out.array(), start);
    }
    out.writeLong(0);
  }

  private void writeChildren(AvroBuffer out) {
    for (NestedValue child : children) {
      child.writeTo(out);
    }
  }

  private void skipNulls() {
    for (NestedLeaf leaf : leaves) {
      leaf.skipNull();
    }
  }
}
