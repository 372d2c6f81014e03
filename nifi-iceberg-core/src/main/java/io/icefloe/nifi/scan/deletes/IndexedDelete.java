package io.icefloe.nifi.scan.deletes;

import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.scan.read.PartitionValue;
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
  private final long reach;
  private final Object scope;
  private final List<KeyStats> keys = new ArrayList<>();
  private final @Nullable KeyStats paths;

  IndexedDelete(ManifestEntry<DeleteFile> entry, PartitionSpec spec, Schema tableSchema) {
    DeleteFile stats = entry.file();
    this.file = stats.copyWithoutStats();
    PartitionValue partition = new PartitionValue(spec, stats.partition());
    if (stats.content() == FileContent.POSITION_DELETES) {
      this.reach = entry.sequenceNumber();
      this.paths =
          new KeyStats(stats, MetadataColumns.DELETE_FILE_PATH.fieldId(), Types.StringType.get());
      String path = paths.onlyValue();
      this.scope = path == null ? partition : path;
    } else {
      this.reach = entry.sequenceNumber() - 1;
      this.paths = null;
      // Format v1 drops a partition field by making it void.
      boolean unpartitioned =
          spec.fields().stream().allMatch(f -> f.transform().equals(Transforms.alwaysNull()));
      this.scope = unpartitioned ? EVERYWHERE : partition;
      // Other columns of a delete file describe the new row, not the deleted one.
      for (int id : stats.equalityFieldIds()) {
        NestedField column = tableSchema.asStruct().field(id);
        if (column != null && TrustedStats.separatesKeys(column.type())) {
          keys.add(new KeyStats(stats, id, column.type().asPrimitiveType()));
        }
      }
    }
  }

  /** The scopes whose delete files can touch a data file. */
  static List<Object> scopesOf(DataFile data, PartitionSpec spec) {
    return Arrays.asList(
        EVERYWHERE, new PartitionValue(spec, data.partition()), data.path().toString());
  }

  DeleteFile file() {
    return file;
  }

  /** The highest data sequence number that this file applies to. */
  long reach() {
    return reach;
  }

  /** Where this file applies: everywhere, in one partition, or to one path. */
  Object scope() {
    return scope;
  }

  /** The ranges of {@code data} are kept in {@code dataRanges}, so that each is decoded once. */
  boolean mayTouch(DataFile data, Map<Integer, KeyStats> dataRanges) {
    for (KeyStats key : keys) {
      if (!key.mayOverlap(dataRanges.computeIfAbsent(key.fieldId(), id -> key.in(data)))) {
        return false;
      }
    }
    return paths == null || paths.mayHold(data.path());
  }
}
