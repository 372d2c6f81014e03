package io.icefloe.nifi.maintain.compact;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/** Copies the live rows of one group of files into new files. */
final class FileGroupRewrite {
  final List<RewriteInput> inputs;
  final RowOrigins origins = new RowOrigins();

  private final Table table;
  private final TableWriter writer;
  private final Runnable cancelCheck;
  private List<DataFile> outputs = ImmutableList.of();

  /** {@code cancelCheck} runs as each row is read and written, and throws to end the copying. */
  FileGroupRewrite(
      Table table, List<RewriteInput> inputs, WriteOptions options, Runnable cancelCheck) {
    this.table = table;
    this.cancelCheck = cancelCheck;
    this.inputs = inputs;
    this.writer =
        new TableWriter(
            table,
            RowLineage.schema(table),
            options,
            (file, tag) -> {
              cancelCheck.run();
              origins.wrote(file, tag);
            });
  }

  /**
   * What the reader must project: the table's columns, their lineage, and last the row's position.
   */
  static Schema projection(Table table) {
    return RowPosition.after(RowLineage.schema(table).columns());
  }

  void run(RowReader reader) {
    for (int i = 0; i < inputs.size(); i++) {
      copy(reader, i);
    }
    outputs = writer.finish();
    RowReader.requireReadable(table, outputs);
  }

  private void copy(RowReader reader, int index) {
    VectorizedReader.forEach(
        reader,
        inputs.get(index).part,
        row -> {
          cancelCheck.run();
          writer.write(row, RowOrigins.tag(index, position(row)));
        });
  }

  private static long position(Record row) {
    return (Long) row.get(row.size() - 1);
  }

  List<DataFile> outputs() {
    return outputs;
  }

  /** Deletes the new files, which must be certain not to be committed. */
  void discard() {
    writer.abort();
  }
}
