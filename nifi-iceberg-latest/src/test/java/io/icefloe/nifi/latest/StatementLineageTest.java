package io.icefloe.nifi.latest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.LineageModel;
import io.icefloe.nifi.processors.testing.LineageModel.Lineage;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementLineageTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final StatementFlow flow = new StatementFlow(warehouse);

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void anUpdatedRowKeepsItsIdAndTheOthersTheirWholeLineage(String mode) {
    flow.createOrders(
        "'format-version' = 3, 'write.update.mode' = '%1$s', 'write.delete.mode' = '%1$s'"
            .formatted(mode));
    flow.append("1,eu,a", "2,eu,b", "3,eu,c");

    flow.run(
        "DELETE FROM sales.orders WHERE id = 1; UPDATE sales.orders SET region = 'us', note = 'x' WHERE id = 2");

    assertThat(LineageModel.of(flow.table()))
        .isEqualTo(Map.of(2L, new Lineage("x", 1L, 3L), 3L, new Lineage("c", 2L, 1L)));
  }

  @Test
  void theTypesOfFormat3NeedThatFormat() {
    flow.createOrders();
    String add = "ALTER TABLE sales.orders ADD COLUMNS (v VARIANT, at TIMESTAMP_NS)";
    assertThat(flow.refuse(add)).startsWith("UNSUPPORTED").contains("'format-version' = '3'");

    JsonNode described =
        flow.run(
            "ALTER TABLE sales.orders SET TBLPROPERTIES ('format-version' = '3');"
                + add
                + "; DESC sales.orders");

    assertThat(described.get("columns").findValuesAsText("type"))
        .endsWith("variant", "timestamp_ns");
    flow.runner.setProperty("dry-run", "true");
    flow.run("ALTER TABLE sales.orders CREATE BRANCH b; DELETE FROM sales.orders.branch_b");
    assertThat(flow.table().refs()).isEmpty();
  }
}
