package io.icefloe.nifi.write;

import io.icefloe.nifi.commit.Marker;
import io.icefloe.nifi.compat.ManifestMerging;
import io.icefloe.nifi.write.files.WriteOptions;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;

/** Adds rows, and looks at none that are there. */
public final class Append implements FileIntent {

  @Override
  public String signature() {
    return "append";
  }

  @Override
  public String explain(Table table) {
    return "Rows are added to those that the table has.";
  }

  @Override
  public FileBatch begin(Table table, WriteOptions options) {
    return new FileBatch(table, options) {
      @Override
      protected void apply(Table base, Marker marker) {
        if (!files().isEmpty()) {
          AppendFiles append = ManifestMerging.whereSafe(base, base::newAppend);
          files().forEach(append::appendFile);
          marker.commit(base, append);
        }
      }
    };
  }
}
