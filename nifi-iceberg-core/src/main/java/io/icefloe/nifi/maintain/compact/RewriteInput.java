package io.icefloe.nifi.maintain.compact;

import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import java.util.List;
import org.apache.iceberg.DataFile;

/** A data file that may be rewritten, with the deletes that applied to it when it was planned. */
final class RewriteInput {
  final DataFile file;
  final DataFileTask part;

  RewriteInput(PlannedFile task) {
    this.file = task.file().copyWithoutStats();
    this.part = DataFileTask.of(task);
  }

  static long bytes(List<RewriteInput> inputs) {
    return inputs.stream().mapToLong(RewriteInput::size).sum();
  }

  long size() {
    return file.fileSizeInBytes();
  }

  boolean hasDeletes() {
    return !part.deletes().isEmpty();
  }
}
