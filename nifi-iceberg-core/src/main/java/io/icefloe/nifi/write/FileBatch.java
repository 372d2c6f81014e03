package io.icefloe.nifi.write;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.io.ReadAhead;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.StagedFiles;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/** A batch of new data files: those that it writes, and those of staged fragments. */
public abstract class FileBatch extends WriteBatch {

  private final TableWriter writer;
  private final List<Payload> staged = new ArrayList<>();
  private final List<DataFile> files = new ArrayList<>();

  protected FileBatch(Table table, WriteOptions options) {
    super(table);

    this.writer = new TableWriter(table, options);
  }

  @Override
  public final ChangeSink sink(int place, int scanPlace) {
    return ChangeSink.rows(writer::write);
  }

  /**
   * Takes in the files of staged fragments. A batch that fails does not delete them, so that the
   * group can be tried again.
   */
  final void adopt(List<Payload> payloads) {
    staged.addAll(payloads);
  }

  protected final List<DataFile> files() {
    return files;
  }

  @Override
  protected final void finish() {
    for (List<DataFile> fragment :
        ReadAhead.of(
            staged, Payload::length, payload -> StagedFiles.readForCommit(table, payload))) {
      for (DataFile file : fragment) {
        if (file.specId() == specId) {
          files.add(file);
        } else {
          repartition(file);
        }
      }
    }
    files.addAll(writer.finish());
  }

  @Override
  protected void deleteFiles() {
    writer.abort();
  }

  /**
   * Rewrites a file that was staged before the partition spec changed, as a snapshot takes new
   * files of one spec only.
   */
  private void repartition(DataFile file) {
    try (RowReader reader = RowReader.forRewrite(table, table.schema(), RowFilter.ALL)) {
      Closing.forEach(reader.read(DataFileTask.uncommitted(table, file)), writer::write);
    }
  }
}
