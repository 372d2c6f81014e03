package io.icefloe.nifi.write;

import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.write.files.WriteOptions;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;

/** Adds rows to a table without reading any that it already has. */
public final class Append implements DataFileOperation {

  @Override
  public String signature() {
    return "append";
  }

  @Override
  public String explain(Table table) {
    return "Rows would be added to those that the table has.";
  }

  @Override
  public FileBatch begin(Table table, WriteOptions options) {
    return new FileBatch(table, options) {
      @Override
      protected void apply(Table base, BatchSummary summary) {
        if (!files().isEmpty()) {
          requireNoNewlyRequiredColumn(base);
          AppendFiles append = BinaryPartitions.mergingWhereSafe(base, Table::newAppend);
          files().forEach(append::appendFile);
          summary.commit(base, append);
        }
      }
    };
  }
}
