package io.icefloe.nifi.catalog.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.HadoopCatalogService;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** PutIceberg on a table on S3, with an outage at every step. */
@Tag("full")
class S3OutagesTest {
  @TempDir Path folder;

  /** The catalog is a local folder, and the table keeps its data and delete files on S3. */
  private TestRunner upserter(FakeS3 s3, String format) {
    TestRunner runner = TestRunners.newTestRunner(PutIceberg.class);
    S3StorageService storage = new S3StorageService();
    Runners.add(runner, "s3", storage);
    s3.properties().forEach((name, value) -> runner.setProperty(storage, name, value));
    runner.enableControllerService(storage);
    HadoopCatalogService catalog = new HadoopCatalogService();
    Runners.add(runner, "catalog", catalog);
    runner.setProperty(catalog, "warehouse-path", folder.toString());
    runner.setProperty(catalog, "storage-service", "s3");
    runner.enableControllerService(catalog);
    Runners.enable(runner, "record-reader", new JsonTreeReader());
    Map.of(
            "catalog-service", "catalog",
            "catalog-namespace", Warehouse.NAMESPACE,
            "table-name", "orders",
            "write-mode", "UPSERT",
            "upsert-strategy", "POSITION_DELETES",
            "key-columns", "id",
            "file-format", format)
        .forEach(runner::setProperty);
    return runner;
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, 503, SlowDown", "ORC, 400, ExpiredToken", "AVRO, 500, InternalError"})
  void anOutageFromAnyRequestOnIsWaitedOut(String format, int status, String code)
      throws IOException {
    try (FakeS3 s3 = new FakeS3()) {
      TestRunner runner = upserter(s3, format);
      HadoopCatalogService service =
          runner.getControllerService("catalog", HadoopCatalogService.class);
      Table table =
          service
              .catalog()
              .createTable(
                  Orders.NAME,
                  Orders.SCHEMA,
                  null,
                  Map.of("format-version", "2", "write.data.path", FakeS3.BUCKET + "data"));
      runner.enqueue("{\"id\":0,\"region\":\"first\"}");
      runner.run();

      int served = 0;
      for (boolean waited = true; waited; served++) {
        int last = s3.requests.size() + served;
        s3.refuse(request -> s3.requests.size() > last, status, code);
        runner.enqueue("{\"id\":0,\"region\":\"r" + served + "\"}");
        runner.run();
        waited = !runner.isQueueEmpty();
        s3.recover();
        runner.run();

        assertThat(runner.getFlowFilesForRelationship("failure"))
            .map(failed -> failed.getAttribute("iceberg.error"))
            .isEmpty();
        runner.assertQueueEmpty();
        assertThat(storedRows(table, s3))
            .map(row -> row.getField("region"))
            .containsExactly("r" + served);
        // Without this, each round would have one more file to look at than the last.
        table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
        runner.enqueue("{\"id\":0,\"region\":\"first\"}");
        runner.run();
      }

      // An upsert at least reads one file and writes two, and the last round has no outage.
      assertThat(served).isGreaterThanOrEqualTo(4);
      runner.disableControllerService(service);
    }
  }

  /** Iceberg's own reader, on local copies of the objects. */
  private List<Record> storedRows(Table table, FakeS3 s3) throws IOException {
    for (Map.Entry<String, byte[]> object : s3.objects.entrySet()) {
      FileUtils.writeByteArrayToFile(folder.resolve(object.getKey()).toFile(), object.getValue());
    }
    FileIO copies =
        new HadoopFileIO(new Configuration()) {
          @Override
          public InputFile newInputFile(String location) {
            return super.newInputFile(location.replace(FakeS3.BUCKET, folder + "/"));
          }

          @Override
          public InputFile newInputFile(String location, long length) {
            return newInputFile(location);
          }
        };
    String metadata = ((HasTableOperations) table).operations().refresh().metadataFileLocation();
    return Warehouse.rows(new BaseTable(new StaticTableOperations(metadata, copies), "copy"));
  }
}
