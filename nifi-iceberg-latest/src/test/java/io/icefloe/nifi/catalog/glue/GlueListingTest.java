package io.icefloe.nifi.catalog.glue;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.GlueCatalogService;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.catalog.glue.FakeGlue.Reply;
import io.icefloe.nifi.catalog.s3.FakeS3;
import io.icefloe.nifi.processors.testing.ListedTables;
import io.icefloe.nifi.processors.testing.Runners;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GlueListingTest {
  private static final String TABLES =
      """
      {"TableList": [
        {"DatabaseName": "sales", "Name": "orders", "Parameters": {"table_type": "ICEBERG"}},
        {"DatabaseName": "sales", "Name": "logs", "Parameters": {"classification": "csv"}},
        {"DatabaseName": "sales", "Name": "bare"}]}
      """;

  @Test
  void listsOnlyIcebergTables() throws IOException {
    try (FakeGlue glue = new FakeGlue();
        FakeS3 s3 = new FakeS3()) {
      glue.around =
          (action, proper) -> action.equals("GetTables") ? new Reply(200, TABLES) : proper.get();
      ListedTables listed =
          new ListedTables(
              runner -> {
                Runners.enable(runner, "s3", new S3StorageService(), s3.properties());
                Runners.enable(
                    runner,
                    Runners.SERVICE_ID,
                    new GlueCatalogService(),
                    Map.of("storage-service", "s3", "glue-endpoint", glue.endpoint()));
              });
      assertThat(listed.all()).containsExactly("sales:orders");
      assertThat(listed.in("Sales")).containsExactly("sales:orders");
      assertThat(listed.in("sales.eu")).containsExactly("BAD_SETTING");

      glue.around = (action, proper) -> Reply.error(400, "EntityNotFoundException");
      assertThat(listed.in("missing")).containsExactly("NOT_FOUND");
    }
  }
}
