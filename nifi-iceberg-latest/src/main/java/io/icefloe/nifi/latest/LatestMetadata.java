package io.icefloe.nifi.latest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.table.MetadataKeys;
import io.icefloe.nifi.table.types.ColumnDefaults;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/**
 * Parses table metadata, refuses what this NAR cannot read, and marks as read-only what a commit
 * would damage.
 */
final class LatestMetadata {
  private static final int NEWEST_FORMAT = 3;
  private static final String DEFAULTS = "initial-default write-default";
  private static final MetadataKeys KEYS =
      MetadataKeys.COMMON
          .with("schema", DEFAULTS)
          .with("schemas", DEFAULTS)
          .with("partition-statistics", "snapshot-id statistics-path file-size-in-bytes");
  private static final MetadataKeys FORMAT_3_KEYS =
      KEYS.with("next-row-id", "").with("snapshots", "first-row-id added-rows");

  private LatestMetadata() {}

  static MetadataFile parse(String location, ObjectNode json) {
    int version = JsonUtil.getInt("format-version", json);
    if (version > NEWEST_FORMAT) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the table has format version "
              + version
              + ", and this NAR reads versions 1 to 3. Copy it to a table created with format-version=3.");
    }
    if (Stream.of("partition-specs", "sort-orders")
        .anyMatch(key -> json.path(key).findValue("source-ids") != null)) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the table is partitioned or sorted by a transform of several columns, which this bundle does not support. Copy it to a table without one.");
    }
    String unknown = (version == NEWEST_FORMAT ? FORMAT_3_KEYS : KEYS).firstUnknown(json);
    String erased = unknown == null ? null : '"' + unknown + '"';
    if (ColumnDefaults.keepBesideSchemas(json, JsonNode::isContainerNode)) {
      erased = "a default for a struct, list or map";
    }
    return new MetadataFile(
        TableMetadataParser.fromJson(location, json),
        erased == null
            ? null
            : "the table's metadata holds "
                + erased
                + ", which a commit by this NAR would erase, so it can be read but not written here. Remove that with the engine that added it, or write to another table.");
  }
}
