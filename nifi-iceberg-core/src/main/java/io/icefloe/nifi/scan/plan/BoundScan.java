package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.changelog.ChangelogReader;
import io.icefloe.nifi.scan.keyrange.SplitKey;
import io.icefloe.nifi.scan.state.LastSnapshot;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** A request whose names have been found in one version of its table. */
public final class BoundScan {
  public final Table table;
  public final ScanRequest request;
  public final ScanSnapshot scope;
  public final Schema schema;
  public final RowFilter filter;
  public final OutputColumns columns;
  public final @Nullable SplitKey key;

  public BoundScan(Table table, ScanRequest request, ScanSnapshot scope) {
    this.table = table;
    this.request = request;
    this.scope = scope;
    this.schema = scope.schema(table, request);
    this.filter = request.parseFilter(schema);
    this.columns =
        OutputColumns.parse(
            request.columns,
            request.mode == ScanMode.CHANGELOG ? ChangelogReader.withChangeFields(schema) : schema);
    SplitKey named = request.splitKey == null ? null : SplitKey.of(schema, request.splitKey);
    this.key = request.isUndivided() ? null : named;
  }

  /** A scan of the table as it is now; {@code position} is where the last one ended, if any. */
  public static BoundScan begin(
      Table table,
      ScanRequest request,
      Function<String, String> bindings,
      @Nullable LastSnapshot position) {
    ScanSnapshot scope = ScanSnapshot.choose(table, request, position);
    request.bind(scope.schema(table, request), bindings);
    return new BoundScan(table, request, scope);
  }

  public ScanRequest request() {
    return request;
  }

  public boolean isKeyed() {
    return key != null;
  }

  /** Which snapshots are read, in words. */
  public String describe() {
    if (scope.snapshotId == null) {
      return "no rows, as nothing has been written yet";
    } else if (!scope.commits) {
      return "the live rows of snapshot " + scope.snapshotId;
    } else if (scope.snapshotId.equals(scope.after)) {
      return "no rows, as nothing follows snapshot " + scope.after + " yet";
    }
    String start = scope.after == null ? "" : "after snapshot " + scope.after + " ";
    return "the commits " + start + "up to snapshot " + scope.snapshotId;
  }

  public OutputColumns columns() {
    return columns;
  }

  public RowFilter filter() {
    return filter;
  }

  /** The snapshot that is read, or the last of them; null if the table has none. */
  public @Nullable Long snapshotId() {
    return scope.snapshotId;
  }

  /** A changelog scan's place among the scans of its table, by which a writer orders them. */
  public @Nullable String number() {
    return scope.number;
  }

  public void setNumber(String number) {
    scope.number = number;
  }

  /** Whether commits remain that another scan has to read. */
  public boolean isPartial() {
    return scope.partial;
  }

  /** The position after this scan. */
  public LastSnapshot end() {
    LastSnapshot end = new LastSnapshot();
    end.snapshotId = scope.snapshotId;
    return end;
  }

  public String location() {
    return table.location();
  }
}
