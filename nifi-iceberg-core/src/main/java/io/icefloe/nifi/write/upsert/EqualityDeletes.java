package io.icefloe.nifi.write.upsert;

import com.google.common.primitives.Ints;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.RowCodec;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.files.Partitioner;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.StructLikeMap;

/** Deletes rows by writing their keys to one delete file per partition. */
final class EqualityDeletes implements DeleteStrategy {
  private final PartitionSpec spec;
  private final KeyLayout layout;
  private final RowCodec codec;
  private final Partitioner partitioner;
  private final Map<StructLike, Integer> partitionNumbers;
  private final ExternalSorter byPartition;

  EqualityDeletes(PartitionSpec spec, KeyLayout layout, long memory) {
    this.spec = spec;
    this.layout = layout;
    this.codec = new RowCodec(layout.keySchema());
    this.partitioner = new Partitioner(spec, layout.keySchema());
    this.partitionNumbers = StructLikeMap.create(spec.partitionType());
    this.byPartition = new ExternalSorter(memory);
  }

  @Override
  public void deleteByKey(Record row) {
    Record key = layout.keyRow(row);
    int next = partitionNumbers.size();
    int number = partitionNumbers.computeIfAbsent(partitioner.partition(key), unused -> next);
    byPartition.add(Ints.toByteArray(number), codec.encode(key));
  }

  @Override
  public void writeTo(FileChanges changes) {
    try (SortedCursor keys = new SortedCursor(byPartition)) {
      while (keys.hasNext()) {
        Record key = codec.decode(keys.next().value());
        changes.deletes().equality(spec, partitioner.partition(key), layout.keySchema(), key);
      }
    }
  }

  @Override
  public void close() {
    byPartition.close();
  }
}
