package io.icefloe.nifi.table;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Finds a column by the name a user gave: exactly, else ignoring case. Iceberg's own lookup picks
 * one of two names that differ only in case, and before 1.4.0 its file readers never ignore case.
 */
public final class Columns {
  private Columns() {}

  /** Returns the field, or null if there is none. An ambiguous name is a fault. */
  public static @Nullable NestedField find(StructType struct, String name) {
    NestedField exact = struct.field(name);
    if (exact != null) {
      return exact;
    }
    List<NestedField> matches =
        struct.fields().stream().filter(f -> f.name().equalsIgnoreCase(name)).collect(toList());
    if (matches.size() > 1) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the name \"%s\" matches the columns %s. Spell it in the exact case.",
              name, names(matches)));
    }
    return matches.isEmpty() ? null : matches.get(0);
  }

  /** Returns the field; {@code setting} is the display name of the property that asks for it. */
  public static NestedField require(StructType struct, String name, String setting) {
    NestedField field = find(struct, name);
    if (field == null) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "there is no column \"%s\". Change %s; the columns are %s.",
              name, setting, names(struct.fields())));
    }
    return field;
  }

  public static String names(List<NestedField> fields) {
    return fields.stream().map(NestedField::name).collect(joining(", "));
  }
}
