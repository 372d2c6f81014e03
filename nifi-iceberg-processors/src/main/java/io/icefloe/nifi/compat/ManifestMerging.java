package io.icefloe.nifi.compat;

import static org.apache.iceberg.TableProperties.MANIFEST_MERGE_ENABLED;

import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type.TypeID;

/**
 * Every hundredth append or row delta merges the table's manifests. Before Iceberg 1.11.0, the copy
 * gets wrong bounds for a binary partition field, after which filtered scans miss its files.
 */
public final class ManifestMerging {
  private ManifestMerging() {}

  /**
   * Starts an operation that merges manifests only where that is safe. An operation reads the
   * switch as it starts, so the table's property is changed for just that long.
   *
   * @param pinned a table whose commits are published together
   */
  public static <T> T whereSafe(Table pinned, Supplier<T> operation) {
    if (pinned.specs().values().stream()
        .flatMap(spec -> spec.partitionType().fields().stream())
        .noneMatch(field -> field.type().typeId() == TypeID.BINARY)) {
      return operation.get();
    }
    String setting = pinned.properties().get(MANIFEST_MERGE_ENABLED);
    pinned.updateProperties().set(MANIFEST_MERGE_ENABLED, "false").commit();
    T started = operation.get();
    if (setting == null) {
      pinned.updateProperties().remove(MANIFEST_MERGE_ENABLED).commit();
    } else {
      pinned.updateProperties().set(MANIFEST_MERGE_ENABLED, setting).commit();
    }
    return started;
  }
}
