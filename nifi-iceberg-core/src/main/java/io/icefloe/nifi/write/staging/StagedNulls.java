package io.icefloe.nifi.write.staging;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.IcebergLibrary;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Keeps a staged null out of a column that has been made required since. A fragment's records were
 * checked against the schema of their own time.
 */
final class StagedNulls {
  private StagedNulls() {}

  /**
   * For data files. The schema that they were staged in is read only if their counts leave a doubt.
   */
  static void refuse(List<DataFile> files, Supplier<Schema> then, Schema now) {
    for (NestedField field : TypeUtil.indexById(now.asStruct()).values()) {
      if (field.isRequired()
          && !files.stream().allMatch(file -> hasNoNulls(file, field))
          && allowedNull(then.get(), now, field)) {
        throw madeRequired(now, field);
      }
    }
  }

  /** For a row of an upsert. Iceberg's ORC writer would store the null without complaint. */
  static void refuse(Record row, Schema now) {
    checkMembers(row, now.asStruct(), now);
  }

  /** For a partial row, in which only the fields with these ascending ids have their values. */
  static void refuse(Record struct, StructType type, int[] present, Schema now) {
    for (int i = 0; i < type.fields().size(); i++) {
      NestedField field = type.fields().get(i);
      if (struct.get(i) instanceof Record) {
        refuse((Record) struct.get(i), field.type().asStructType(), present, now);
      } else if (Arrays.binarySearch(present, field.fieldId()) >= 0) {
        check(struct.get(i), field, now);
      }
    }
  }

  private static boolean hasNoNulls(DataFile file, NestedField field) {
    Map<Integer, Long> nulls = file.nullValueCounts();
    return nulls != null && nulls.getOrDefault(field.fieldId(), 1L) == 0;
  }

  private static boolean allowedNull(Schema then, Schema now, NestedField field) {
    NestedField before = then.findField(field.fieldId());
    if (before != null) {
      return before.isOptional();
    }
    // A field that came with its parent is never read from older files, as the parent is null
    // there.
    Integer parent = TypeUtil.indexParents(now.asStruct()).get(field.fieldId());
    return (parent == null || then.findField(parent) != null)
        && IcebergLibrary.INSTANCE.initialDefault(field) == null;
  }

  private static void checkMembers(Object value, Type.NestedType type, Schema now) {
    List<NestedField> fields = type.fields();
    if (type.isStructType()) {
      for (int i = 0; i < fields.size(); i++) {
        check(((Record) value).get(i), fields.get(i), now);
      }
    } else if (type.isListType()) {
      ((List<?>) value).forEach(element -> check(element, fields.get(0), now));
    } else {
      ((Map<?, ?>) value)
          .forEach(
              (key, mapped) -> {
                check(key, fields.get(0), now);
                check(mapped, fields.get(1), now);
              });
    }
  }

  private static void check(@Nullable Object value, NestedField field, Schema now) {
    if (value == null && field.isRequired()) {
      throw madeRequired(now, field);
    }
    if (value != null && field.type().isNestedType()) {
      checkMembers(value, field.type().asNestedType(), now);
    }
  }

  private static Fault madeRequired(Schema now, NestedField field) {
    return Fault.permanent(
        ErrorCode.TABLE_CHANGED,
        "the column "
            + now.findColumnName(field.fieldId())
            + " was made required after a fragment was staged that may have a null in it, so the group was not committed. Run the source again.");
  }
}
