package io.icefloe.nifi.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;

/**
 * The keys of a metadata file that a release of Iceberg writes back. A commit silently drops any
 * other.
 */
public final class MetadataKeys {
  private static final String SCHEMA =
      "type schema-id identifier-field-ids fields id name required doc element-id element"
          + " element-required key-id key value-id value value-required";
  private static final String SPEC = "spec-id fields name transform source-id field-id";

  /** The keys that every release knows. */
  public static final MetadataKeys COMMON =
      new MetadataKeys(
          ImmutableMap.<String, Set<String>>builder()
              .putAll(
                  Maps.toMap(
                      words(
                          "format-version table-uuid location last-sequence-number last-updated-ms"
                              + " last-column-id current-schema-id default-spec-id last-partition-id"
                              + " default-sort-order-id current-snapshot-id properties"),
                      plain -> ImmutableSet.of()))
              .put("schema", words(SCHEMA))
              .put("schemas", words(SCHEMA))
              .put("partition-spec", words(SPEC))
              .put("partition-specs", words(SPEC))
              .put("sort-orders", words("order-id fields transform source-id direction null-order"))
              .put(
                  "refs",
                  words(
                      "snapshot-id type min-snapshots-to-keep max-snapshot-age-ms max-ref-age-ms"))
              .put(
                  "snapshots",
                  words(
                      "sequence-number snapshot-id parent-snapshot-id timestamp-ms summary"
                          + " manifest-list manifests schema-id"))
              .put("snapshot-log", words("timestamp-ms snapshot-id"))
              .put("metadata-log", words("timestamp-ms metadata-file"))
              .put(
                  "statistics",
                  words(
                      "snapshot-id statistics-path file-size-in-bytes file-footer-size-in-bytes"
                          + " blob-metadata type sequence-number fields properties"))
              .build());

  /** The keys whose values are free-form string maps, which a commit keeps whole. */
  private static final Set<String> FREE = words("properties summary");

  /** Each top-level key, with the keys that may occur at any depth below it. */
  private final Map<String, Set<String>> known;

  private MetadataKeys(Map<String, Set<String>> known) {
    this.known = known;
  }

  /** These keys, and a top-level key with more keys below it, which are separated by spaces. */
  public MetadataKeys with(String key, String below) {
    Map<String, Set<String>> more = new HashMap<>(known);
    more.merge(key, words(below), Sets::union);
    return new MetadataKeys(more);
  }

  /**
   * Returns a key that a commit would drop, or null. On the way it removes each key whose value is
   * null, as those say nothing and Iceberg fails on some of them.
   */
  public @Nullable String firstUnknown(ObjectNode json) {
    List<String> unknown = new ArrayList<>();
    json.properties().removeIf(entry -> entry.getValue().isNull());
    for (Map.Entry<String, JsonNode> entry : json.properties()) {
      JsonNode value = entry.getValue();
      Set<String> below = known.get(entry.getKey());
      if (below == null) {
        if (!(value.isContainerNode() && value.isEmpty())) {
          unknown.add(entry.getKey());
        }
      } else if (entry.getKey().equals("refs")) {
        value.forEach(ref -> collect(ref, below, unknown));
      } else if (!FREE.contains(entry.getKey())) {
        collect(value, below, unknown);
      }
    }
    return Iterables.getFirst(unknown, null);
  }

  private static void collect(JsonNode node, Set<String> known, List<String> unknown) {
    if (!node.isObject()) {
      node.forEach(element -> collect(element, known, unknown));
      return;
    }
    node.properties().removeIf(entry -> entry.getValue().isNull());
    for (Map.Entry<String, JsonNode> entry : node.properties()) {
      if (!known.contains(entry.getKey())) {
        unknown.add(entry.getKey());
      } else if (!FREE.contains(entry.getKey())) {
        collect(entry.getValue(), known, unknown);
      }
    }
  }

  private static Set<String> words(String text) {
    return ImmutableSet.copyOf(Splitter.on(' ').split(text));
  }
}
