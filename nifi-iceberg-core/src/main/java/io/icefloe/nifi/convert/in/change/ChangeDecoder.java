package io.icefloe.nifi.convert.in.change;

import io.icefloe.nifi.convert.in.RawRecord;

/** Unwraps the records of one FlowFile into changes. */
public interface ChangeDecoder {

  /**
   * Passes the change that a record describes to {@code changes}.
   *
   * @return false if the record describes no change, like a tombstone or the end of a transaction
   * @throws io.icefloe.nifi.convert.BadRecord if it is not an event that can be applied
   */
  boolean decode(RawRecord record, RawChangeSink changes);
}
