package io.icefloe.nifi.scan.plan;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.metadata.MetadataTable;
import java.time.ZoneId;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * What the user asked for, with all expressions evaluated. It is filled in once, and then travels
 * in state and descriptors, so that all of a scan sees the same values.
 */
public final class ScanRequest {
  public String namespace = "";
  public String table = "";
  public ScanMode mode = ScanMode.FULL;
  public @Nullable String columns;
  public @Nullable String filter;
  public String zone = "Z";
  public @Nullable String splitKey;
  public @Nullable Integer splitCount;
  public @Nullable Long splitSize;
  public @Nullable Long maxRecords;
  public @Nullable Long snapshotId;
  public @Nullable Long asOfMillis;
  public @Nullable String ref;
  public @Nullable StartFrom startFrom;
  public @Nullable Long startSnapshotId;
  public @Nullable OnRowChanges onRowChanges;

  private NavigableMap<String, String> bindings = new TreeMap<>();

  /** The table to load, which for a metadata table is the one that it describes. */
  public TableIdentifier identifier() {
    String[] levels = Iterables.toArray(Splitter.on('.').split(namespace), String.class);
    return TableIdentifier.of(Namespace.of(levels), StringUtils.substringBeforeLast(table, "$"));
  }

  public String label() {
    return namespace + "." + table;
  }

  /**
   * Tells tables apart in stored state, which the label does not: a.b.c is both the table c in a.b
   * and the table b.c in a. It equals the label unless the table's name has a dot, which becomes a
   * slash. No catalog allows both of those in a name.
   */
  public String tableKey() {
    return tableKey(namespace, table);
  }

  public static String tableKey(String namespace, String table) {
    return namespace + "." + table.replace('.', '/');
  }

  public ZoneId zone() {
    return ZoneId.of(zone);
  }

  @Nullable
  public MetadataTable metadataTable() {
    return table.contains("$")
        ? MetadataTable.named(StringUtils.substringAfterLast(table, "$"))
        : null;
  }

  /** Whether the scan is one FlowFile, however much it reads. */
  public boolean isUndivided() {
    return maxRecords != null || metadataTable() != null;
  }

  /** Keeps only those of {@code values} that the filter names, as the rest may be secret. */
  public void bind(Schema schema, Function<String, String> values) {
    NavigableMap<String, String> used = new TreeMap<>();
    parseFilter(schema, name -> used.computeIfAbsent(name, values));
    bindings = used;
  }

  RowFilter parseFilter(Schema schema) {
    return parseFilter(schema, bindings::get);
  }

  private RowFilter parseFilter(Schema schema, Function<String, String> values) {
    return filter == null ? RowFilter.ALL : RowFilter.parse(filter, schema, values, zone());
  }
}
