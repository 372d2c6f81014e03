package io.icefloe.nifi.catalog.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.CatalogStatements;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.sandbox.rest.RestServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestStatementsTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;

  /** The server has no routes to drop and rename, so they are added here. */
  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
    lake.rest.around =
        (request, proper) -> {
          String last = StringUtils.substringAfterLast(request.path(), "/");
          if (last.equals("rename")) {
            assertThat(request.body()).contains("\"orders\"", "\"kept\"");
            lake.catalog()
                .renameTable(
                    TableIdentifier.of("sales", "orders"), TableIdentifier.of("sales", "kept"));
          } else if (!request.method().equals("DELETE")) {
            return proper.get();
          } else if (request.path().contains("/tables/")) {
            assertThat(request.query()).doesNotContainEntry("purgeRequested", "true");
            lake.catalog().dropTable(TableIdentifier.of("sales", last), false);
          } else {
            lake.rest.catalog().dropNamespace(Namespace.of(last));
          }
          return new Reply(200, "{}");
        };
  }

  @Test
  void runsEveryKindOfStatement() {
    CatalogStatements.check(new StatementFlow(lake));

    assertThat(lake.s3.objects).isEmpty();
  }
}
