package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.convert.in.Fields;
import java.io.Closeable;
import javax.annotation.Nullable;

/** The records of one FlowFile. Its methods throw a fault if the content is unreadable. */
public interface RecordSource extends Closeable {

  /** The next record, or null at the end. */
  @Nullable
  Fields next();

  /** The place in the content, from 1, of the record that {@link #next} last returned. */
  long number();

  /** Throws {@code BadRecord} if that record is malformed, whatever the table. */
  default void check() {}

  /** Whether times of day count in UTC, as in Avro. Text is parsed in the JVM's zone. */
  default boolean countsInUtc() {
    return false;
  }

  /** What is known of the records before any is read. */
  SourceSchema schema();

  @Override
  void close();
}
