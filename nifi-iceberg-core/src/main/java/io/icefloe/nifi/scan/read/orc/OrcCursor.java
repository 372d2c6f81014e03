package io.icefloe.nifi.scan.read.orc;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.io.FileCodecs;
import io.icefloe.nifi.io.OrcInput;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.scan.read.RowCursor;
import io.icefloe.nifi.scan.read.StructMatch;
import java.io.IOException;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.data.Record;
import org.apache.orc.BinaryColumnStatistics;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.StripeInformation;
import org.apache.orc.StripeStatistics;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/**
 * Reads an ORC file in the file's own schema. Given another schema, ORC matches the two by itself,
 * and does so by position where Hive has named the columns {@code _col0}, {@code _col1} and so on.
 * {@link FileRows} says why Iceberg's reader is not used.
 */
public final class OrcCursor implements RowCursor {
  private static final long BATCH_BYTES = 4 << 20;

  private final Reader file;
  private final RecordReader batches;
  private final VectorizedRowBatch batch;
  private final StructColumnVector vectors;
  private final OrcReaders.Reader rows;
  private long firstPosition;
  private int nextRow;

  private OrcCursor(FileRows read, Reader file) throws IOException {
    read.requireRows(file.getNumberOfRows());
    requireSoundStripes(read, file);

    TypeDescription schema = file.getSchema();
    OrcReaders readers = new OrcReaders(schema, read.columns());
    StructMatch match = readers.match(null, read.schema().asStruct(), schema);
    this.file = file;
    this.rows = readers.record(read.schema().asStruct(), match, schema);
    this.batch = schema.createRowBatch(batchSize(file));
    this.vectors = new StructColumnVector(batch.getMaxSize(), batch.cols);
    this.batches =
        file.rows(
            file.options()
                .include(readers.included())
                .range(read.start(), read.end() - read.start())
                .searchArgument(OrcFilter.of(read, match, schema), new String[0]));
  }

  public static RowCursor open(FileRows read) throws IOException {
    OrcInput storage = new OrcInput(read.file());
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(storage.getConf())
            .filesystem(storage)
            .maxLength(read.file().getLength())
            .useUTCTimestamp(true);
    Reader file;
    try {
      file = OrcFile.createReader(new Path("file.orc"), options);
    } catch (IOException | RuntimeException e) {
      FileCodecs.requireReadableOrc(read.file());
      throw e;
    }
    try {
      // Iceberg's writers store proleptic Gregorian days whatever the footer says. Asking for the
      // calendar that the footer names keeps ORC from converting them.
      options.convertToProlepticGregorian(file.writerUsedProlepticGregorian());
      return new OrcCursor(read, file);
    } catch (IOException | RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  @Override
  public @Nullable Record next() throws IOException {
    if (nextRow == batch.size) {
      firstPosition = batches.getRowNumber();
      nextRow = 0;
      if (!batches.nextBatch(batch)) {
        return null;
      }
    }
    return (Record) rows.read(vectors, nextRow++);
  }

  @Override
  public long position() {
    return firstPosition + nextRow - 1;
  }

  @Override
  public void close() throws IOException {
    try (Reader unused = file) {
      batches.close();
    }
  }

  /**
   * Checks that the stripes fit the file. The footer has no checksum, and a stripe with a damaged
   * offset would belong to no split, so its rows would be lost silently.
   */
  private static void requireSoundStripes(FileRows read, Reader file) {
    long rows = 0;
    long end = 0;
    for (StripeInformation stripe : file.getStripes()) {
      if (stripe.getOffset() < end
          || stripe.getLength() < 0
          || stripe.getNumberOfRows() < 0
          || stripe.getLength() > file.getContentLength() - stripe.getOffset()) {
        throw read.file().damaged("has a footer whose stripes do not fit the file");
      }
      end = stripe.getOffset() + stripe.getLength();
      rows += stripe.getNumberOfRows();
    }
    read.requireRows(rows);
  }

  /**
   * How many rows to read at a time. A batch holds all of its rows' text at once, so the size is
   * chosen for the stripe with the longest rows.
   */
  private static int batchSize(Reader file) throws IOException {
    long longestRows = 1;
    if (textBytes(file.getStatistics()) > BATCH_BYTES) {
      List<StripeInformation> stripes = file.getStripes();
      List<StripeStatistics> statistics = file.getStripeStatistics();
      longestRows = textBytes(file.getStatistics()) / Math.max(1, file.getNumberOfRows());
      for (int i = 0; i < Math.min(stripes.size(), statistics.size()); i++) {
        long bytes = textBytes(statistics.get(i).getColumnStatistics());
        longestRows = Math.max(longestRows, bytes / Math.max(1, stripes.get(i).getNumberOfRows()));
      }
    }
    return (int)
        Longs.constrainToRange(
            BATCH_BYTES / Math.max(1, longestRows), 1, VectorizedRowBatch.DEFAULT_SIZE);
  }

  private static long textBytes(ColumnStatistics[] columns) {
    long bytes = 0;
    for (ColumnStatistics column : columns) {
      if (column instanceof StringColumnStatistics) {
        bytes += ((StringColumnStatistics) column).getSum();
      } else if (column instanceof BinaryColumnStatistics) {
        bytes += ((BinaryColumnStatistics) column).getSum();
      }
    }
    return bytes;
  }
}
