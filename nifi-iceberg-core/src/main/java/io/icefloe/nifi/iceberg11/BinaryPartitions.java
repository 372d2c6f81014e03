package io.icefloe.nifi.iceberg11;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.IcebergLibrary;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;

/** Refuses what Iceberg 1.1.0 cannot do with partition values that are raw bytes. */
final class BinaryPartitions {
  private BinaryPartitions() {}

  /** Refuses a partition field of type fixed, on which the manifest writer fails. */
  static void checkWritable(PartitionSpec spec) {
    refuse(spec, TypeID.FIXED, "cannot be written");
  }

  /**
   * Refuses to remove files from a table with a fixed or binary partition field. Any commit that
   * removes a file copies a manifest. Before 1.11.0 the copy can get wrong bounds for such a field,
   * after which filtered scans miss its files.
   */
  static void checkRewritable(Table table) {
    for (PartitionSpec spec : table.specs().values()) {
      refuse(spec, TypeID.FIXED, "cannot have its files replaced safely");
      refuse(spec, TypeID.BINARY, "cannot have its files replaced safely");
    }
  }

  /**
   * Whether appends and row deltas may merge manifests, as about every hundredth does by default.
   * Merging copies manifests, with the risk that {@link #checkRewritable} describes.
   */
  static boolean mayMergeManifests(Table table) {
    return table.specs().values().stream()
        .flatMap(spec -> spec.partitionType().fields().stream())
        .noneMatch(field -> field.type().typeId() == TypeID.BINARY);
  }

  private static void refuse(PartitionSpec spec, TypeID type, String consequence) {
    for (int i = 0; i < spec.fields().size(); i++) {
      NestedField field = spec.partitionType().fields().get(i);
      if (field.type().typeId() == type
          && !spec.fields().get(i).transform().equals(Transforms.alwaysNull())) {
        throw Fault.permanent(
            String.format(
                "the partition field %s is of type %s, and such a table %s by Iceberg 1.1."
                    + " Use a table partitioned by a bucket of that column, or %s.",
                field.name(), field.type(), consequence, IcebergLibrary.USE_LATEST_NAR));
      }
    }
  }
}
