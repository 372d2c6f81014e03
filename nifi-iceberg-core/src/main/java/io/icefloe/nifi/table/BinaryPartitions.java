package io.icefloe.nifi.table;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Keeps Iceberg from damaging the manifests of a table whose partition values are raw bytes.
 *
 * <p>No release can write a value of type fixed. 1.1.0 fails, and 1.12.0 puts a length before it,
 * which makes a manifest that only Iceberg's Java library can read. Before 1.11.0, the copy of a
 * manifest can also get wrong bounds for a value of type binary, after which filtered scans miss
 * its files.
 */
public final class BinaryPartitions {
  private BinaryPartitions() {}

  /** Throws a fault if files of this spec cannot be added to a table. */
  public static void checkWritable(PartitionSpec spec) {
    refuse(Stream.of(spec), type -> type == TypeKind.FIXED, "cannot be written");
  }

  /**
   * Throws a fault if the table's files cannot be removed safely. Any commit that removes a file
   * copies a manifest.
   */
  public static void checkRewritable(Table table) {
    refuse(
        table.specs().values().stream(),
        BinaryPartitions::isMiscopied,
        "cannot have its files replaced safely");
  }

  /**
   * Starts an append or a row delta. About every hundredth merges manifests, and so copies them,
   * unless that is not safe.
   */
  public static <T> T mergingWhereSafe(Table table, Function<Table, T> operation) {
    return table.specs().values().stream()
            .flatMap(BinaryPartitions::fields)
            .noneMatch(field -> isMiscopied(TypeKind.of(field.type())))
        ? operation.apply(table)
        : OperationSettings.start(
            table, ImmutableMap.of(TableProperties.MANIFEST_MERGE_ENABLED, "false"), operation);
  }

  private static boolean isMiscopied(TypeKind type) {
    return type == TypeKind.FIXED
        || (type == TypeKind.BINARY && !IcebergLibrary.INSTANCE.copiesBinaryPartitions());
  }

  /** The fields of a spec's partitions, less those that are always null. */
  private static Stream<NestedField> fields(PartitionSpec spec) {
    return spec.fields().stream()
        .filter(field -> !field.transform().equals(Transforms.alwaysNull()))
        .map(field -> spec.partitionType().field(field.fieldId()));
  }

  private static void refuse(
      Stream<PartitionSpec> specs, Predicate<TypeKind> refused, String consequence) {
    specs
        .flatMap(BinaryPartitions::fields)
        .filter(field -> refused.test(TypeKind.of(field.type())))
        .findFirst()
        .ifPresent(
            field -> {
              throw Fault.permanent(
                  ErrorCode.UNSUPPORTED,
                  String.format(
                      "the partition field %s is of type %s, and such a table %s by this release of Iceberg. Use a table partitioned by a bucket of that column%s.",
                      field.name(),
                      field.type(),
                      consequence,
                      TypeKind.of(field.type()) == TypeKind.BINARY
                          ? ", or " + IcebergLibrary.USE_LATEST_NAR
                          : " instead"));
            });
  }
}
