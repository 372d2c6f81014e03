package io.icefloe.nifi.write.files;

import com.google.common.base.Preconditions;
import io.icefloe.nifi.table.SoundMetrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileAppender;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One file being written, which knows when it has reached its target size. */
final class OpenFile {
  private static final Logger LOG = LoggerFactory.getLogger(OpenFile.class);
  private static final long MOST_ROWS_UNCHECKED = 1000;

  private final String location;
  private final FileAppender<Record> appender;
  private final UnaryOperator<Record> preparation;
  private final SoundMetrics metrics;
  private final long targetSize;
  private final long emptyLength;
  private long rows;
  private long nextCheck = 1;
  private boolean writeIncomplete;

  OpenFile(
      String location,
      FileAppender<Record> appender,
      UnaryOperator<Record> preparation,
      SoundMetrics metrics,
      long targetSize) {
    this.location = location;
    this.appender = appender;
    this.preparation = preparation;
    this.metrics = metrics;
    this.targetSize = targetSize;
    // ORC counts even its empty buffers toward the length of an open file.
    this.emptyLength = appender.length();
  }

  void add(Record row) {
    checkNoFailedWrite();
    writeIncomplete = true;
    appender.add(preparation.apply(row));
    writeIncomplete = false;
    rows++;
  }

  /**
   * Whether the file has reached its target size. Asking the appender for its length visits every
   * column, so this asks rarely at first, and more often as the file nears the target.
   */
  boolean isFull() {
    if (rows < nextCheck) {
      return false;
    }
    long length = Math.max(0, appender.length() - emptyLength);
    long rowsLeft = (targetSize - length) / (length / rows + 1);
    nextCheck = rows + Math.min(rowsLeft / 2, Math.min(rows, MOST_ROWS_UNCHECKED));
    return length >= targetSize;
  }

  void close() {
    checkNoFailedWrite();
    writeIncomplete = true;
    try {
      appender.close();
    } catch (IOException e) {
      throw new UncheckedIOException("Could not finish " + location, e);
    }
    writeIncomplete = false;
  }

  /** Releases the stream of a file that is about to be deleted. */
  void abandon() {
    try {
      appender.close();
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not close the abandoned file {}", location, e);
    }
  }

  String location() {
    return location;
  }

  long length() {
    return appender.length();
  }

  Metrics metrics() {
    return metrics.reduce(appender.metrics());
  }

  @Nullable
  List<Long> splitOffsets() {
    return appender.splitOffsets();
  }

  /**
   * Refuses to go on after a failed write. A partly written row leaves the columns with different
   * lengths, so the file would mix the values of different rows.
   */
  private void checkNoFailedWrite() {
    Preconditions.checkState(!writeIncomplete, "An earlier write to %s failed", location);
  }
}
