package io.icefloe.nifi.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.nifi.util.MockConfigurationContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class HadoopCatalogServiceTest {
  @RegisterExtension final Services services = new Services();
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void sharesTablesWithIcebergsOwnCatalog(FileFormat format) throws IOException {
    Table ours = services.folder(folder).createTable(Orders.NAME, Orders.SCHEMA);
    ours.newAppend().appendFile(Orders.file(ours, format, 1)).commit();
    Table theirs = new Warehouse(folder).load("orders");
    theirs.newAppend().appendFile(Orders.file(theirs, format, 2)).commit();

    assertThat(Orders.ids(ours)).containsExactly(1L, 2L);
    assertThat(Orders.ids(theirs)).containsExactly(1L, 2L);
    try (var files = Files.walk(folder)) {
      assertThat(files).noneMatch(file -> file.toString().endsWith(".crc"));
    }
  }

  @Test
  void offersNearNamesForAMissingTable() {
    Catalog catalog = services.folder(folder);
    catalog.createTable(Orders.NAME, Orders.SCHEMA);
    catalog.createTable(TableIdentifier.of("sales", "customers"), Orders.SCHEMA);

    Throwable table = catchThrowable(() -> catalog.loadTable(TableIdentifier.of("sales", "Order")));
    Throwable namespace = catchThrowable(() -> catalog.loadTable(TableIdentifier.of("sale", "x")));

    assertThat(table).isInstanceOf(NoSuchTableException.class);
    assertThat(Fault.of(table).isTemporary()).isFalse();
    assertThat(Fault.of(table)).hasMessageContaining("in sales are: orders, customers.");
    assertThat(namespace).isInstanceOf(NoSuchTableException.class);
    assertThat(Fault.of(namespace)).hasMessageContaining("nearest namespaces are: sales.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../../outside", "a/b", "c:d"})
  void keepsNamesInsideTheWarehouse(String name) {
    Catalog catalog = services.folder(folder.resolve("warehouse"));

    assertThatThrownBy(() -> catalog.createTable(TableIdentifier.of("sales", name), Orders.SCHEMA))
        .hasMessageContaining("cannot be the name of a table's folder");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void tablesStopWorkingWhenTheServiceIsDisabled() {
    var service = new HadoopCatalogService();
    Table table =
        services
            .enable(service, Map.of("warehouse-path", folder.toString()))
            .createTable(Orders.NAME, Orders.SCHEMA);
    services.runner().disableControllerService(service);

    Fault fault = Fault.of(catchThrowable(table::refresh));

    assertThat(fault.isTemporary()).isTrue();
    assertThat(fault).hasMessageContaining("disabled");
  }

  @Test
  void verifyReportsWhatItFindsAndChangesNothing() {
    Path warehouse = folder.resolve("warehouse");
    var properties = Map.of("warehouse-path", warehouse.toString(), "hadoop-user-name", "etl");

    assertThat(services.verify(new HadoopCatalogService(), properties))
        .allMatch(step -> step.startsWith("SUCCESSFUL"))
        .anyMatch(step -> step.contains("Acting as etl"))
        .anyMatch(step -> step.contains("does not exist"));
    assertThat(warehouse).doesNotExist();

    services.folder(warehouse).createTable(Orders.NAME, Orders.SCHEMA);
    assertThat(services.verify(new HadoopCatalogService(), properties))
        .contains("SUCCESSFUL Namespaces: Found 1: sales.");
  }

  @Test
  void verifyNamesASchemeWithoutADriver() {
    var properties = Map.of("warehouse-path", "nosuch://bucket/tables");

    assertThat(services.verify(new HadoopCatalogService(), properties).get(0))
        .startsWith("FAILED Warehouse: There is no driver for nosuch://");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3://bucket/tables", "S3A://bucket/tables", "gs://bucket/tables"})
  void aStoreThatCannotRenameAtomicallyIsRefused(String warehouse) {
    assertThat(services.problems(new HadoopCatalogService(), Map.of("warehouse-path", warehouse)))
        .contains("cannot do atomically", "HiveCatalogService");
  }

  @Test
  void nameThatIsTooLongForAFolderIsRefused() {
    assertThatThrownBy(
            () -> services.folder(folder).loadTable(TableIdentifier.of("sales", "t".repeat(256))))
        .hasMessageContaining("at most 255 bytes");
  }

  @Test
  void failureToEnableGivesNiFiOneSentenceForItsBulletin() {
    var context =
        new MockConfigurationContext(
            Map.of(
                HadoopCatalogService.WAREHOUSE,
                folder.toString(),
                HadoopSettings.SITE_FILES,
                folder + "/gone.xml"),
            null);

    Throwable thrown = catchThrowable(() -> new HadoopCatalogService().enable(context));

    assertThat(thrown).hasNoCause();
    assertThat(thrown.toString())
        .startsWith("the site file " + folder + "/gone.xml does not exist");
  }
}
