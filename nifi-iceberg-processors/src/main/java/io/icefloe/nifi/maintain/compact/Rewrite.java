package io.icefloe.nifi.maintain.compact;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.compat.Closing;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.scan.RowReader;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;

/** Copies the live rows of one group of files into new files. */
final class Rewrite {
  final List<Input> inputs;
  final RowOrigins origins = new RowOrigins();

  private final TableWriter writer;
  private final Runnable checkpoint;
  private List<DataFile> outputs = ImmutableList.of();

  /** How far into the current input the reading has come. */
  private long rowsSeen;

  /** {@code checkpoint} runs as each row is read and written, and throws to end the copying. */
  Rewrite(Table table, List<Input> inputs, WriteOptions options, Runnable checkpoint) {
    this.checkpoint = checkpoint;
    this.inputs = inputs;
    this.writer =
        new TableWriter(
            table,
            options,
            (file, tag) -> {
              checkpoint.run();
              origins.wrote(file, tag);
            });
  }

  /** What the reader must project: the table's columns, and last the row's position. */
  static Schema projection(Table table) {
    return TypeUtil.join(table.schema(), new Schema(MetadataColumns.ROW_POSITION));
  }

  void run(RowReader reader) {
    for (int i = 0; i < inputs.size(); i++) {
      copy(reader, i);
    }
    outputs = writer.finish();
  }

  private void copy(RowReader reader, int index) {
    Input input = inputs.get(index);
    rowsSeen = 0;
    Closing.forEach(
        reader.read(input.part),
        row -> {
          see(row);
          writer.write(row, RowOrigins.tag(index, position(row)));
        });
    // A damaged file can simply end early, and replacing it would make the loss permanent.
    if (!input.hasDeletes() && rowsSeen < input.part.recordCount()) {
      throw Fault.permanent(
          String.format(
              "%s gave %d rows, where the table lists %d. Restore that file, or set a Filter that"
                  + " leaves it out.",
              input.part.path(), rowsSeen, input.part.recordCount()));
    }
  }

  private void see(Record row) {
    checkpoint.run();
    rowsSeen = position(row) + 1;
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
