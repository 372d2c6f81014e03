package io.icefloe.nifi.write.staging;

import io.icefloe.nifi.convert.ChangeSink;

/** Writes one fragment's rows where no reader of the table sees them. */
public interface PayloadWriter {
  ChangeSink sink();

  Payload finish();

  /** Deletes all that was written, also after {@link #finish}. Throws nothing. */
  void abort();
}
