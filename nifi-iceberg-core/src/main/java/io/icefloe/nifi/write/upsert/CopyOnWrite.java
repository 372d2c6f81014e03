package io.icefloe.nifi.write.upsert;

import com.google.common.base.Preconditions;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.util.List;
import java.util.PrimitiveIterator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** Deletes rows by rewriting each data file that holds any of them, without those rows. */
final class CopyOnWrite extends LookedUpDeletes {
  private static final long NONE_LEFT = -1;

  private final Schema schema;
  private final RowReader reader;
  private long nextRemoved;

  CopyOnWrite(Table table, List<Stored> files, long memory) {
    super(files, memory);
    this.schema = RowLineage.schema(table);
    this.reader = RowReader.forRewrite(table, RowPosition.after(schema.columns()), RowFilter.ALL);
  }

  @Override
  void remove(Stored file, PrimitiveIterator.OfLong positions, FileChanges changes) {
    int width = schema.columns().size();
    nextRemoved = positions.nextLong();
    VectorizedReader.forEach(
        reader,
        file.part(),
        row -> {
          if (row.get(width, Long.class) == nextRemoved) {
            nextRemoved = positions.hasNext() ? positions.nextLong() : NONE_LEFT;
          } else {
            changes.keep(row);
          }
        });
    Preconditions.checkState(nextRemoved == NONE_LEFT, "A row that was looked up is not there");
    changes.remove(file.file());
  }

  @Override
  public void close() {
    super.close();
    reader.close();
  }
}
