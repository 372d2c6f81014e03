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

  /** The key by which rows are replaced and deleted; null if the sink changes no row by key. */
  default @Nullable RowKey key() {
    return null;
  }

  /** Receives the types of the rows that follow, when an event carries a schema. */
  default void declare(StructType row) {}
}
