package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.table.Specs;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PrimitiveIterator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Comparators;

/** Deletes rows by writing their positions to one delete file per partition. */
final class PositionDeletes extends LookedUpDeletes {
  private final Table table;

  /** The files must have been sorted by {@link #inOrder}. */
  PositionDeletes(Table table, List<Stored> files, long memory) {
    super(files, memory);
    this.table = table;
  }

  /** The files by partition and then by path, which is the order of position deletes. */
  static List<Stored> inOrder(Table table, List<Stored> files) {
    Comparator<DataFile> order =
        Comparator.comparingInt(DataFile::specId)
            .thenComparing(
                (a, b) ->
                    Comparators.forType(Specs.of(table, a.specId()).partitionType())
                        .compare(a.partition(), b.partition()))
            .thenComparing(DataFile::path, Comparators.charSequences());
    List<Stored> sorted = new ArrayList<>(files);
    sorted.sort(Comparator.comparing(Stored::file, order));
    return sorted;
  }

  @Override
  void remove(Stored stored, PrimitiveIterator.OfLong positions, FileChanges changes) {
    DataFile file = stored.file();
    PartitionSpec spec = Specs.of(table, file.specId());
    String path = file.path().toString();
    while (positions.hasNext()) {
      changes.deletes().position(spec, file.partition(), path, positions.nextLong());
    }
  }
}
