package io.icefloe.nifi.iceberg11;

import io.icefloe.nifi.error.Fault;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;

/** Refuses what Iceberg 1.1.0 cannot do with partition values that are raw bytes. */
final class BinaryPartitions {
  private BinaryPartitions() {}

  /** Its manifest writer fails on a partition value of type fixed. */
  static void checkWritable(PartitionSpec spec) {
    refuse(spec, TypeID.FIXED, "cannot be written");
  }

  /**
   * Before 1.11.0, a manifest that is copied can get wrong bounds for such a field, after which
   * filtered scans miss its files. Any commit that removes a file copies a manifest.
   */
  static void checkRewritable(Table table) {
    for (PartitionSpec spec : table.specs().values()) {
      refuse(spec, TypeID.FIXED, "cannot have its files replaced safely");
      refuse(spec, TypeID.BINARY, "cannot have its files replaced safely");
    }
  }

  /** Every hundredth append or row delta merges manifests, which copies them as a rewrite does. */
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
                    + " Use a table partitioned by a bucket of that column instead.",
                field.name(), field.type(), consequence));
      }
    }
  }
}
