package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.in.OriginalRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import java.io.Closeable;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;

/** The records of one FlowFile. Its methods throw a fault if the content is unreadable. */
public interface RecordSource extends Closeable {

  /** The next record, or null at the end. */
  @Nullable
  RawRecord next();

  /** The number, counted from 1, of the record that {@link #next} last returned. */
  long number();

  /**
   * Throws {@code BadRecord} if the record that {@link #next} last returned is malformed in itself,
   * such as a CSV row with too many cells.
   */
  default void check() {}

  /** Where the record that {@link #next} last returned stands in text content, if that is known. */
  default @Nullable OriginalRecord original() {
    return null;
  }

  /** For content without records, throws a fault if its header cannot be meant for this table. */
  default void checkLoneHeader(StructType table) {}

  default ContentSyntax syntax() {
    return ContentSyntax.OTHER;
  }

  /** Whether the reader builds times of day in UTC, as for Avro, instead of in the JVM's zone. */
  default boolean countsInUtc() {
    return syntax() == ContentSyntax.BINARY;
  }

  /**
   * The fast path: passes records straight to the sink as rows of the table. It stops at the first
   * record that needs converting or is invalid, and leaves that record for {@link #next}.
   *
   * @return how many were passed
   */
  default long passRows(StructType table, ConversionRules rules, ChangeSink sink) {
    return 0;
  }

  /** What is known of the records before any is read. */
  SourceSchema schema();

  @Override
  void close();
}
