package io.icefloe.nifi.convert.in.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.convert.in.value.PresentFields;
import io.icefloe.nifi.convert.in.value.StructConverter;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Converts raw changes into rows and delete keys of one table schema. It is thread-safe and caches
 * its conversion plans, so reuse it across FlowFiles.
 */
public final class ChangeConverter {
  private final StructConverter rows;
  private final @Nullable Keys keys;
  private final boolean partial;

  /** {@code key} is null where there are only inserts; {@code consumed} fields need no column. */
  public ChangeConverter(
      StructType table, @Nullable RowKey key, Set<String> consumed, ConversionRules rules) {
    this.rows = StructConverter.rows(table, key, consumed, rules);
    this.keys = key == null ? null : new Keys(table, key, rules);
    this.partial = rules.isPartial();
  }

  /**
   * Returns a sink that converts each change and passes it to {@code sink}. A record is converted
   * in full first, so no part of a rejected record reaches {@code sink}.
   */
  public RawChangeSink into(ChangeSink sink) {
    return partial ? new PartialRows(sink) : new WholeRows(sink);
  }

  private Record keyOf(RawRecord fields) {
    return requireNonNull(keys).converter.convert(fields);
  }

  private @Nullable Record oldKey(@Nullable RawRecord before, Record row) {
    return before == null ? null : requireNonNull(keys).replaced(before, row);
  }

  private final class WholeRows implements RawChangeSink {
    private final ChangeSink sink;

    WholeRows(ChangeSink sink) {
      this.sink = sink;
    }

    @Override
    public void put(RawRecord fields, @Nullable RawRecord before, @Nullable Long ordinal) {
      Record row = rows.convert(fields);
      Record oldKey = oldKey(before, row);
      if (oldKey == null) {
        sink.put(row, ordinal);
      } else {
        sink.move(oldKey, row, ordinal);
      }
    }

    @Override
    public void putEvent(EventRow row, @Nullable RawRecord before, @Nullable Long ordinal) {
      if (row.unavailable != null) {
        throw new BadRecord(
            row.unavailable,
            "Debezium did not send the unchanged value; set Update Columns to Present, or"
                + " set REPLICA IDENTITY FULL on the source table");
      }
      put(row.fields, before, ordinal);
    }

    @Override
    public void delete(RawRecord fields, @Nullable Long ordinal) {
      sink.delete(keyOf(fields), ordinal);
    }

    @Override
    public @Nullable RowKey key() {
      return keys == null ? null : keys.key;
    }
  }

  private final class PartialRows implements RawChangeSink {
    private final ChangeSink sink;

    PartialRows(ChangeSink sink) {
      this.sink = sink;
    }

    @Override
    public void put(RawRecord fields, @Nullable RawRecord before, @Nullable Long ordinal) {
      putEvent(new EventRow(fields, UnaryOperator.identity(), null), before, ordinal);
    }

    @Override
    public void putEvent(EventRow event, @Nullable RawRecord before, @Nullable Long ordinal) {
      Record row = rows.convert(event.fields);
      int[] present = PresentFields.extract(row);
      Record oldKey = oldKey(before, row);
      String link = oldKey == null ? event.link : PartialChange.ADJACENT;
      PartialChange change =
          new PartialChange(row, present, ordinal, link, event.unavailable != null);
      sink.merge(
          oldKey == null
              ? ImmutableList.of(change)
              : ImmutableList.of(PartialChange.delete(oldKey, ordinal, link), change));
    }

    @Override
    public void delete(RawRecord fields, @Nullable Long ordinal) {
      deleteEvent(fields, ordinal, null);
    }

    @Override
    public void deleteEvent(RawRecord fields, @Nullable Long ordinal, @Nullable String link) {
      sink.merge(ImmutableList.of(PartialChange.delete(keyOf(fields), ordinal, link)));
    }

    @Override
    public RowKey key() {
      return requireNonNull(keys).key;
    }
  }

  private static final class Keys {
    final StructConverter converter;
    final RowKey key;

    Keys(StructType table, RowKey key, ConversionRules rules) {
      this.converter = StructConverter.keys(table, key, rules);
      this.key = key;
    }

    /** The key to delete if an update changed it, else null. */
    @Nullable
    Record replaced(RawRecord before, Record row) {
      if (key.columns().stream().allMatch(column -> before.get(column.name()) == null)) {
        // The source does not log the old values of these columns.
        return null;
      }
      Record oldKey = converter.convert(before);
      if (key.columns().stream()
          .map(NestedField::name)
          .allMatch(name -> Objects.deepEquals(oldKey.getField(name), row.getField(name)))) {
        return null;
      }
      NestedField sequence = key.sequence();
      if (sequence != null) {
        oldKey.setField(sequence.name(), row.getField(sequence.name()));
      }
      return oldKey;
    }
  }
}
