package io.icefloe.nifi.convert.in.change;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.value.NumberConverters;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Locale;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/** Reads flat records, one of whose fields names the operation. */
final class FieldDecoder implements ChangeDecoder {
  static final String ORDINAL = "_change_ordinal";
  static final String SNAPSHOT = "_commit_snapshot_id";

  private static final ImmutableSet<String> PUTS =
      ImmutableSet.of("INSERT", "UPDATE", "UPDATE_AFTER", "+I", "+U", "C", "R", "U");
  private static final ImmutableSet<String> DELETES =
      ImmutableSet.of("DELETE", "UPDATE_BEFORE", "-D", "-U", "D");
  private static final ImmutableSet<String> INSERTS = ImmutableSet.of("INSERT", "+I", "C");
  private static final ImmutableSet<String> HALVES =
      ImmutableSet.of("UPDATE_BEFORE", "UPDATE_AFTER", "-U", "+U");

  private final String operationField;
  private @Nullable RawSchema rawSchema;
  private int operationAt;
  private int ordinalAt;

  FieldDecoder(String operationField) {
    this.operationField = operationField;
  }

  @Override
  public boolean decode(RawRecord record, RawChangeSink changes) {
    if (!record.rawSchema().equals(rawSchema)) {
      locate(record.rawSchema());
    }
    Object operation = record.get(operationAt);
    if (isDelete(operation, operationField)) {
      changes.deleteEvent(record, ordinal(record), link(operation));
    } else {
      changes.putEvent(
          new EventRow(record, UnaryOperator.identity(), link(operation)), null, ordinal(record));
    }
    return true;
  }

  /**
   * An insert is linked too, since Debezium sends a change of the key as a delete and an insert.
   */
  private static @Nullable String link(@Nullable Object operation) {
    String name = name(operation);
    if (HALVES.contains(name)) {
      return PartialChange.ADJACENT;
    }
    return INSERTS.contains(name) ? PartialChange.UNKNOWN : null;
  }

  private static String name(@Nullable Object operation) {
    return String.valueOf(operation).trim().toUpperCase(Locale.ROOT);
  }

  /** Tells a delete from an insert or update, and rejects any other value of {@code field}. */
  static boolean isDelete(@Nullable Object operation, String field) {
    String name = name(operation);
    if (!PUTS.contains(name) && !DELETES.contains(name)) {
      throw RawValues.reject(operation, "is not an insert, an update or a delete").within(field);
    }
    return DELETES.contains(name);
  }

  private void locate(RawSchema next) {
    operationAt = next.indexOf(operationField);
    if (operationAt < 0) {
      next.requireSeparated();
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          String.format(
              "the records have no field \"%s\". Set Operation Field to the one of %s that says"
                  + " insert, update or delete.",
              operationField, StringUtils.abbreviate(String.join(", ", next.names()), 300)));
    }
    ordinalAt = next.indexOf(ORDINAL);
    rawSchema = next;
  }

  private @Nullable Long ordinal(RawRecord record) {
    Object ordinal = ordinalAt < 0 ? null : record.get(ordinalAt);
    try {
      return ordinal == null ? null : NumberConverters.toLong(ordinal);
    } catch (BadRecord bad) {
      throw bad.within(ORDINAL);
    }
  }
}
