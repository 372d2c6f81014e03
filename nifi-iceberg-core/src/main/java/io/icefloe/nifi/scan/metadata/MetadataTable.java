package io.icefloe.nifi.scan.metadata;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.read.Projector;
import javax.annotation.Nullable;
import org.apache.commons.lang3.EnumUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/**
 * The tables that describe a table, such as {@code orders$snapshots}, with Iceberg's column names.
 *
 * <p>Iceberg's own metadata tables are not used. Its files and partitions tables read manifests
 * without checking them, and {@code MetadataTableTest} shows its files table silently leaving out
 * the files of a manifest that is cut short. The others read no manifest, but Iceberg gives their
 * rows only through its own table scans, which {@code ArchitectureTest} forbids, and in internal
 * types that would still have to be converted.
 */
public enum MetadataTable {
  SNAPSHOTS,
  HISTORY,
  REFS,
  MANIFESTS,
  FILES,
  PARTITIONS,
  PROPERTIES;

  /** Finds one by what follows the {@code $} of a table name, in any case. */
  public static MetadataTable named(String suffix) {
    MetadataTable found = EnumUtils.getEnumIgnoreCase(MetadataTable.class, suffix.trim());
    if (found == null) {
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          "there is no metadata table $"
              + suffix
              + ". Choose one of $snapshots, $history, $refs, $manifests, $files, $partitions,"
              + " $properties.");
    }
    return found;
  }

  public Schema schema(Table table) {
    switch (this) {
      case SNAPSHOTS:
        return SnapshotListing.SNAPSHOTS;
      case HISTORY:
        return SnapshotListing.HISTORY;
      case REFS:
        return SnapshotListing.REFS;
      case MANIFESTS:
        return ManifestListing.MANIFESTS;
      case PROPERTIES:
        return PropertyListing.PROPERTIES;
      case FILES:
        return new FileListing(table).filesSchema();
      default:
        return new FileListing(table).partitionsSchema();
    }
  }

  /**
   * The rows that pass the filter, in a projection of {@link #schema}. Manifests, files and
   * partitions are those of {@code snapshot}; the others always list everything.
   */
  public CloseableIterable<Record> rows(
      Table table, @Nullable Snapshot snapshot, Schema projection, RowFilter filter) {
    Schema schema = schema(table);
    return CloseableIterable.transform(
        CloseableIterable.filter(all(table, snapshot), filter.over(schema)),
        Projector.of(schema, projection));
  }

  private CloseableIterable<Record> all(Table table, @Nullable Snapshot snapshot) {
    switch (this) {
      case SNAPSHOTS:
        return CloseableIterable.withNoopClose(SnapshotListing.snapshots(table));
      case HISTORY:
        return CloseableIterable.withNoopClose(SnapshotListing.history(table));
      case REFS:
        return CloseableIterable.withNoopClose(SnapshotListing.refs(table));
      case MANIFESTS:
        return CloseableIterable.withNoopClose(ManifestListing.manifests(table, snapshot));
      case PROPERTIES:
        return CloseableIterable.withNoopClose(PropertyListing.properties(table));
      case FILES:
        return new FileListing(table).files(snapshot);
      default:
        return CloseableIterable.withNoopClose(new FileListing(table).partitions(snapshot));
    }
  }
}
