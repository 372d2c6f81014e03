package io.icefloe.nifi.maintain;

import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.maintain.compact.CompactFiles;
import io.icefloe.nifi.maintain.compact.CompactionOptions;
import io.icefloe.nifi.testing.MemoryCatalog;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Maintenance without NiFi, on storage that is not Hadoop's. */
class MaintenanceTest {
  private static final Schema SCHEMA = new Schema(required(1, "id", Types.LongType.get()));
  private static final CompactionOptions OPTIONS =
      new CompactionOptions(CompactFiles.WORTHWHILE, schema -> RowFilter.ALL, null, 2, 1);

  private final MemoryCatalog catalog = new MemoryCatalog();
  private final Table table = catalog.create(SCHEMA, PartitionSpec.unpartitioned());

  @BeforeEach
  void appendSmallFiles() {
    for (long id = 0; id < 12; id++) {
      new Writers(table, FileFormat.PARQUET).append(List.of(Warehouse.row(SCHEMA, id)));
    }
    catalog.io.requests.clear();
  }

  @Test
  void routineKeepsTheRowsInOneFileAndDeletesInBulk() {
    run(false, job -> job.routine(OPTIONS, Duration.ZERO, 1));

    assertThat(catalog.io.requests)
        .contains("BULK_DELETE")
        .noneMatch(request -> request.matches("DELETE .*parquet"));
    assertThat(dataFiles()).hasSize(1);
    assertThat(Warehouse.rows(table)).hasSize(12);
  }

  @Test
  void parquetFilesAreReadWithoutAskingForTheirLengths() {
    run(false, job -> job.compact(OPTIONS));

    assertThat(catalog.io.requests)
        .filteredOn(request -> request.endsWith(".parquet"))
        .isNotEmpty()
        .allMatch(request -> request.startsWith("GET"));
  }

  @Test
  void dryRunChangesNothing() {
    Set<String> before = catalog.io.locations();

    JsonNode report = run(true, job -> job.routine(OPTIONS, Duration.ZERO, 1));

    assertThat(report.at("/steps/expireSnapshots/snapshotsExpired").asInt()).isEqualTo(11);
    assertThat(catalog.io.locations()).isEqualTo(before);
  }

  @Test
  void mergingManifestsLeavesThePropertiesAlone() {
    Map<String, String> before = table.properties();

    run(false, Maintenance::rewriteManifests);

    assertThat(catalog.table().currentSnapshot().allManifests(catalog.io)).hasSize(1);
    assertThat(catalog.table().properties()).isEqualTo(before);
  }

  @Test
  void compactionThatLandsAfterItsCallHasFailedHasItsFiles() {
    List<Runnable> delayed = new ArrayList<>();
    catalog.onNextCommit(
        request -> {
          delayed.add(request);
          throw new IllegalStateException("timed out");
        });

    assertThatThrownBy(() -> run(false, job -> job.compact(OPTIONS)))
        .matches(thrown -> Fault.of(thrown).isTemporary());
    delayed.get(0).run();

    assertThat(catalog.table().currentSnapshot().operation()).isEqualTo("replace");
    assertThat(Warehouse.rows(table)).hasSize(12);
  }

  @Test
  void orphanIsRemovedAndNothingElse() {
    List<String> live = dataFiles();
    Storage.write(catalog.io, table.location() + "/data/stray.parquet", new byte[1]);

    run(false, job -> job.removeOrphans(Duration.ofDays(1)));

    assertThat(dataFiles()).isEqualTo(live);
    assertThat(Warehouse.rows(table)).hasSize(12);
  }

  private JsonNode run(boolean dryRun, Consumer<Maintenance> job) {
    return new Maintenance(table, dryRun, () -> false).run(job);
  }

  private List<String> dataFiles() {
    return catalog.io.locations().stream()
        .filter(location -> location.endsWith(".parquet"))
        .toList();
  }
}
