package io.icefloe.nifi.catalog.hive;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.JsonUtil;

/**
 * Fills in the metastore's entry for an Iceberg table, with the same fields and parameters as
 * Iceberg's {@code HiveCatalog}. Unlike that catalog, it keeps the storage handler and SerDe that
 * Hive reads the table with. {@code HiveCatalogIT} compares the two.
 */
final class TableEntry {
  static final String METADATA_LOCATION = "metadata_location";

  private static final String TYPE = "table_type";
  private static final String HANDLER = "storage_handler";
  private static final String HIVE_ICEBERG = "org.apache.iceberg.mr.hive.HiveIceberg";
  private static final Map<String, String> STATISTICS =
      ImmutableMap.of(
          SnapshotSummary.TOTAL_DATA_FILES_PROP, "numFiles",
          SnapshotSummary.TOTAL_RECORDS_PROP, "numRows",
          SnapshotSummary.TOTAL_FILE_SIZE_PROP, "totalSize");

  private final Table entry;
  private final MetastoreSettings settings;

  TableEntry(Table entry, MetastoreSettings settings) {
    this.entry = entry;
    this.settings = settings;
  }

  static boolean isIceberg(Table entry) {
    return entry.isSetParameters() && "iceberg".equalsIgnoreCase(entry.getParameters().get(TYPE));
  }

  static String metadataLocation(Table entry) {
    String location = isIceberg(entry) ? entry.getParameters().get(METADATA_LOCATION) : null;
    if (location == null) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the metastore has a table or view of that name, but not an Iceberg table with a"
              + " metadata_location. Name another table, or migrate this one to Iceberg.");
    }
    return location;
  }

  static Table blank(String database, String name, String owner) {
    SerDeInfo serde = new SerDeInfo();
    serde.setSerializationLib("org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe");
    serde.setParameters(new HashMap<>());
    StorageDescriptor storage = new StorageDescriptor();
    storage.setInputFormat("org.apache.hadoop.mapred.FileInputFormat");
    storage.setOutputFormat("org.apache.hadoop.mapred.FileOutputFormat");
    storage.setSerdeInfo(serde);
    Table entry = new Table();
    entry.setDbName(database);
    entry.setTableName(name);
    entry.setOwner(owner);
    entry.setRetention(Integer.MAX_VALUE);
    entry.setSd(storage);
    entry.setPartitionKeys(new ArrayList<>());
    entry.setTableType("EXTERNAL_TABLE");
    entry.putToParameters("EXTERNAL", "TRUE");
    return entry;
  }

  /** Makes the entry describe {@code next}, which is in {@code file}. */
  void pointAt(@Nullable TableMetadata base, TableMetadata next, String file) {
    // Set the columns only if the schema has changed. Newer Hive versions spell some types
    // differently, and may refuse our spelling as a change of type.
    if (base == null || !base.schema().asStruct().equals(next.schema().asStruct())) {
      entry.getSd().setCols(HiveColumns.of(next.schema()));
    }
    entry.getSd().setLocation(next.location());
    copyProperties(base, next);
    describe(next);
    boolean forHive = settings.conf.getBoolean("iceberg.engine.hive.enabled", false);
    if (next.propertyAsBoolean(TableProperties.ENGINE_HIVE_ENABLED, forHive)
        && !entry.getParameters().containsKey(HANDLER)) {
      entry.putToParameters(HANDLER, HIVE_ICEBERG + "StorageHandler");
      entry.getSd().setInputFormat(HIVE_ICEBERG + "InputFormat");
      entry.getSd().setOutputFormat(HIVE_ICEBERG + "OutputFormat");
      entry.getSd().getSerdeInfo().setSerializationLib(HIVE_ICEBERG + "SerDe");
    }
    if (!settings.conf.getBoolean("iceberg.hive.keep.stats", false)) {
      entry.getParameters().remove("COLUMN_STATS_ACCURATE");
    }
    entry.putToParameters(TYPE, "ICEBERG");
    entry.putToParameters(METADATA_LOCATION, file);
    if (base != null) {
      entry.putToParameters("previous_metadata_location", base.metadataFileLocation());
    }
  }

  private void copyProperties(@Nullable TableMetadata base, TableMetadata next) {
    if (base != null) {
      Sets.difference(base.properties().keySet(), next.properties().keySet())
          .forEach(key -> entry.getParameters().remove(hiveName(key)));
    }
    next.properties().forEach((key, value) -> entry.putToParameters(hiveName(key), value));
    String owner = entry.getParameters().remove("hive.metastore.table.owner");
    if (base == null && owner != null) {
      entry.setOwner(owner);
    }
  }

  private static String hiveName(String property) {
    return property.equals(TableProperties.GC_ENABLED) ? "external.table.purge" : property;
  }

  private void describe(TableMetadata table) {
    setParameter(TableProperties.UUID, table.uuid());
    setParameter(TableProperties.SNAPSHOT_COUNT, table.snapshots().size());
    setParameter(TableProperties.CURRENT_SCHEMA, SchemaParser.toJson(table.schema()));
    setParameter(
        TableProperties.DEFAULT_PARTITION_SPEC,
        table.spec().isPartitioned() ? PartitionSpecParser.toJson(table.spec()) : null);
    setParameter(
        TableProperties.DEFAULT_SORT_ORDER,
        table.sortOrder().isSorted() ? SortOrderParser.toJson(table.sortOrder()) : null);
    Snapshot snapshot = table.currentSnapshot();
    Map<String, String> summary = snapshot == null ? null : snapshot.summary();
    setParameter(
        TableProperties.CURRENT_SNAPSHOT_ID, snapshot == null ? null : snapshot.snapshotId());
    setParameter(
        TableProperties.CURRENT_SNAPSHOT_TIMESTAMP,
        snapshot == null ? null : snapshot.timestampMillis());
    setParameter(
        TableProperties.CURRENT_SNAPSHOT_SUMMARY,
        summary == null ? null : JsonUtil.mapper().<JsonNode>valueToTree(summary));
    if (summary != null) {
      STATISTICS.forEach(
          (total, key) -> {
            if (summary.containsKey(total)) {
              entry.putToParameters(key, summary.get(total));
            }
          });
    }
  }

  /**
   * Sets a table parameter, or removes it if the value is null or too long for the metastore's
   * database.
   */
  private void setParameter(String key, @Nullable Object value) {
    String text = value == null ? null : value.toString();
    if (text == null || text.length() > settings.longestProperty) {
      entry.getParameters().remove(key);
    } else {
      entry.putToParameters(key, text);
    }
  }
}
