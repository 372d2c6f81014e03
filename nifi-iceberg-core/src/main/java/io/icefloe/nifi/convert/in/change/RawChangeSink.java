package io.icefloe.nifi.convert.in.change;

import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.RawRecord;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;

/**
 * Receives the changes decoded from records, before their values are converted to Iceberg's types.
 */
public interface RawChangeSink {

  /** Takes a row to write; {@code before} is the row that an update replaces, if known. */
  void put(RawRecord row, @Nullable RawRecord before, @Nullable Long ordinal);

  void delete(RawRecord row, @Nullable Long ordinal);

  /** As {@link #put}, for an event that may lack values which an earlier row has. */
  default void putEvent(EventRow row, @Nullable RawRecord before, @Nullable Long ordinal) {
    put(row.fields, before, ordinal);
  }

  /** As {@link #delete}, for an event that may be the first half of an update with this link. */
  default void deleteEvent(RawRecord row, @Nullable Long ordinal, @Nullable String link) {
    delete(row, ordinal);
  }

  /** The key by which rows are replaced and deleted; null if the sink changes no row by key. */
  default @Nullable RowKey key() {
    return null;
  }

  /** Receives the types of the rows that follow, when an event carries a schema. */
  default void declare(StructType row) {}
}
