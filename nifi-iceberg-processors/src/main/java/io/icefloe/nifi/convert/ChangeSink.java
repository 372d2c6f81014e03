package io.icefloe.nifi.convert;

import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;

/**
 * Takes the rows of one FlowFile in the order in which they are read. Each row is a new object in
 * the table's schema, which the sink may keep.
 */
public interface ChangeSink {

  /**
   * Takes a row to add, or to put in the place of the one with its key.
   *
   * @param ordinal the {@code _change_ordinal} of a changelog record, else null
   */
  void put(Record row, @Nullable Long ordinal);

  /**
   * Takes a row to delete. Only its key and sequence columns are set, so any other may be null.
   *
   * @param ordinal the {@code _change_ordinal} of a changelog record, else null
   */
  void delete(Record key, @Nullable Long ordinal);
}
