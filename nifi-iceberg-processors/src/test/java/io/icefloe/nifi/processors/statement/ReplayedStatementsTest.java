package io.icefloe.nifi.processors.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayedStatementsTest {
  /** Any part of it that runs a second time leaves other rows or columns, or fails. */
  private static final String NOT_REPEATABLE =
      """
      UPDATE sales.orders SET note = 'c' WHERE note = 'b';
      UPDATE sales.orders SET note = 'b' WHERE note = 'a';
      ALTER TABLE sales.orders CREATE TAG before;
      ALTER TABLE sales.orders ADD COLUMN total INT;
      CREATE NAMESPACE scratch; CREATE TABLE scratch.t (id INT); DROP TABLE scratch.t; DROP NAMESPACE scratch;
      DELETE FROM sales.orders WHERE id = 2""";

  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final StatementFlow flow = new StatementFlow(warehouse);

  @Test
  void aCrashAtAnyStepLeavesTheTriggerQueuedAndEachStatementAppliedOnce() {
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    int step = 0;
    for (boolean reached = true; reached; step += 3) {
      flow.run("DROP TABLE IF EXISTS sales.orders PURGE");
      flow.createOrders();
      flow.append("1,eu,a", "2,eu,x");
      AtomicBoolean crashed = faults.crashAt(step);
      flow.trigger(NOT_REPEATABLE);
      faults.mend();
      reached = crashed.get();
      if (!flow.runner.isQueueEmpty()) {
        flow.retry();
      }

      assertThat(flow.statements()).as("step " + step).hasSize(9);
      assertThat(flow.rows()).containsExactly("1,eu,b,null");
      assertThat(flow.table().snapshots()).hasSize(3);
      flow.out("success").assertAttributeEquals("iceberg.updated.count", "1");
    }
    assertThat(step).isGreaterThan(30);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM sales.orders WHERE id < :limit",
        "UPDATE sales.orders SET note = :now",
        "TRUNCATE TABLE sales.orders",
        "ALTER TABLE sales.orders CREATE OR REPLACE TAG latest"
      })
  void theTableItselfKnowsOfAReplayWhenTheStateIsLost(String statement) throws IOException {
    flow.createOrders();
    flow.append("1,eu,a");
    flow.runner.setProperty("now", "${nextInt()}");
    flow.run(statement, "limit", "5");
    String count = flow.out("success").getAttribute("iceberg.deleted.count");
    flow.append("2,eu,b");
    String version = flow.table().refs().toString();

    flow.runner.getStateManager().clear(Scope.LOCAL);
    flow.replay("original");

    assertThat(flow.statements().findValuesAsText("outcome")).containsExactly("replayed");
    assertThat(flow.rows()).contains("2,eu,b");
    assertThat(flow.table().refs().toString()).isEqualTo(version);
    assertThat(flow.out("success").getAttribute("iceberg.deleted.count")).isEqualTo(count);
  }

  @Test
  void aReplayDoesNotDropTheTableThatTookTheName() {
    flow.createOrders();
    flow.run(
        "DROP TABLE sales.orders; CREATE TABLE sales.orders (id BIGINT, region STRING, note STRING)");
    flow.append("1,eu,a");

    flow.replay("original");

    assertThat(flow.statements().findValuesAsText("outcome")).containsOnly("replayed");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void aDropWhoseOutcomeIsUnknownSparesALaterTable() throws IOException {
    flow.createOrders();
    String uuid = ((HasTableOperations) flow.table()).operations().current().uuid();
    flow.run("DROP TABLE sales.orders");
    MockFlowFile trigger = flow.out("original");
    Map<String, String> state =
        new HashMap<>(flow.runner.getStateManager().getState(Scope.LOCAL).toMap());
    // This is version 1 of the state, as it was just before the drop.
    state.compute(
        trigger.getAttribute("uuid"),
        (id, done) ->
            "open 1700000000000 1 0 " + StringUtils.substringAfterLast(done, " ") + " " + uuid);
    flow.createOrders();
    flow.append("1,eu,a");
    flow.runner.getStateManager().setState(state, Scope.LOCAL);

    flow.runner.setProperty("statement", "DROP TABLE sales.orders");
    flow.runner.enqueue(trigger);
    flow.retry();

    assertThat(flow.statements().findValuesAsText("outcome")).containsExactly("replayed");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void aMendedScriptGoesOnWhereItFailed() {
    flow.createOrders();
    String first = "ALTER TABLE sales.orders RENAME COLUMN note TO remark;\n";
    assertThat(flow.refuse(first + "ALTER TABLE sales.orders DROP COLUMN note"))
        .contains("ALTER TABLE at line 2", "The statements before it are applied");

    flow.runner.setProperty("statement", first + "ALTER TABLE sales.orders DROP COLUMN remark");
    flow.replay("failure");

    assertThat(flow.statements().findValuesAsText("outcome"))
        .containsExactly("replayed", "changed");
    flow.out("success").assertAttributeNotExists("iceberg.error");
  }

  @ParameterizedTest
  @ValueSource(strings = {":id", ":key"})
  void aFlowFileThatComesRoundWithOtherValuesIsNoReplay(String parameter) {
    flow.createOrders();
    flow.append("1,eu,a", "2,eu,b");
    flow.runner.setProperty("key", "${id:trim()}");
    flow.run("DELETE FROM sales.orders WHERE id = " + parameter, "id", "1");

    flow.out("original").putAttributes(Map.of("id", "2"));
    flow.replay("original");

    assertThat(flow.rows()).isEmpty();
  }

  @Test
  void theStateStaysSmallAndKeepsUnfinishedScripts() throws IOException {
    flow.refuse("USE sales; DESCRIBE missing");
    String unfinished = flow.out("failure").getAttribute("uuid");
    flow.runner.setProperty("statement", "USE sales");
    for (int i = 0; i < 250; i++) {
      flow.runner.enqueue("");
    }
    flow.runner.run(250);

    assertThat(flow.runner.getStateManager().getState(Scope.LOCAL).toMap())
        .hasSize(FlowFileTrigger.REMEMBERED)
        .containsKey(unfinished);
  }
}
