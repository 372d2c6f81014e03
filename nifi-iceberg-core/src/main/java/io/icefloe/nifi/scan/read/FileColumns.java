package io.icefloe.nifi.scan.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Decides which column of one file holds each field that is read, and what value a missing field
 * gets. All file formats and both Parquet readers share it, so that they cannot disagree.
 */
public final class FileColumns {
  private static final String ADD_TO_MAPPING =
      "Add its columns' names to the table property " + TableProperties.DEFAULT_NAME_MAPPING + ".";

  private final CheckedFile file;
  private final FieldResolver resolver;
  private final Map<Integer, Object> constants;
  private final Set<Integer> expectedFields;

  FileColumns(
      CheckedFile file,
      FieldResolver resolver,
      Map<Integer, Object> constants,
      Set<Integer> expectedFields) {
    this.file = file;
    this.resolver = resolver;
    this.constants = constants;
    this.expectedFields = expectedFields;
  }

  /**
   * Matches the columns of a stored struct to the wanted fields.
   *
   * @param parent the struct's field, or null for the row itself
   * @param storedIds the id that the file gives each column, or null where it gives none
   */
  public StructMatch match(
      @Nullable NestedField parent,
      StructType wanted,
      List<String> names,
      List<Integer> storedIds) {
    Integer[] ids = storedIds.toArray(new Integer[0]);
    if (storedIds.contains(null)) {
      resolver.fillIn(parent == null ? null : parent.fieldId(), names, ids);
      if (parent == null && Arrays.stream(ids).allMatch(Objects::isNull)) {
        throw refusal(
            "has no field ids, and none of its columns (%s) is known to the table", names);
      }
    }
    Map<Integer, Integer> byId = new HashMap<>();
    List<String> unknown = new ArrayList<>();
    for (int column = 0; column < ids.length; column++) {
      // A name mapping may give two columns one id. Iceberg's reader takes the last.
      Integer earlier = ids[column] == null ? null : byId.put(ids[column], column);
      if (earlier != null && resolver.isStrict()) {
        throw refusal(
            "has two columns (%s) for one field, so a rewrite would lose one",
            ImmutableList.of(names.get(earlier), names.get(column)));
      }
      if (ids[column] == null || resolver.isForeign(ids[column])) {
        unknown.add(names.get(column));
      }
    }
    StructMatch match = new StructMatch(wanted);
    for (int i = 0; i < wanted.fields().size(); i++) {
      NestedField field = wanted.fields().get(i);
      if (constants.containsKey(field.fieldId())) {
        Object value = constants.get(field.fieldId());
        match.fill(i, () -> value instanceof ByteBuffer ? ((ByteBuffer) value).duplicate() : value);
      } else if (byId.containsKey(field.fieldId())) {
        match.read(i, byId.get(field.fieldId()));
      } else if (field.fieldId() != RowPosition.ID
          && !RowLineage.isColumn(field.fieldId())
          && TypeKind.of(field.type()) != TypeKind.UNKNOWN) {
        requireMayLack(field, unknown);
        match.fill(i, () -> resolver.defaults().valueOf(field));
      }
    }
    return match;
  }

  /**
   * The ids of a Parquet file's top-level columns. If the file has no ids and the table has no name
   * mapping, the columns are numbered by position, as in Iceberg.
   */
  public List<Integer> orPositions(List<String> names, List<Integer> storedIds) {
    if (!resolver.goesByPosition() || storedIds.stream().anyMatch(Objects::nonNull)) {
      return storedIds;
    }
    List<Integer> positions = new ArrayList<>();
    for (String name : names) {
      positions.add(positions.size() + 1);
      if (resolver.namesAnotherField(name, positions.size())) {
        throw refusal("has no field ids, and its columns (%s) are not in the table's order", names);
      }
    }
    return positions;
  }

  /**
   * Decodes text. Bytes that are not UTF-8 become U+FFFD in a scan. A rewrite refuses them, because
   * it would store the replacement in place of the original bytes.
   */
  public String text(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, UTF_8);
    if (resolver.isStrict()
        && text.indexOf('\uFFFD') >= 0
        && !Utf8.isWellFormed(bytes, offset, length)) {
      throw Fault.permanent(
          ErrorCode.DAMAGED,
          file.location()
              + " holds text that is not UTF-8, which a rewrite would change. Have the engine that"
              + " wrote it rewrite that file.");
    }
    return text;
  }

  /**
   * The fault for a value that the field's type cannot stand for; {@code stored} is the file's
   * type.
   */
  public Fault misfit(NestedField field, Object stored) {
    return Fault.permanent(
        ErrorCode.DAMAGED,
        String.format(
            "%s stores %s as %s, with a value that the table's type %s cannot hold. Have the engine"
                + " that wrote it rewrite that file.",
            file.location(),
            field.name(),
            StringUtils.abbreviate(StringUtils.normalizeSpace(stored.toString()), 100),
            field.type()));
  }

  /**
   * Throws if reading a missing field as null or its default could hide values that the file has.
   */
  private void requireMayLack(NestedField field, List<String> unknown) {
    if (!Collections.disjoint(expectedFields, TypeUtil.indexById(StructType.of(field)).keySet())) {
      throw file.damaged("lacks the column " + field.name() + ", for which the table lists values");
    }
    if (resolver.isStrict() && !unknown.isEmpty()) {
      throw refusal(
          "has columns that the table does not know (%s) and lacks others that it has, so a rewrite"
              + " could lose values",
          unknown);
    }
  }

  private Fault refusal(String format, List<String> names) {
    String listed = StringUtils.abbreviate(String.join(", ", names), 300);
    return Fault.permanent(
        ErrorCode.DAMAGED,
        file.location() + " " + format.replace("%s", listed) + ". " + ADD_TO_MAPPING);
  }
}
