package io.icefloe.nifi.convert;

import java.util.List;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;

/**
 * Takes the rows of one FlowFile in the order in which they are read. Each row is a new object in
 * the table's schema, which the sink may keep.
 */
public interface ChangeSink {

  /** Discards every change. It is for reading a FlowFile only to count and validate its records. */
  ChangeSink NOWHERE =
      new ChangeSink() {
        @Override
        public void put(Record row, @Nullable Long ordinal) {}

        @Override
        public void delete(Record key, @Nullable Long ordinal) {}

        @Override
        public void merge(List<PartialChange> changes) {}
      };

  /** A sink for input that has no deletes. */
  static ChangeSink rows(Consumer<Record> consumer) {
    return new ChangeSink() {
      @Override
      public void put(Record row, @Nullable Long ordinal) {
        consumer.accept(row);
      }

      @Override
      public void delete(Record key, @Nullable Long ordinal) {
        throw new IllegalStateException("Only an upsert takes deletes");
      }
    };
  }

  /**
   * Takes a row to insert, or to replace the row that has the same key.
   *
   * @param ordinal the {@code _change_ordinal} of a changelog record, else null
   */
  void put(Record row, @Nullable Long ordinal);

  /** Offers a row from a fast path, and returns false if the sink rejects it as a bad record. */
  default boolean tryPut(PackedRow row) {
    try {
      put(row, null);
      return true;
    } catch (BadRecord rejected) {
      return false;
    }
  }

  /**
   * Takes a row to delete. Only its key and sequence columns are set, so any other may be null.
   *
   * @param ordinal the {@code _change_ordinal} of a changelog record, else null
   */
  void delete(Record key, @Nullable Long ordinal);

  /** Takes an update that changed its row's key. A sink that rejects it applies neither half. */
  default void move(Record oldKey, Record row, @Nullable Long ordinal) {
    delete(oldKey, ordinal);
    put(row, ordinal);
  }

  /**
   * Takes the changes of one record in a partial update, which calls no other method. A sink that
   * rejects the record applies none of them.
   */
  default void merge(List<PartialChange> changes) {
    throw new IllegalStateException("Only an upsert takes partial changes");
  }
}
