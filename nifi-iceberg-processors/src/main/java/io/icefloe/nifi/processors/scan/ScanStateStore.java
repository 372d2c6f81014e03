package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.scan.changelog.SnapshotRange;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.state.LastSnapshot;
import io.icefloe.nifi.scan.state.ScanState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.nifi.components.state.Scope;

/** A bookmark in the processor's state, which is saved only over the version that was read. */
final class ScanStateStore {
  private static final String SOURCE_SCAN = "scan";
  private static final String TRIGGERED_SCAN = "scan.";
  private static final String POSITION = "position.";
  private static final String NODE = "node.v1";

  /** Nothing tells us when a FlowFile with an unfinished scan is dropped from the flow. */
  private static final long ABANDONED_MILLIS = TimeUnit.DAYS.toMillis(7);

  private static final int MAX_TRIGGERED_SCANS = 1000;

  final ScanState bookmark;
  private final ProcessorState state;
  private final Scope scope;
  private final String key;
  private @Nullable String stored;

  private ScanStateStore(ProcessorState state, Scope scope, String key, @Nullable String stored) {
    this.state = state;
    this.scope = scope;
    this.key = key;
    this.stored = stored;
    this.bookmark = stored == null ? new ScanState() : ScanState.parse(stored);
  }

  private static ScanStateStore of(ProcessorState state, Scope scope, String key) {
    return new ScanStateStore(state, scope, key, state.read(scope).get(key));
  }

  /** For full scans without input, which the next primary node may have to finish. */
  static ScanStateStore ofSource(ProcessorState state) {
    return of(state, Scope.CLUSTER, SOURCE_SCAN);
  }

  /** For the full scan of one FlowFile, which stays on this node. */
  static ScanStateStore ofTrigger(ProcessorState state, String uuid) {
    return of(state, Scope.LOCAL, TRIGGERED_SCAN + uuid);
  }

  /**
   * The entries for {@link #ofTable}. Read them before loading the table: a position that another
   * node stores in between would be ahead of that table, and look like a rollback.
   */
  static Map<String, String> positions(ProcessorState state) {
    return state.read(Scope.CLUSTER);
  }

  /** For following one ref of one table. */
  static ScanStateStore ofTable(
      ProcessorState state, Map<String, String> all, Table table, ScanRequest request) {
    String prefix = POSITION + (request.ref == null ? SnapshotRef.MAIN_BRANCH : request.ref) + "@";
    // A table in format v1 may have no UUID, or gain one after its position is stored.
    String byName = nameKey(prefix, all, table, request);
    String uuid = SnapshotRange.uuid(table);
    String key = uuid.isEmpty() || all.containsKey(byName) ? byName : prefix + uuid;
    if (!all.containsKey(key)) {
      all.forEach(
          (other, json) -> {
            if (other.startsWith(prefix)
                && ScanState.parse(json).table.equalsIgnoreCase(request.tableKey())) {
              SnapshotRange.requireSameTable(table, StringUtils.removeStart(other, prefix));
            }
          });
    }
    return new ScanStateStore(state, Scope.CLUSTER, key, all.get(key));
  }

  /**
   * Earlier releases stored a table with a dot in its name under its plain label, which another
   * table can have too. Such an entry is this table's if its snapshot is.
   */
  private static String nameKey(
      String prefix, Map<String, String> all, Table table, ScanRequest request) {
    String plain = prefix + request.label();
    LastSnapshot position =
        all.containsKey(plain) ? ScanState.parse(all.get(plain)).position : null;
    return position != null && position.isIn(table) ? plain : prefix + request.tableKey();
  }

  /** A name for this node that outlasts a restart. */
  static String node(ProcessorState state) {
    String fresh = UUID.randomUUID().toString();
    state.update(Scope.LOCAL, values -> values.putIfAbsent(NODE, fresh));
    return state.read(Scope.LOCAL).getOrDefault(NODE, fresh);
  }

  boolean isInCluster() {
    return scope == Scope.CLUSTER;
  }

  void save() {
    bookmark.updatedMillis = System.currentTimeMillis();
    String json = bookmark.toJson();
    state.update(
        scope,
        values -> {
          requireUnchanged(values.put(key, json));
          if (stored == null && scope == Scope.LOCAL) {
            forgetAbandoned(values);
          }
        });
    stored = json;
  }

  void delete() {
    state.update(scope, values -> requireUnchanged(values.remove(key)));
    stored = null;
  }

  private void requireUnchanged(@Nullable String found) {
    if (!Objects.equals(found, stored)) {
      throw Fault.temporary("another node has gone on with this scan.");
    }
  }

  private static void forgetAbandoned(Map<String, String> values) {
    Map<String, Long> ages = new HashMap<>();
    long now = System.currentTimeMillis();
    values.forEach(
        (key, json) -> {
          if (key.startsWith(TRIGGERED_SCAN)) {
            ages.put(key, now - ScanState.parse(json).updatedMillis);
          }
        });
    ages.keySet().stream()
        .sorted(Comparator.comparing(ages::get))
        .skip(MAX_TRIGGERED_SCANS)
        .forEach(values::remove);
    values.keySet().removeIf(key -> ages.getOrDefault(key, 0L) > ABANDONED_MILLIS);
  }
}
