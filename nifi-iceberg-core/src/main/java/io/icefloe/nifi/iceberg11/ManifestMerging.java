package io.icefloe.nifi.iceberg11;

import static org.apache.iceberg.TableProperties.MANIFEST_MERGE_ENABLED;
import static org.apache.iceberg.TableProperties.MANIFEST_MIN_MERGE_COUNT;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.types.Type.TypeID;

/**
 * Steers the merging of manifests, which Iceberg 1.1.0 takes only from the table's properties. Both
 * methods change those for a moment, so they need a table whose commits are published together.
 */
public final class ManifestMerging {
  private ManifestMerging() {}

  /**
   * Starts an operation that merges manifests only where that is safe. Every hundredth append or
   * row delta merges them, and before Iceberg 1.11.0 the copy gets wrong bounds for a binary
   * partition field, after which filtered scans miss its files.
   */
  public static <T> T whereSafe(Table pinned, Supplier<T> operation) {
    boolean safe =
        pinned.specs().values().stream()
            .flatMap(spec -> spec.partitionType().fields().stream())
            .noneMatch(field -> field.type().typeId() == TypeID.BINARY);
    return safe
        ? operation.get()
        : with(pinned, ImmutableMap.of(MANIFEST_MERGE_ENABLED, "false"), operation);
  }

  /**
   * Merges small manifests. Before 1.5.0, {@code rewriteManifests} passes over those of delete
   * files, so this commits an empty rewrite instead, with merging turned up.
   */
  public static void mergeAll(Table pinned) {
    with(
            pinned,
            ImmutableMap.of(MANIFEST_MERGE_ENABLED, "true", MANIFEST_MIN_MERGE_COUNT, "2"),
            pinned::newRewrite)
        .commit();
  }

  /** An operation reads these settings as it starts. */
  private static <T> T with(Table pinned, Map<String, String> settings, Supplier<T> operation) {
    Map<String, String> before = pinned.properties();
    UpdateProperties change = pinned.updateProperties();
    settings.forEach(change::set);
    change.commit();
    T started = operation.get();
    UpdateProperties restore = pinned.updateProperties();
    for (String name : settings.keySet()) {
      String value = before.get(name);
      restore = value == null ? restore.remove(name) : restore.set(name, value);
    }
    restore.commit();
    return started;
  }
}
