package io.icefloe.nifi.catalog.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.ListedTables;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.sandbox.rest.RestServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestListingTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse warehouse;
  private ListedTables listed;

  @BeforeEach
  void createTables() throws IOException {
    warehouse = RestWarehouse.start(folder);
    for (String name : List.of("sales.orders", "sales.eu.de.orders", "hr.staff")) {
      warehouse.catalog().createTable(TableIdentifier.parse(name), ScanTables.ORDERS);
    }
    listed = new ListedTables(runner -> Runners.register(runner, warehouse));
  }

  @Test
  void listsThroughNestedNamespaces() {
    assertThat(listed.all()).containsExactly("hr:staff", "sales:orders", "sales.eu.de:orders");
    assertThat(listed.in("sales.eu")).containsExactly("sales.eu.de:orders");
    assertThat(listed.in("missing")).containsExactly("NOT_FOUND");
  }

  @Test
  void aForbiddenNamespaceIsLeftOutUnlessItIsTheOneAskedFor() {
    warehouse.rest.around =
        (request, proper) ->
            request.path().contains("/hr/")
                ? Reply.error(403, "ForbiddenException", "No")
                : proper.get();
    assertThat(listed.all()).containsExactly("sales:orders", "sales.eu.de:orders");
    assertThat(listed.in("hr")).containsExactly("ACCESS_DENIED");
  }

  @Test
  void aServerThatIgnoresTheParentIsListedOnce() {
    warehouse.rest.around =
        (request, proper) ->
            request.path().endsWith("/namespaces")
                ? new Reply(200, "{\"namespaces\":[[\"hr\"],[\"sales\"]]}")
                : proper.get();
    assertThat(listed.all()).containsExactly("hr:staff", "sales:orders");
  }
}
