package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.write.StoredFiles;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The upsert strategy of one commit, and the reason for it. It is chosen again for each commit,
 * because the table's format version and partition specs can change.
 */
final class UpsertPlan {
  /**
   * Iceberg 1.1.0's readers miss equality deletes on bytes and UUIDs, and the format does not say
   * which floating-point values are equal.
   */
  private static final Set<TypeID> NOT_FOR_EQUALITY =
      EnumSet.of(TypeID.BINARY, TypeID.FIXED, TypeID.UUID, TypeID.FLOAT, TypeID.DOUBLE);

  private final UpsertStrategy strategy;
  private final String reason;
  private final @Nullable PartitionSpec deleteSpec;

  private UpsertPlan(UpsertStrategy strategy, String reason, @Nullable PartitionSpec deleteSpec) {
    this.strategy = strategy;
    this.reason = reason;
    this.deleteSpec = deleteSpec;
  }

  /**
   * Chooses for {@code AUTO}, and refuses a strategy that would leave a key with two rows.
   *
   * @param reasonToLookUp why {@code AUTO} is to prefer position deletes, or null if it is not
   */
  static UpsertPlan choose(
      UpsertStrategy wanted, Table table, RowKey key, @Nullable String reasonToLookUp) {
    String asked = "Upsert Strategy asks for it";
    if (wanted == UpsertStrategy.REWRITE) {
      BinaryPartitions.checkRewritable(table);
      return new UpsertPlan(wanted, asked, null);
    }
    if (FormatVersions.of(table) < 2) {
      BinaryPartitions.checkRewritable(table);
      return fallBackOrRefuse(
          UpsertStrategy.REWRITE,
          wanted,
          "the table has format version 1, which has no delete files");
    }
    if (wanted == UpsertStrategy.POSITION_DELETES) {
      return new UpsertPlan(wanted, asked, null);
    }
    if (wanted == UpsertStrategy.AUTO && FormatVersions.isFormat3(table)) {
      return new UpsertPlan(
          UpsertStrategy.POSITION_DELETES,
          "the table has format version 3, where deletion vectors let an updated row keep its row id",
          null);
    }
    for (NestedField column : key.columns()) {
      if (NOT_FOR_EQUALITY.contains(column.type().typeId())) {
        return fallBackOrRefuse(
            UpsertStrategy.POSITION_DELETES,
            wanted,
            String.format(
                "the key column %s is of type %s, on which readers do not apply equality deletes"
                    + " reliably",
                column.name(), column.type()));
      }
    }
    PartitionSpec deleteSpec = specThatReachesEveryRow(table, key);
    if (deleteSpec == null) {
      return fallBackOrRefuse(
          UpsertStrategy.POSITION_DELETES,
          wanted,
          keyDecides(table.spec(), key)
              ? "some rows are still partitioned in an earlier way, where an equality delete would"
                  + " not reach them"
              : "the key does not decide the partition, so a key's old row may be in another"
                  + " partition, where an equality delete would not reach it");
    }
    if (wanted == UpsertStrategy.EQUALITY_DELETES) {
      return new UpsertPlan(wanted, asked, deleteSpec);
    }
    return reasonToLookUp == null
        ? new UpsertPlan(
            UpsertStrategy.EQUALITY_DELETES,
            "they remove a key's old rows without reading the table",
            deleteSpec)
        : new UpsertPlan(UpsertStrategy.POSITION_DELETES, reasonToLookUp, null);
  }

  UpsertStrategy strategy() {
    return strategy;
  }

  /** The spec of the equality deletes, or null under another strategy. */
  @Nullable
  PartitionSpec deleteSpec() {
    return deleteSpec;
  }

  String explain() {
    return strategy.getDisplayName() + ", because " + reason;
  }

  boolean sameAs(UpsertPlan other) {
    return strategy == other.strategy && Objects.equals(deleteSpec, other.deleteSpec);
  }

  private static UpsertPlan fallBackOrRefuse(
      UpsertStrategy correct, UpsertStrategy wanted, String reason) {
    if (wanted != UpsertStrategy.AUTO) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "Upsert Strategy %s cannot be used, because %s. Choose Auto or %s.",
              wanted.getDisplayName(), reason, correct.getDisplayName()));
    }
    return new UpsertPlan(correct, reason, null);
  }

  /**
   * Returns a spec under which an equality delete reaches every stored row of its key, or null if
   * there is none. An equality delete applies only within its own partition, unless its spec is
   * unpartitioned, in which case it applies to the whole table.
   */
  private static @Nullable PartitionSpec specThatReachesEveryRow(Table table, RowKey key) {
    PartitionSpec current = table.spec();
    if (current.isPartitioned()
        && keyDecides(current, key)
        && StoredFiles.specsInUse(table).stream().allMatch(id -> id == current.specId())) {
      return current;
    }
    return table.specs().values().stream()
        .filter(spec -> spec.fields().isEmpty())
        .findFirst()
        .orElse(null);
  }

  private static boolean keyDecides(PartitionSpec spec, RowKey key) {
    return spec.fields().stream()
        .allMatch(field -> key.columns().stream().anyMatch(c -> c.fieldId() == field.sourceId()));
  }
}
