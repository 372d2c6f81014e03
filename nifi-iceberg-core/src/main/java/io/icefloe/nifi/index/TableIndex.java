package io.icefloe.nifi.index;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.scan.changelog.SnapshotRange;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanSnapshot;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Follows a table with one {@link SnapshotIndex} after another. The next is built while the last
 * still answers, and takes its place only when it is whole.
 *
 * <p>Any thread may call {@link #current}, but only one at a time {@link #refresh}.
 */
public final class TableIndex {
  private final Supplier<Catalog> catalog;
  private final IndexRequest request;
  private final RateLimiter limiter;

  /** Callers give their coordinates by these names, so they stay while the table changes. */
  private final List<String> keyColumns;

  private volatile SnapshotIndex current;
  private ScanSnapshot loaded;
  private Set<String> loadedFields;
  private List<Object> loadedVersion;
  private @Nullable List<Object> refusedVersion;
  private @Nullable Fault refusal;

  /** Loads the table as it is now. Reading is cancelled once {@code running} is false. */
  public TableIndex(Supplier<Catalog> catalog, IndexRequest request, BooleanSupplier running) {
    this.catalog = catalog;
    this.request = request;
    this.limiter = new RateLimiter(running, null, null);
    BoundScan scan = beginScan();
    if (request.keyColumns == null && scan.schema.identifierFieldIds().isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the table declares no key (it has no identifier fields). Set Key Columns to"
              + " the columns that identify a row.");
    }
    RowKey key = RowKey.of(scan.schema, request.keyColumns, null);
    this.keyColumns = ImmutableList.copyOf(Lists.transform(key.columns(), NestedField::name));
    this.current = new SnapshotIndex(scan, key, request, limiter);
    this.loaded = scan.snapshot;
    this.loadedFields = returnedFields(scan);
    this.loadedVersion = version(scan);
  }

  public SnapshotIndex current() {
    return current;
  }

  /** The key's columns as the table spelled them at first, in the order of the coordinates. */
  public List<String> keyColumns() {
    return keyColumns;
  }

  /** Returns whether the table had changed. If this throws, the last index stays in use. */
  public boolean refresh() {
    BoundScan scan = beginScan();
    List<Object> version = version(scan);
    if (version.equals(loadedVersion)) {
      return false;
    }
    if (version.equals(refusedVersion)) {
      throw requireNonNull(refusal);
    }
    if (scan.snapshot.snapshotId == null && loaded.snapshotId != null && !loaded.isOf(scan.table)) {
      // A job that drops, creates and then fills the table must not make every look-up miss.
      throw Fault.temporary(
          "the table was dropped and created again, and nothing has been written to it yet.");
    }
    RowKey key = RowKey.of(scan.schema, String.join(",", keyColumns), null);
    Set<String> fields = returnedFields(scan);
    refuseRename(fields);
    try {
      current = new SnapshotIndex(scan, key, request, limiter);
    } catch (Fault fault) {
      if (isAboutRows(fault)) {
        refusedVersion = version;
        refusal = fault;
      }
      throw fault;
    }
    loaded = scan.snapshot;
    loadedFields = fields;
    loadedVersion = version;
    return true;
  }

  /**
   * LookupRecord fixes a FlowFile's schema at its first match, and would write the later records
   * without a renamed field. Names are compared and not ids, which a replaced table assigns anew.
   */
  private void refuseRename(Set<String> fields) {
    Set<String> gone = Sets.difference(loadedFields, fields);
    Set<String> added = Sets.difference(fields, loadedFields);
    if (!gone.isEmpty() && !added.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the table now has %s in place of %s, and records that are being looked up"
                  + " would lose a renamed field. Disable and enable the service to use the new"
                  + " names.",
              added, gone));
    }
  }

  /** The full names of the fields that a look-up returns, nested ones too. */
  private Set<String> returnedFields(BoundScan scan) {
    return new TreeSet<>(
        TypeUtil.indexByName(scan.columns.schema(request.mapping).asStruct()).keySet());
  }

  /** The table is loaded by its name each time, because the name may now be another table's. */
  private BoundScan beginScan() {
    Table table = catalog.get().loadTable(request.scan.identifier());
    return BoundScan.begin(table, request.scan, name -> null, null);
  }

  private static List<Object> version(BoundScan scan) {
    return Arrays.asList(
        SnapshotRange.uuid(scan.table), scan.snapshot.snapshotId, scan.schema.schemaId());
  }

  /** Whether the rows themselves were refused, so that reading them again would be wasted. */
  private static boolean isAboutRows(Fault fault) {
    return fault.getCause() == null
        && (fault.code() == ErrorCode.TOO_LARGE || fault.code() == ErrorCode.BAD_RECORDS);
  }
}
