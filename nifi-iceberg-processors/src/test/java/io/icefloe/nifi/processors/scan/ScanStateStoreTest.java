package io.icefloe.nifi.processors.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.support.ProcessorState;
import java.io.IOException;
import java.util.Map;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateMap;
import org.apache.nifi.state.MockStateManager;
import org.junit.jupiter.api.Test;

class ScanStateStoreTest {
  private final LikeZooKeeper provider = new LikeZooKeeper();
  private boolean disconnected;
  private final ProcessorState state = new ProcessorState(provider, () -> disconnected);

  @Test
  void firstWriteKeepsWhatAnotherTaskWroteJustBefore() throws IOException {
    ScanStateStore slow = ScanStateStore.ofFlowFile(state, "slow");
    provider.afterNextRead = ScanStateStore.ofFlowFile(state, "quick")::save;

    slow.save();

    assertThat(provider.getState(Scope.LOCAL).toMap()).containsOnlyKeys("scan.slow", "scan.quick");
  }

  @Test
  void onlyOneOfTwoFirstWritesOfAnEntrySucceeds() {
    ScanStateStore slow = ScanStateStore.ofSource(state);
    provider.afterNextRead = ScanStateStore.ofSource(state)::save;

    assertThatThrownBy(slow::save).hasMessageContaining("another node");
  }

  @Test
  void whatWasReadAsTheNodeWasDisconnectedIsNotUsed() {
    provider.afterNextRead = () -> disconnected = true;

    assertThatThrownBy(() -> ScanStateStore.ofSource(state)).hasMessageContaining("disconnected");
  }

  /**
   * In NiFi's ZooKeeper provider, the version of state that was never set matches any later one.
   */
  private static final class LikeZooKeeper extends MockStateManager {
    Runnable afterNextRead = () -> {};

    LikeZooKeeper() {
      super(new ScanIceberg());
    }

    @Override
    public synchronized StateMap getState(Scope scope) throws IOException {
      StateMap read = super.getState(scope);
      Runnable action = afterNextRead;
      afterNextRead = () -> {};
      action.run();
      return read;
    }

    @Override
    public synchronized boolean replace(StateMap before, Map<String, String> values, Scope scope)
        throws IOException {
      StateMap now = super.getState(scope);
      return now.getVersion() != -1
          && super.replace(before.getVersion() == -1 ? now : before, values, scope);
    }
  }
}
