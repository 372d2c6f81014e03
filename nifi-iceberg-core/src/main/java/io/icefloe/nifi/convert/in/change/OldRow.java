package io.icefloe.nifi.convert.in.change;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.EpochUnit;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The old row of a PostgreSQL delete or update. PostgreSQL logs only the columns of the table's
 * replica identity, and Debezium fills each other NOT NULL column with its default, or with zero.
 * Such a filler must not be taken for a key or a sequence value.
 */
final class OldRow {
  private static final Pattern ZERO = Pattern.compile("0(?:\\.0+)?");
  private static final ImmutableSet<Object> FILLERS =
      ImmutableSet.of(
          "",
          false,
          new UUID(0, 0).toString(),
          LocalDate.ofEpochDay(0),
          LocalTime.MIDNIGHT,
          EpochUnit.EPOCH_MILLIS.dateTime(0),
          EpochUnit.EPOCH_MILLIS.instant(0),
          "1970-01-01Z",
          "00:00:00Z",
          "1970-01-01T00:00:00Z",
          "P0Y0M0DT0H0M0S");

  private final RawRecord row;
  private final RowKey key;
  private final @Nullable StructType types;
  private final RawRecord defaults;

  /** {@code types} is null for an event without a schema. */
  OldRow(RawRecord row, RowKey key, @Nullable StructType types, RawRecord defaults) {
    this.row = row;
    this.key = key;
    this.types = types;
    this.defaults = defaults;
  }

  /**
   * The row to delete. If its sequence value is only a filler it is set to null, because the delete
   * would otherwise seem older than the stored row and be ignored.
   */
  RawRecord forDelete() {
    requireLoggedKey();
    NestedField sequence = key.sequence();
    if (sequence == null
        || !isFiller(row, sequence.name())
        || !others().stream().allMatch(name -> row.get(name) == null || isFiller(row, name))) {
      return row;
    }
    int at = row.rawSchema().indexOf(sequence.name());
    return new RawRecord(
        row.rawSchema(),
        IntStream.range(0, row.size()).mapToObj(i -> i == at ? null : row.get(i)).toArray());
  }

  /** The row that {@code after} replaces. */
  RawRecord forUpdate(RawRecord after) {
    if (!hasFillerKey(after)) {
      requireLoggedKey();
    }
    return row;
  }

  /**
   * Rejects the event if its key seems to be a filler. A key of zero is real if no other column has
   * a logged value, because the key must then be the replica identity. It is also real if a
   * nullable column has a value, because that shows that the whole row was logged.
   */
  private void requireLoggedKey() {
    if (types == null || !hasFillerKey(row)) {
      return;
    }
    boolean hasOtherIdentity = false;
    for (String name : others()) {
      NestedField field = types.field(name);
      if (field == null || row.get(name) == null || isDefault(row, name)) {
        continue;
      }
      if (field.isOptional()) {
        return;
      }
      hasOtherIdentity |= !isFiller(row, name);
    }
    if (hasOtherIdentity) {
      String column = key.columns().get(0).name();
      throw RawValues.reject(
              row.get(column),
              "may be Debezium's filler for an old value that PostgreSQL did not log; set Key"
                  + " Columns to the source's primary key, or REPLICA IDENTITY FULL on the source."
                  + " If it is the real key, send the event again without its schema")
          .within(column);
    }
  }

  /** The source's columns that are not in the key. */
  private List<String> others() {
    return row.rawSchema().names().stream()
        .filter(name -> key.columns().stream().noneMatch(c -> c.name().equalsIgnoreCase(name)))
        .filter(name -> !UnwrappedRows.isAdded(name))
        .collect(toList());
  }

  private boolean hasFillerKey(RawRecord fields) {
    return key.columns().stream().allMatch(column -> isFiller(fields, column.name()));
  }

  private boolean isDefault(RawRecord fields, String name) {
    return Objects.deepEquals(fields.get(name), defaults.get(name));
  }

  private boolean isFiller(RawRecord fields, String name) {
    Object value = fields.get(name);
    return value != null && (isDefault(fields, name) || isZero(value));
  }

  private static boolean isZero(Object value) {
    byte[] bytes = RawValues.bytes(value);
    List<?> list = RawValues.list(value);
    if (bytes != null) {
      return bytes.length == 0;
    }
    if (list != null) {
      return list.isEmpty();
    }
    // Any struct counts as a filler, since the filler differs for each struct type, such as a
    // point. That is safe because a struct is never a key.
    return RawValues.map(value) != null
        || FILLERS.contains(value)
        || (value instanceof Number && ((Number) value).doubleValue() == 0)
        || (value instanceof String && ZERO.matcher((String) value).matches());
  }
}
