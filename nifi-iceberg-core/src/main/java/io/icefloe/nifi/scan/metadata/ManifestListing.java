package io.icefloe.nifi.scan.metadata;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.table.ManifestLists;
import io.icefloe.nifi.table.Specs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFile.PartitionFieldSummary;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;

/** The rows of the manifests table, from a snapshot's checked manifest list. */
final class ManifestListing {
  private static final StructType SUMMARY =
      StructType.of(
          required(10, "contains_null", Types.BooleanType.get()),
          optional(11, "contains_nan", Types.BooleanType.get()),
          optional(12, "lower_bound", Types.StringType.get()),
          optional(13, "upper_bound", Types.StringType.get()));

  /** Iceberg declares all of these as required, but format 1 lets a writer omit most. */
  static final Schema MANIFESTS =
      new Schema(
          required(14, "content", Types.IntegerType.get()),
          required(1, "path", Types.StringType.get()),
          required(2, "length", Types.LongType.get()),
          required(3, "partition_spec_id", Types.IntegerType.get()),
          optional(4, "added_snapshot_id", Types.LongType.get()),
          optional(5, "added_data_files_count", Types.IntegerType.get()),
          optional(6, "existing_data_files_count", Types.IntegerType.get()),
          optional(7, "deleted_data_files_count", Types.IntegerType.get()),
          optional(15, "added_delete_files_count", Types.IntegerType.get()),
          optional(16, "existing_delete_files_count", Types.IntegerType.get()),
          optional(17, "deleted_delete_files_count", Types.IntegerType.get()),
          optional(8, "partition_summaries", Types.ListType.ofRequired(9, SUMMARY)));

  private ManifestListing() {}

  static Iterable<Record> manifests(Table table, @Nullable Snapshot snapshot) {
    return snapshot == null
        ? ImmutableList.of()
        : Iterables.transform(ManifestLists.all(table, snapshot), manifest -> row(table, manifest));
  }

  private static Record row(Table table, ManifestFile manifest) {
    Record row = GenericRecord.create(MANIFESTS);
    row.setField("content", manifest.content().id());
    row.setField("path", manifest.path());
    row.setField("length", manifest.length());
    row.setField("partition_spec_id", manifest.partitionSpecId());
    row.setField("added_snapshot_id", manifest.snapshotId());
    boolean ofData = manifest.content() == ManifestContent.DATA;
    setCount(row, "added", ofData, manifest.addedFilesCount());
    setCount(row, "existing", ofData, manifest.existingFilesCount());
    setCount(row, "deleted", ofData, manifest.deletedFilesCount());
    if (manifest.partitions() != null) {
      row.setField(
          "partition_summaries",
          summaries(Specs.of(table, manifest.partitionSpecId()), manifest.partitions()));
    }
    return row;
  }

  private static void setCount(Record row, String status, boolean ofData, @Nullable Integer count) {
    row.setField(status + (ofData ? "_data" : "_delete") + "_files_count", count);
    row.setField(status + (ofData ? "_delete" : "_data") + "_files_count", 0);
  }

  private static List<Record> summaries(PartitionSpec spec, List<PartitionFieldSummary> summaries) {
    List<Record> rows = new ArrayList<>();
    for (PartitionFieldSummary summary : summaries) {
      Record row = GenericRecord.create(SUMMARY);
      row.setField("contains_null", summary.containsNull());
      row.setField("contains_nan", summary.containsNaN());
      row.setField("lower_bound", bound(spec, rows.size(), summary.lowerBound()));
      row.setField("upper_bound", bound(spec, rows.size(), summary.upperBound()));
      rows.add(row);
    }
    return rows;
  }

  /** The bound as a partition's folder spells it, such as 2024-03 for a month. */
  @SuppressWarnings("unchecked")
  private static @Nullable String bound(PartitionSpec spec, int field, @Nullable ByteBuffer bytes) {
    if (bytes == null) {
      return null;
    }
    Type type = spec.partitionType().fields().get(field).type();
    return ((Transform<Object, Object>) spec.fields().get(field).transform())
        .toHumanString(type, Conversions.fromByteBuffer(type, bytes));
  }
}
