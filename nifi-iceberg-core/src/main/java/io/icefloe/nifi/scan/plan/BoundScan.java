package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.changelog.ChangelogReader;
import io.icefloe.nifi.scan.keyrange.SplitKey;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.state.ScanState.LastSnapshot;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/**
 * A {@link ScanRequest} resolved against a loaded table at a {@link ScanSnapshot}: the schema, and
 * the filter, columns and split key bound to it. It holds live objects, so it is never stored, and
 * is built again from those two. It lists no files; {@link ScanPlan} does that.
 */
public final class BoundScan {
  public final Table table;
  public final ScanRequest request;
  public final ScanSnapshot snapshot;
  public final Schema schema;
  public final RowFilter filter;
  public final OutputColumns columns;
  public final @Nullable SplitKey key;

  public BoundScan(Table table, ScanRequest request, ScanSnapshot snapshot) {
    this.table = table;
    this.request = request;
    this.snapshot = snapshot;
    this.schema = snapshot.schema(table, request);
    this.filter = request.parseFilter(schema);
    Schema usual =
        request.mode == ScanMode.CHANGELOG ? ChangelogReader.withChangeFields(schema) : schema;
    this.columns =
        OutputColumns.parse(
            request.columns,
            usual,
            request.metadataTable() == null ? RowLineage.after(usual, table) : usual);
    SplitKey named = request.splitKey == null ? null : SplitKey.of(schema, request.splitKey);
    this.key = request.isUndivided() ? null : named;
  }

  /**
   * Begins a scan of the table as it is now. {@code position} is where the previous incremental or
   * changelog scan ended, if there was one, and {@code bindings} gives the filter's :names.
   */
  public static BoundScan begin(
      Table table,
      ScanRequest request,
      Function<String, String> bindings,
      @Nullable LastSnapshot position) {
    ScanSnapshot snapshot = ScanSnapshot.choose(table, request, position);
    request.bind(snapshot.schema(table, request), bindings);
    return new BoundScan(table, request, snapshot);
  }

  /** Which snapshots are read, in words. */
  public String describe() {
    if (snapshot.snapshotId == null) {
      return "no rows, as nothing has been written yet";
    } else if (!snapshot.commits) {
      return "the rows of snapshot " + snapshot.snapshotId;
    } else if (snapshot.snapshotId.equals(snapshot.after)) {
      return "no rows, as nothing follows snapshot " + snapshot.after + " yet";
    }
    String start = snapshot.after == null ? "" : "after snapshot " + snapshot.after + " ";
    return "the commits " + start + "up to snapshot " + snapshot.snapshotId;
  }
}
