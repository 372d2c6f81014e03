package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.scan.changelog.SnapshotRange;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.state.ScanState;
import io.icefloe.nifi.scan.state.ScanState.LastSnapshot;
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

/**
 * Loads and saves one {@link ScanState} under its key in the processor's state. A save fails if the
 * entry has changed since it was read, so two nodes cannot both advance one scan.
 */
final class ScanStateStore {
  private static final String SOURCE_SCAN = "scan";
  private static final String TRIGGERED_SCAN = "scan.";
  private static final String POSITION = "position.";
  private static final String NODE = "node.v1";

  /**
   * NiFi does not tell a processor when a FlowFile is dropped from its queue, so the entry of that
   * FlowFile's unfinished scan is removed once it is this old.
   */
  private static final long ABANDONED_MILLIS = TimeUnit.DAYS.toMillis(7);

  private static final int MAX_TRIGGERED_SCANS = 1000;

  /** The entry as it was read. Callers change it in place, and then call {@link #save}. */
  final ScanState value;

  private final ProcessorState state;
  private final Scope scope;
  private final String key;
  private @Nullable String storedJson;

  private ScanStateStore(
      ProcessorState state, Scope scope, String key, @Nullable String storedJson) {
    this.state = state;
    this.scope = scope;
    this.key = key;
    this.storedJson = storedJson;
    this.value = storedJson == null ? new ScanState() : ScanState.parse(storedJson);
  }

  private static ScanStateStore of(ProcessorState state, Scope scope, String key) {
    return new ScanStateStore(state, scope, key, state.read(scope).get(key));
  }

  /**
   * The entry for full scans without input. It is in cluster state, because the next primary node
   * may have to finish the scan.
   */
  static ScanStateStore ofSource(ProcessorState state) {
    return of(state, Scope.CLUSTER, SOURCE_SCAN);
  }

  /**
   * The entry for the full scan of one FlowFile. It is local, as the FlowFile stays on this node.
   */
  static ScanStateStore ofFlowFile(ProcessorState state, String uuid) {
    return of(state, Scope.LOCAL, TRIGGERED_SCAN + uuid);
  }

  /**
   * Reads the entries that {@link #ofTable} chooses from. Call this before loading the table.
   * Otherwise another node could store a snapshot newer than the loaded table, which would look
   * like a rollback.
   */
  static Map<String, String> positions(ProcessorState state) {
    return state.read(Scope.CLUSTER);
  }

  /** The entry for incremental or changelog scans of one branch or tag of one table. */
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
   * The key of a table that is stored by name and not by UUID. Earlier releases used the plain name
   * even if the table's name had a dot, so two tables could share a key. Such an entry is used only
   * if its snapshot belongs to this table.
   */
  private static String nameKey(
      String prefix, Map<String, String> all, Table table, ScanRequest request) {
    String plain = prefix + request.namespace + "." + request.table;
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
    value.updatedMillis = System.currentTimeMillis();
    String json = value.toJson();
    state.update(
        scope,
        values -> {
          requireUnchanged(values.put(key, json));
          if (storedJson == null && scope == Scope.LOCAL) {
            forgetAbandoned(values);
          }
        });
    storedJson = json;
  }

  void delete() {
    state.update(scope, values -> requireUnchanged(values.remove(key)));
    storedJson = null;
  }

  private void requireUnchanged(@Nullable String found) {
    if (!Objects.equals(found, storedJson)) {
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
