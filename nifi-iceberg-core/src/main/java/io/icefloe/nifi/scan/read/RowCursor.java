package io.icefloe.nifi.scan.read;

import java.io.Closeable;
import java.io.IOException;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;

/** Reads one file's rows in their order. Each file format has one. */
public interface RowCursor extends Closeable {
  /** The next row, as a new object, or null after the last. */
  @Nullable
  Record next() throws IOException;

  /** The position, in the whole file, of the row that {@link #next} last returned. */
  long position();
}
