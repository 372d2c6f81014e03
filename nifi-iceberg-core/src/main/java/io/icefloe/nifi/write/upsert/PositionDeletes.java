package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.scan.deletes.DeleteCache;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.Specs;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PrimitiveIterator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Comparators;

/**
 * Deletes rows by writing their positions to one delete file per partition or, in format 3, to one
 * deletion vector per data file.
 */
final class PositionDeletes extends LookedUpDeletes {
  private final Table table;
  private final DeleteCache earlier;

  /** The files must have been sorted by {@link #inOrder}. */
  PositionDeletes(Table table, List<Stored> files, long memory) {
    super(files, memory);
    this.table = table;
    this.earlier = DeleteCache.forPositions(table, memory);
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
    if (FormatVersions.isFormat3(table)) {
      // The new vector takes the place of the file's earlier one, and of its position delete files.
      List<DeleteFile> deletes = stored.part().deletes();
      earlier
          .positions(stored.part(), deletes)
          .forEachPosition(
              position -> changes.deletes().position(spec, file.partition(), path, position));
      deletes.stream().filter(DeletionVector::is).forEach(changes::replace);
    }
  }

  @Override
  public void close() {
    super.close();
    earlier.close();
  }
}
