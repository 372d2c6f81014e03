package io.icefloe.nifi.processors;

import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.api.IcebergCatalogService;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.MemoryCatalog;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.controller.AbstractControllerService;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The processors on a catalog service, a catalog and storage that share no code with ours or
 * Hadoop.
 */
class OtherCatalogTest {
  private final MemoryCatalog catalog = new MemoryCatalog();

  @TempDir Path folder;
  private PutFlow put;

  @BeforeEach
  void configure() {
    catalog.create(PutFlow.ORDERS, PutFlow.BY_ID);
    put = new PutFlow(folder);
    Runners.enable(put.runner, "catalog-service", new Service());
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "ORC", "AVRO"})
  void everyModeWritesWhatAScanReadsBack(String format) {
    put.set("file-format", format).put("9,eu,gone");
    put.set("write-mode", "OVERWRITE");
    put.fragment("load", 0, 2, json("1,eu,a", "2,eu,a"));
    put.fragment("load", 1, 2, json("3,us,a"));
    put.run();
    put.set("write-mode", "UPSERT", "key-columns", "id");
    put.set("upsert-strategy", "REWRITE").put("1,eu,b");
    put.set("upsert-strategy", "POSITION_DELETES").put("2,eu,c");
    put.set("upsert-strategy", "EQUALITY_DELETES").put("3,us,d");

    List<String> expected = List.of("1 b", "2 c", "3 d");
    ScanFlow scan = ScanFlow.scan(put.warehouse).service("catalog-service", new Service());
    assertThat(ScanFlow.records(scan.run()))
        .map(row -> row.get("id") + " " + row.get("note"))
        .containsExactlyInAnyOrderElementsOf(expected);
    // Iceberg 1.1.0's own reader opens ORC only through Hadoop.
    if (!format.equals("ORC")) {
      assertThat(rows()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void commitThatLandsAfterItsCallHasFailedIsWrittenOnce(boolean landsBeforeTheRetry) {
    List<Runnable> delayed = new ArrayList<>();
    catalog.onNextCommit(
        request -> {
          delayed.add(request);
          throw new RuntimeException("timed out");
        });
    put.runner.enqueue(json("1,eu,a"));
    put.runner.enqueue(json("2,eu,b"));
    put.runner.run(1);
    assertThat(put.errors()).isEmpty();
    assertThat(put.out("success")).isEmpty();

    if (landsBeforeTheRetry) {
      delayed.get(0).run();
    } else {
      catalog.onNextCommit(
          request -> {
            delayed.get(0).run();
            request.run();
          });
    }
    put.run();

    put.runner.assertAllFlowFilesTransferred("success", 2);
    assertThat(rows()).containsExactly("1 a", "2 b");
  }

  private List<String> rows() {
    return Warehouse.rows(catalog.table()).stream()
        .map(row -> row.get(0) + " " + row.get(2))
        .sorted()
        .toList();
  }

  private final class Service extends AbstractControllerService implements IcebergCatalogService {
    @Override
    public Catalog catalog() {
      return catalog;
    }
  }
}
