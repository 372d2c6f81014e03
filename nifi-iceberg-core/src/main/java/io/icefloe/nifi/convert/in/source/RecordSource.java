package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.in.RawRecord;
import java.io.Closeable;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;

/** The records of one FlowFile. Its methods throw a fault if the content is unreadable. */
public interface RecordSource extends Closeable {

  /** The next record, or null at the end. */
  @Nullable
  RawRecord next();

  /** The place in the content, from 1, of the record that {@link #next} last returned. */
  long number();

  /** Throws {@code BadRecord} if that record is malformed, whatever the table. */
  default void check() {}

  /** Throws a fault if content that had no record has a header that cannot be this table's. */
  default void checkLoneHeader(StructType table) {}

  default ContentSyntax syntax() {
    return ContentSyntax.OTHER;
  }

  /** Whether times of day count in UTC, as in Avro. Text is parsed in the JVM's zone. */
  default boolean countsInUtc() {
    return syntax() == ContentSyntax.BINARY;
  }

  /**
   * Passes the next records to the sink as rows of the table, for as long as they need neither
   * conversion nor complaint. The first that does is left for {@link #next}.
   *
   * @param mayLackColumns whether optional columns that have no field are silently null
   * @return how many were passed
   */
  default long passRows(StructType table, boolean mayLackColumns, ChangeSink sink) {
    return 0;
  }

  /** What is known of the records before any is read. */
  SourceSchema schema();

  @Override
  void close();
}
