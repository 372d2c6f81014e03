package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.ForeignFiles;
import io.icefloe.nifi.testing.Scans;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A table to which a test adds files as other writers make them, and the processors that use it.
 */
abstract class ForeignTableFixture {
  static final NestedField ID = optional(1, "id", Types.LongType.get());

  @TempDir Path folder;
  PutFlow put;
  Table table;
  ForeignFiles files;

  @AfterEach
  void switchFastPathsOn() {
    System.clearProperty(FastPaths.PROPERTY);
  }

  void create(NestedField... others) {
    put =
        new PutFlow(folder)
            .set(
                "write-mode", "UPSERT", "key-columns", "id", "upsert-strategy", "POSITION_DELETES");
    table =
        put.warehouse.create(
            "orders", new Schema(Lists.asList(ID, others)), PutFlow.FLAT, Scans.V2);
    files = new ForeignFiles(table);
  }

  void mapping(String json) {
    table
        .updateProperties()
        .set(TableProperties.DEFAULT_NAME_MAPPING, json.replace('\'', '"'))
        .commit();
  }

  /** One row, with these bounds for the second column. */
  static Metrics bounds(ByteBuffer lower, ByteBuffer upper) {
    return new Metrics(
        1L, null, Map.of(2, 1L), Map.of(2, 0L), null, Map.of(2, lower), Map.of(2, upper));
  }

  void upsert(String json) {
    put.succeed(json.replace('\'', '"'));
  }

  ScanFlow scan() {
    return ScanFlow.scan(put.warehouse).set("type-mapping", "TEXT_TIMES");
  }

  MaintainFlow compaction() {
    return new MaintainFlow(folder).set("min-input-files", "1");
  }

  void assertScanAndCompaction(String... expected) {
    assertThat(rows(scan())).containsExactlyInAnyOrder(expected);
    compaction().run("COMPACT");
    assertThat(put.table().currentSnapshot().summary()).containsEntry("total-data-files", "1");
    assertThat(rows(scan())).containsExactlyInAnyOrder(expected);
  }

  static List<String> rows(ScanFlow scan) {
    var records = ScanFlow.records(scan.run());
    assertThat(scan.errors()).isEmpty();
    return records.stream()
        .map(
            record ->
                record.getSchema().getFields().stream()
                    .map(field -> String.valueOf(record.get(field.pos())))
                    .collect(joining(",")))
        .toList();
  }
}
