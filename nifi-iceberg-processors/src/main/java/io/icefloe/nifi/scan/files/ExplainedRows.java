package io.icefloe.nifi.scan.files;

import io.icefloe.nifi.compat.FileCodecs;
import io.icefloe.nifi.fault.Fault;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;

/**
 * The rows of one file, which says so if it fails for want of a codec. The codec is looked up only
 * after a failure, since that costs another read of the footer.
 */
final class ExplainedRows implements CloseableIterator<Record> {
  private final InputFile file;
  private final FileFormat format;
  private final CloseableIterator<Record> rows;

  ExplainedRows(CloseableIterable<Record> stored, InputFile file, FileFormat format) {
    this.file = file;
    this.format = format;
    try {
      this.rows = stored.iterator();
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public Record next() {
    try {
      return rows.next();
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  private RuntimeException explain(RuntimeException failure) {
    if (Fault.of(failure).isTemporary()) {
      return failure;
    }
    Optional<String> missing;
    try {
      missing = FileCodecs.missingFor(file, format);
    } catch (IOException | RuntimeException damagedFooter) {
      return failure;
    }
    if (!missing.isPresent()) {
      return failure;
    }
    return Fault.permanent(
        String.format(
            "%s is compressed with %s, which this bundle cannot read. Have the engine that wrote it"
                + " rewrite the table's files with another codec, such as zstd.",
            file.location(), missing.get()),
        failure);
  }
}
