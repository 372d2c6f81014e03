package io.icefloe.nifi.catalog.glue;

import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import io.icefloe.nifi.catalog.GlueCatalogService;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.catalog.glue.FakeGlue.Reply;
import io.icefloe.nifi.catalog.s3.FakeS3;
import io.icefloe.nifi.processors.testing.OrdersFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ServedWarehouse;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.sandbox.rest.WholeFileIO;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GlueCatalogServiceTest {
  @RegisterExtension final Services services = new Services();
  @TempDir Path folder;
  @AutoClose private FakeGlue glue;
  @AutoClose private FakeS3 s3;
  private PutFlow flow;

  @BeforeEach
  void start() throws IOException {
    glue = new FakeGlue();
    s3 = new FakeS3();
    flow =
        new PutFlow(
            new ServedWarehouse(folder, null) {
              @Override
              protected ControllerService enable(TestRunner runner) {
                enableStorage(runner);
                return Runners.enable(
                    runner, Runners.SERVICE_ID, new GlueCatalogService(), properties());
              }
            });
    flow.set("create-table", "true", "catalog-namespace", "Sales", "table-name", "Orders")
        .put("1,eu,old");
  }

  private void enableStorage(TestRunner runner) {
    Runners.enable(
        runner,
        "s3",
        new S3StorageService(),
        RESTUtil.merge(s3.properties(), Map.of("s3.retry.num-retries", "1")));
  }

  private Map<String, String> properties() {
    return Map.of(
        "storage-service",
        "s3",
        "glue-endpoint",
        glue.endpoint(),
        "warehouse-location",
        FakeS3.BUCKET + "tables");
  }

  /** Iceberg's own reader, on what Glue's entry points to. */
  private List<String> rows() {
    FileIO objects =
        new WholeFileIO(
            location -> Optional.ofNullable(s3.objects.get(location.replace(FakeS3.BUCKET, ""))),
            (location, content) -> {});
    String metadata = glue.table.at("/Parameters/metadata_location").asText();
    return Warehouse.rows(new BaseTable(new StaticTableOperations(metadata, objects), "orders"))
        .stream()
        .map(OrdersFlow::spell)
        .toList();
  }

  @Test
  void statementsPurgeATableButDoNotRenameIt() {
    glue.around =
        (action, proper) -> {
          if (!action.equals("DeleteTable")) {
            return proper.get();
          }
          glue.table = null;
          return new Reply(200, "{}");
        };
    StatementFlow statements = new StatementFlow(flow.warehouse);

    statements.run("UPDATE glue.sales.orders SET note = 'new'");
    assertThat(rows()).containsExactly("1,eu,new");
    assertThat(statements.refuse("ALTER TABLE sales.orders RENAME TO kept"))
        .startsWith("UNSUPPORTED");
    statements.run("DROP TABLE sales.orders PURGE");

    assertThat(glue.table).isNull();
    assertThat(s3.objects).isEmpty();
  }

  @Test
  void entryListsTheColumnsAndKeepsWhatOthersHaveSet() {
    glue.table.put("Owner", "ann").withObjectProperty("Parameters").put("classification", "gold");
    flow.put("2,eu,new");
    assertThat(rows()).hasSize(2);
    assertThat(glue.table.findValuesAsText("Name"))
        .containsExactly("orders", "id", "region", "note");
    assertThat(glue.table.toString()).contains("ann", "gold", "s3://lake/tables/sales.db/orders");
  }

  /** The SDK's second try is refused as a conflict with the first. */
  @ParameterizedTest
  @ValueSource(ints = {0, 500})
  void commitThatIsAppliedAndThenFailsKeepsItsFiles(int status) {
    AtomicBoolean failed = new AtomicBoolean();
    glue.around =
        (action, proper) -> {
          Reply reply = proper.get();
          return action.equals("UpdateTable") && !failed.getAndSet(true)
              ? Reply.error(status, "InternalServiceException")
              : reply;
        };
    flow.put("2,eu,new");
    assertThat(rows()).containsExactlyInAnyOrder("1,eu,old", "2,eu,new");
  }

  @Test
  void entryThatChangesUnderACommitIsNotOverwritten() {
    AtomicBoolean changed = new AtomicBoolean();
    glue.around =
        (action, proper) -> {
          if (action.equals("UpdateTable") && !changed.getAndSet(true)) {
            glue.table.put("VersionId", "77").put("Owner", "rival");
          }
          return proper.get();
        };
    flow.put("2,eu,new");
    assertThat(rows()).hasSize(2);
    assertThat(glue.table.get("Owner").asText()).isEqualTo("rival");
  }

  @ParameterizedTest
  @CsvSource({
    "ThrottlingException, true, Glue is busy",
    "ExpiredTokenException, true, have expired",
    "UnrecognizedClientException, false, Glue refused the keys",
    "AccessDeniedException, false, Glue denied access"
  })
  void refusalIsExplainedAtRunTimeAndByVerify(String code, boolean waits, String words) {
    glue.around = (action, proper) -> Reply.error(400, code);
    flow.runner.enqueue(json("2,eu,new"));
    flow.run();
    assertThat((waits ? flow.warnings() : flow.errors()).toString()).contains(words);
    assertThat(flow.runner.isQueueEmpty()).isNotEqualTo(waits);

    enableStorage(services.runner());
    assertThat(services.verify(new GlueCatalogService(), properties()).get(0))
        .contains("FAILED Glue", words);
  }

  @Test
  void metadataFileIsFetchedOnceForEachVersion() {
    Catalog catalog =
        flow.runner.getControllerService(Runners.SERVICE_ID, GlueCatalogService.class).catalog();
    assertThat(catalog.loadTable(Orders.NAME).snapshots()).hasSize(1);
    s3.requests.clear();
    assertThat(catalog.loadTable(Orders.NAME).snapshots()).hasSize(1);
    assertThat(s3.requests).isEmpty();
    flow.put("2,eu,new");
    assertThat(catalog.loadTable(Orders.NAME).snapshots()).hasSize(2);
  }

  @Test
  void sessionTokenThatARefusalQuotesIsBlankedOut() {
    glue.around =
        (action, proper) ->
            new Reply(
                400,
                "{\"__type\":\"InvalidSignatureException\",\"message\":\"Expected host:glue\\nx-amz-security-token:the/role+token=\\nx-amz-target:Glue\"}");
    Catalog catalog =
        flow.runner.getControllerService(Runners.SERVICE_ID, GlueCatalogService.class).catalog();
    assertThat(
            Throwables.getStackTraceAsString(catchThrowable(() -> catalog.loadTable(Orders.NAME))))
        .contains("x-amz-security-token:***")
        .doesNotContain("role+token");
    assertThat(flow.refuse(json("2,eu,new")))
        .contains("Glue refused the keys")
        .doesNotContain("role+token");
  }

  @Test
  void verifyListsTheWarehouse() {
    enableStorage(services.runner());
    assertThat(services.verify(new GlueCatalogService(), properties()))
        .allMatch(step -> step.startsWith("SUCCESSFUL"))
        .last()
        .asString()
        .contains("has objects");
    s3.refuse(request -> true, 404, "NoSuchBucket");
    assertThat(services.verify(new GlueCatalogService(), properties()).get(0))
        .contains("FAILED Warehouse", "bucket does not exist");
  }

  @Test
  void nestedNamespaceAndOtherKindOfTableAreRefused() {
    assertThat(flow.set("catalog-namespace", "sales.raw").refuse(json("2,eu,new")))
        .contains("no nested namespaces");
    glue.table.putObject("Parameters");
    assertThat(flow.set("catalog-namespace", "sales").refuse(json("2,eu,new")))
        .contains("not an Iceberg table");
  }
}
