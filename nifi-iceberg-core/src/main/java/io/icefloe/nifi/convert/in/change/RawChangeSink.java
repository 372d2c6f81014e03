package io.icefloe.nifi.convert.in.change;

import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.RawRecord;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;

/** Takes the changes that records stand for, before their values are converted. */
public interface RawChangeSink {

  /** Takes a row to write; {@code before} is the row that an update replaces, if known. */
  void put(RawRecord row, @Nullable RawRecord before, @Nullable Long ordinal);

  void delete(RawRecord row, @Nullable Long ordinal);

  /** The key by which rows are replaced and deleted; null if the sink changes no row by key. */
  default @Nullable RowKey key() {
    return null;
  }

  /** Learns the types of the rows that follow, from an event that carries them. */
  default void declare(StructType row) {}
}
