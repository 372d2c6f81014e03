package io.icefloe.nifi.processors.support;

import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.components.state.StateMap;

/**
 * Reads and updates a processor's state, and guards against a disconnected node's local copy.
 *
 * <p>When a disconnected node asks for cluster state, NiFi silently gives it local state instead. A
 * scan's saved position would seem to be missing, and the table would be read again. So on such a
 * node, any use of cluster state throws a temporary fault.
 *
 * <p>This class uses the StateManager, because a session's state has no compare-and-set, and NiFi
 * only logs a failure to write it.
 */
public final class ProcessorState {
  private final StateManager state;
  private final BooleanSupplier disconnected;

  public ProcessorState(StateManager state, BooleanSupplier disconnected) {
    this.state = state;
    this.disconnected = disconnected;
  }

  public Map<String, String> read(Scope scope) {
    try {
      return get(scope).toMap();
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  /** Applies {@code change} to the latest values, and retries if another writer got there first. */
  public void update(Scope scope, Consumer<Map<String, String>> change) {
    try {
      boolean done = false;
      while (!done) {
        StateMap before = get(scope);
        done =
            before.toMap().isEmpty() ? initialize(scope, change) : replace(scope, before, change);
      }
    } catch (IOException e) {
      throw unavailable(e);
    }
    // If the node was disconnected during the write, the cluster may not have the change.
    requireReachable(scope);
  }

  /**
   * Writes the first state. Compare-and-set does not work on state that has never been set: NiFi
   * either refuses to replace it or, in ZooKeeper, overwrites whatever has been set since. So a
   * lock serializes this node's tasks instead.
   */
  private boolean initialize(Scope scope, Consumer<Map<String, String>> change) throws IOException {
    synchronized (ProcessorState.class) {
      StateMap before = get(scope);
      if (replace(scope, before, change)) {
        return true;
      }
      if (!before.toMap().isEmpty() || !get(scope).toMap().isEmpty()) {
        return false;
      }
      Map<String, String> values = new HashMap<>();
      change.accept(values);
      requireReachable(scope);
      state.setState(values, scope);
      return true;
    }
  }

  private boolean replace(Scope scope, StateMap before, Consumer<Map<String, String>> change)
      throws IOException {
    Map<String, String> values = new HashMap<>(before.toMap());
    change.accept(values);
    requireReachable(scope);
    return values.equals(before.toMap()) || state.replace(before, values, scope);
  }

  /**
   * Reads the state. The connection is tested both before and after, because the node can be
   * disconnected in between.
   */
  private StateMap get(Scope scope) throws IOException {
    requireReachable(scope);
    StateMap found = state.getState(scope);
    requireReachable(scope);
    return found;
  }

  private void requireReachable(Scope scope) {
    if (scope == Scope.CLUSTER && disconnected.getAsBoolean()) {
      throw Fault.temporary(
          "this node is disconnected from its cluster, which keeps the scan's position. The scan"
              + " waits until the node is connected again.");
    }
  }

  private static Fault unavailable(IOException e) {
    return Fault.temporary(
        "NiFi cannot keep the processor's state ("
            + Fault.describe(e)
            + "). Check its state provider.",
        e);
  }
}
