package io.icefloe.nifi.processors;

import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.scan.history.Commits;
import io.icefloe.nifi.scan.split.Bookmark;
import io.icefloe.nifi.scan.split.ScanRequest;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.components.state.StateMap;

/**
 * A bookmark in the processor's state, which is saved only over the version that was read.
 *
 * <p>It goes through the StateManager, since a session's state has no compare-and-set, and NiFi
 * only logs a failure to write it.
 */
final class StoredBookmark {
  private static final String SOURCE_SCAN = "scan";
  private static final String TRIGGERED_SCAN = "scan.";
  private static final String POSITION = "position.";
  private static final String NODE = "node.v1";

  /** Nothing tells us when a FlowFile with an unfinished scan is dropped from the flow. */
  private static final long ABANDONED_MILLIS = TimeUnit.DAYS.toMillis(7);

  private static final int MAX_TRIGGERED_SCANS = 1000;

  final Bookmark bookmark;
  private final StateManager state;
  private final Scope scope;
  private final String key;
  private @Nullable String stored;

  private StoredBookmark(StateManager state, Scope scope, String key, @Nullable String stored) {
    this.state = state;
    this.scope = scope;
    this.key = key;
    this.stored = stored;
    this.bookmark = stored == null ? new Bookmark() : Bookmark.parse(stored);
  }

  private static StoredBookmark of(StateManager state, Scope scope, String key) {
    return new StoredBookmark(state, scope, key, read(state, scope).get(key));
  }

  /** For full scans without input, which the next primary node may have to finish. */
  static StoredBookmark ofSource(StateManager state) {
    return of(state, Scope.CLUSTER, SOURCE_SCAN);
  }

  /** For the full scan of one FlowFile, which stays on this node. */
  static StoredBookmark ofTrigger(StateManager state, String uuid) {
    return of(state, Scope.LOCAL, TRIGGERED_SCAN + uuid);
  }

  /**
   * The entries for {@link #ofTable}. Read them before loading the table: a position that another
   * node stores in between would be ahead of that table, and look like a rollback.
   */
  static Map<String, String> positions(StateManager state) {
    return read(state, Scope.CLUSTER).toMap();
  }

  /** For following one ref of one table. */
  static StoredBookmark ofTable(
      StateManager state, Map<String, String> all, Table table, ScanRequest request) {
    String prefix = POSITION + (request.ref == null ? SnapshotRef.MAIN_BRANCH : request.ref) + "@";
    // A table in format v1 may have no UUID, or gain one after its position is stored.
    String byName = prefix + request.identifier();
    String uuid = Commits.uuid(table);
    String key = uuid.isEmpty() || all.containsKey(byName) ? byName : prefix + uuid;
    if (!all.containsKey(key)) {
      all.forEach(
          (other, json) -> {
            if (other.startsWith(prefix)
                && Bookmark.parse(json).table.equalsIgnoreCase(request.label())) {
              Commits.requireSameTable(table, StringUtils.removeStart(other, prefix));
            }
          });
    }
    return new StoredBookmark(state, Scope.CLUSTER, key, all.get(key));
  }

  /** A name for this node that outlasts a restart. */
  static String node(StateManager state) {
    update(state, Scope.LOCAL, values -> values.putIfAbsent(NODE, UUID.randomUUID().toString()));
    return read(state, Scope.LOCAL).get(NODE);
  }

  void save() {
    bookmark.updatedMillis = System.currentTimeMillis();
    String json = bookmark.toJson();
    update(
        state,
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
    update(state, scope, values -> requireUnchanged(values.remove(key)));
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
            ages.put(key, now - Bookmark.parse(json).updatedMillis);
          }
        });
    ages.keySet().stream()
        .sorted(Comparator.comparing(ages::get))
        .skip(MAX_TRIGGERED_SCANS)
        .forEach(values::remove);
    values.keySet().removeIf(key -> ages.getOrDefault(key, 0L) > ABANDONED_MILLIS);
  }

  private static void update(
      StateManager state, Scope scope, Consumer<Map<String, String>> change) {
    try {
      boolean done = false;
      while (!done) {
        StateMap before = state.getState(scope);
        done =
            before.toMap().isEmpty()
                ? initialize(state, scope, change)
                : replace(state, scope, before, change);
      }
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  /**
   * State that has never been set has no compare-and-set: NiFi either refuses to replace it or, in
   * ZooKeeper, writes over whatever has been set since. So this node's tasks take turns.
   */
  private static synchronized boolean initialize(
      StateManager state, Scope scope, Consumer<Map<String, String>> change) throws IOException {
    StateMap before = state.getState(scope);
    if (replace(state, scope, before, change)) {
      return true;
    }
    if (!before.toMap().isEmpty() || !state.getState(scope).toMap().isEmpty()) {
      return false;
    }
    Map<String, String> values = new HashMap<>();
    change.accept(values);
    state.setState(values, scope);
    return true;
  }

  private static boolean replace(
      StateManager state, Scope scope, StateMap before, Consumer<Map<String, String>> change)
      throws IOException {
    Map<String, String> values = new HashMap<>(before.toMap());
    change.accept(values);
    return values.equals(before.toMap()) || state.replace(before, values, scope);
  }

  private static StateMap read(StateManager state, Scope scope) {
    try {
      return state.getState(scope);
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private static Fault unavailable(IOException e) {
    return Fault.temporary(
        "NiFi cannot keep the processor's state ("
            + e.getMessage()
            + "). Check its state provider.",
        e);
  }
}
