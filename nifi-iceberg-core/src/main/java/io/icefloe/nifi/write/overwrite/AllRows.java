package io.icefloe.nifi.write.overwrite;

import io.icefloe.nifi.write.files.WriteOptions;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

/** Replaces every row of the table, under whichever partition spec it was written. */
final class AllRows implements ReplacedRows {

  @Override
  public String signature() {
    return "table";
  }

  @Override
  public String explain(Table table) {
    return "all of the table's rows";
  }

  @Override
  public Replacement replacement(WriteOptions options) {
    return (base, files) -> {
      OverwriteFiles overwrite = base.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
      files.forEach(overwrite::addFile);
      return overwrite;
    };
  }

  @Override
  public boolean overlaps(Table base, List<DataFile> files, Snapshot later) {
    return true;
  }
}
