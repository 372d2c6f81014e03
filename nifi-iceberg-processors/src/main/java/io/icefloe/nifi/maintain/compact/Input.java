package io.icefloe.nifi.maintain.compact;

import io.icefloe.nifi.scan.FilePart;
import io.icefloe.nifi.scan.PlannedFile;
import java.util.List;
import org.apache.iceberg.DataFile;

/** A data file that may be rewritten, with the deletes that applied to it when it was planned. */
final class Input {
  final DataFile file;
  final FilePart part;

  Input(PlannedFile task) {
    this.file = task.file().copyWithoutStats();
    this.part = FilePart.of(task);
  }

  static long bytes(List<Input> inputs) {
    return inputs.stream().mapToLong(Input::size).sum();
  }

  long size() {
    return file.fileSizeInBytes();
  }

  boolean hasDeletes() {
    return !part.deletes().isEmpty();
  }
}
