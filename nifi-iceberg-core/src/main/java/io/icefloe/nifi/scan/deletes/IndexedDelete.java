package io.icefloe.nifi.scan.deletes;

import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.scan.read.PartitionValue;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.ManifestEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A delete file, with just the statistics that tell which data files it can touch. */
final class IndexedDelete {
  private static final Object EVERYWHERE = new Object();

  private final DeleteFile file;
  private final long maxSequenceNumber;
  private final Object target;
  private final List<KeyStats> keys = new ArrayList<>();
  private final @Nullable KeyStats paths;

  IndexedDelete(ManifestEntry<DeleteFile> entry, PartitionSpec spec, Schema tableSchema) {
    DeleteFile stats = entry.file();
    this.file = stats.copyWithoutStats();
    PartitionValue partition = new PartitionValue(spec, stats.partition());
    if (DeletionVector.is(stats)) {
      this.maxSequenceNumber = entry.sequenceNumber();
      this.paths = null;
      this.target = DeletionVector.of(stats).dataFile;
    } else if (stats.content() == FileContent.POSITION_DELETES) {
      this.maxSequenceNumber = entry.sequenceNumber();
      this.paths =
          new KeyStats(stats, MetadataColumns.DELETE_FILE_PATH.fieldId(), Types.StringType.get());
      String path = paths.onlyValue();
      this.target = path == null ? partition : path;
    } else {
      this.maxSequenceNumber = entry.sequenceNumber() - 1;
      this.paths = null;
      // Format v1 drops a partition field by making it void.
      boolean unpartitioned =
          spec.fields().stream().allMatch(f -> f.transform().equals(Transforms.alwaysNull()));
      this.target = unpartitioned ? EVERYWHERE : partition;
      // Only the key columns' bounds count. In an upsert's delete file, the other columns may
      // describe the new row and not the deleted one.
      for (int id : stats.equalityFieldIds()) {
        NestedField column = tableSchema.asStruct().field(id);
        if (column != null && TrustedStats.separatesKeys(column.type())) {
          keys.add(new KeyStats(stats, id, column.type().asPrimitiveType()));
        }
      }
    }
  }

  /** The values of {@link #target} whose delete files can apply to a data file. */
  static List<Object> targetsOf(DataFile data, PartitionSpec spec) {
    return Arrays.asList(
        EVERYWHERE, new PartitionValue(spec, data.partition()), data.path().toString());
  }

  DeleteFile file() {
    return file;
  }

  /** Whether this is a file of position deletes, and neither a vector nor equality deletes. */
  boolean isPositionFile() {
    return paths != null;
  }

  /** The highest data sequence number that this file applies to. */
  long maxSequenceNumber() {
    return maxSequenceNumber;
  }

  /** What this file applies to: the whole table, one partition, or the path of one data file. */
  Object target() {
    return target;
  }

  /**
   * Whether the statistics allow this file to delete a row of {@code data}. {@code dataStats}
   * caches the data file's statistics by field id, so that they are decoded once for all delete
   * files.
   */
  boolean mayTouch(DataFile data, Map<Integer, KeyStats> dataStats) {
    for (KeyStats key : keys) {
      if (!key.mayOverlap(dataStats.computeIfAbsent(key.fieldId(), id -> key.in(data)))) {
        return false;
      }
    }
    return paths == null || paths.mayHold(data.path());
  }
}
