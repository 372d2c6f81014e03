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
 * What the user asked for: the processor's properties with all expressions evaluated. It holds
 * nothing that comes from the table; that is in {@link ScanSnapshot}. It is filled in once and then
 * stored in state and descriptors, so that every split of a scan sees the same values.
 *
 * <p>The names and the order of the fields are a stored format, and a plan's fingerprint hashes
 * them.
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
    return label(namespace, table);
  }

  /** A table's name in messages and counters. It is quoted if it has a dot, as in SQL. */
  public static String label(String namespace, String table) {
    return namespace
        + "."
        + (StringUtils.containsAny(table, ".`") ? "`" + table.replace("`", "``") + "`" : table);
  }

  /**
   * The table's name as stored state has it. A plain name is ambiguous: a.b.c is both the table c
   * in namespace a.b and the table b.c in namespace a. So a dot in the table's name becomes a slash
   * here, which is safe because no catalog allows both characters in a name.
   */
  public String tableKey() {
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

  /**
   * Looks up and keeps the values of the filter's :names. No other value is kept, because the
   * request is stored and other attributes may be secret.
   */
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
