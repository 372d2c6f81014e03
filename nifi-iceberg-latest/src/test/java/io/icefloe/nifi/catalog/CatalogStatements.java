package io.icefloe.nifi.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.OrdersFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.testing.Warehouse;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.SupportsNamespaces;

/** The statements whose work differs from one catalog to another. */
public final class CatalogStatements {
  private CatalogStatements() {}

  /** Leaves the catalog without a table, and its storage without a file. */
  public static void check(StatementFlow flow) {
    flow.createOrders("'format-version' = '3'", "'write.update.mode' = 'merge-on-read'");
    flow.run("ALTER TABLE sales.orders CREATE BRANCH early");
    PutFlow put = new PutFlow(flow.warehouse);
    put.put("1,eu,a", "2,eu,b");
    flow.run(
        """
        ALTER TABLE prod.sales.orders CREATE BRANCH audit RETAIN 1 DAYS;
        UPDATE sales.orders.branch_audit SET region = 'us' WHERE id = 1;
        CALL system.fast_forward('sales.orders', 'main', 'audit');
        ALTER TABLE sales.orders DROP BRANCH early;
        ALTER TABLE sales.orders RENAME TO kept""");
    flow.createOrders();
    put.put("3,eu,c");
    assertThat(flow.refuse("ALTER TABLE sales.orders RENAME TO kept")).startsWith("ALREADY_EXISTS");

    flow.run("DROP TABLE sales.orders PURGE");

    Table kept = flow.warehouse.load("kept");
    assertThat(Warehouse.rows(kept))
        .map(OrdersFlow::spell)
        .containsExactlyInAnyOrder("1,us,a", "2,eu,b");
    assertThat(kept.refs()).containsOnlyKeys("main", "audit");
    flow.run("DROP TABLE sales.kept PURGE; DROP NAMESPACE sales");
    assertThat(((SupportsNamespaces) flow.warehouse.catalog()).listNamespaces()).isEmpty();
  }
}
