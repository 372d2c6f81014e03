package io.icefloe.nifi.processors.statement;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.sql.Script;
import io.icefloe.nifi.sql.ScriptRun;
import io.icefloe.nifi.sql.run.RunMode;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processor.ProcessContext;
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

  @ParameterizedTest
  @ValueSource(strings = {"", " PURGE"})
  void aDropWhoseOutcomeIsUnknownSparesALaterTable(String purge) throws IOException {
    flow.createOrders();
    String uuid = ((HasTableOperations) flow.table()).operations().current().uuid();
    flow.run("DROP TABLE sales.orders" + purge);
    MockFlowFile trigger = flow.out("original");
    Map<String, String> state =
        new HashMap<>(flow.runner.getStateManager().getState(Scope.LOCAL).toMap());
    // This is version 1 of the state, as it was just before the drop.
    state.compute(
        trigger.getAttribute("uuid"),
        (id, done) ->
            "open 1700000000000 1 " + StringUtils.substringAfterLast(done, " ") + "=" + uuid);
    flow.createOrders();
    flow.append("1,eu,a");
    flow.runner.getStateManager().setState(state, Scope.LOCAL);

    flow.runner.setProperty("statement", "DROP TABLE sales.orders" + purge);
    flow.runner.enqueue(trigger);
    flow.retry();
    if (!purge.isEmpty()) {
      assertThat(flow.out("failure").getAttribute("iceberg.error")).contains("files may remain");
      flow.replay("failure");
    }

    assertThat(flow.statements().findValuesAsText("outcome")).containsExactly("replayed");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void aPurgeThatFailedAfterItsDropSparesALaterTable() {
    flow.createOrders();
    flow.append("1,eu,a");
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    faults.onStep(
        step -> {
          if (step.equals("deleteFile")) {
            throw FaultInjectingCatalog.outage();
          }
        });
    assertThat(flow.refuse("DROP TABLE sales.orders PURGE")).contains("could not be deleted");
    MockFlowFile trigger = flow.out("failure");
    faults.mend();
    flow.createOrders();
    flow.append("2,eu,b");

    flow.runner.setProperty("statement", "DROP TABLE sales.orders PURGE");
    flow.runner.enqueue(trigger);
    flow.retry();

    assertThat(flow.rows()).containsExactly("2,eu,b");
  }

  @Test
  void opensVersion1OfTheMarksAndOfTheProgress() throws IOException {
    flow.createOrders();
    String mark = "65b7bfc28caf042cf778a670d1f54995";
    String older = "000102030405060708090a0b0c0d0e0f";
    flow.table().updateProperties().set("nifi.statements", "1," + older + "," + mark).commit();
    flow.runner
        .getStateManager()
        .setState(Map.of("flowfile", "open 1700000000000 1 a402aefc5e10"), Scope.LOCAL);
    String script =
        "ALTER TABLE sales.orders ADD COLUMN a INT; DROP TABLE sales.orders; ALTER TABLE sales.orders ADD COLUMN b INT";

    JsonNode report = runAsSample(script);

    assertThat(report.findValuesAsText("outcome"))
        .containsExactly("replayed", "replayed", "changed");
    assertThat(flow.table().schema().findField("a")).isNull();
    assertThat(flow.table().properties().get("nifi.statements"))
        .matches("1,\\p{XDigit}{32}," + older + "," + mark);

    flow.table().updateProperties().set("nifi.statements", "2,later").commit();
    assertThat(flow.refuse(script)).startsWith("UNSUPPORTED").contains("newer release");
  }

  /** Runs with the ids of the processor and the FlowFile that the samples were made by. */
  private JsonNode runAsSample(String script) {
    ProcessContext context = flow.runner.getProcessContext();
    return new ScriptRun(
            Script.parse(script, name -> null),
            TableAddress.catalog(context),
            RunMode.APPLY,
            new FlowFileTrigger("processor", context, Map.of("uuid", "flowfile"), 0, () -> false))
        .run();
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

  @Test
  void aStatementAddedAtTheTopDoesNotMakeTheOthersRunAgain() {
    flow.createOrders();
    String script =
        """
        DROP TABLE sales.orders PURGE; CREATE TABLE sales.orders (id BIGINT, region STRING, note STRING);
        DELETE FROM sales.orders WHERE id = 2; CREATE TABLE audit.log (id INT)""";
    assertThat(flow.refuse(script)).contains("Make it with CREATE NAMESPACE");
    flow.append("1,eu,a", "2,eu,b");

    flow.runner.setProperty("statement", "CREATE NAMESPACE audit; USE audit; " + script);
    flow.replay("failure");

    assertThat(flow.rows()).containsExactly("1,eu,a", "2,eu,b");
    assertThat(flow.statements().findValuesAsText("outcome"))
        .containsExactly("changed", "unchanged", "replayed", "replayed", "replayed", "changed");
    flow.out("original").assertAttributeNotExists("iceberg.error");
    flow.out("original").assertAttributeNotExists("iceberg.error.code");
  }

  @Test
  void theSameTextAfterAnotherUseIsAnotherStatement() {
    flow.createOrders();
    flow.append("1,eu,a");
    flow.run("CREATE NAMESPACE test; CREATE TABLE test.orders (id INT)");
    flow.run("USE IDENTIFIER(:in); TRUNCATE TABLE orders", "in", "test");

    flow.out("original").putAttributes(Map.of("in", "sales"));
    flow.replay("original");

    assertThat(flow.rows()).isEmpty();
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
