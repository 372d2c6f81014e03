package io.icefloe.nifi.scan.read.parquet;

import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.scan.read.RowCursor;
import java.io.IOException;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.parquet.column.page.PageReadStore;

/**
 * Reads any Parquet file as generic records. This is the general path, for what the vectorized
 * reader cannot read. {@link FileRows} says why Iceberg's reader is not used.
 */
public final class ParquetCursor implements RowCursor {
  private final RowGroups groups;
  private final LeafColumns.Reader rows;
  private final LeafColumns leaves;
  private long nextPosition;
  private long groupEnd;

  private ParquetCursor(FileRows read, RowGroups groups) {
    ParquetReaders readers = new ParquetReaders(groups.schema(), groups.columns());
    this.groups = groups;
    this.rows = readers.row(read.schema().asStruct(), groups.match());
    this.leaves = readers.leaves();
    groups.select(leaves.descriptors());
  }

  public static RowCursor open(FileRows read) throws IOException {
    RowGroups groups = RowGroups.open(read);
    try {
      return new ParquetCursor(read, groups);
    } catch (RuntimeException | Error e) {
      groups.close();
      throw e;
    }
  }

  @Override
  public @Nullable Record next() throws IOException {
    if (nextPosition == groupEnd) {
      leaves.requireUsedUp();
      PageReadStore pages = groups.next();
      if (pages == null) {
        return null;
      }
      leaves.start(pages);
      nextPosition = groups.firstPosition();
      groupEnd = nextPosition + pages.getRowCount();
    }
    nextPosition++;
    return (Record) rows.read();
  }

  @Override
  public long position() {
    return nextPosition - 1;
  }

  @Override
  public void close() throws IOException {
    groups.close();
  }
}
