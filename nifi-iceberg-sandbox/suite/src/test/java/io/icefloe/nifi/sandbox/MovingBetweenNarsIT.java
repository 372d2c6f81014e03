package io.icefloe.nifi.sandbox;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import io.icefloe.nifi.sandbox.nifi.Platform;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * One flow goes from NAR to NAR, each time in the middle of an incremental scan and of a staged
 * group.
 */
@Tag("full")
class MovingBetweenNarsIT {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "note", Types.StringType.get()));
  private static final int FILES = 8;
  private static final String SCAN = "Scan";

  private final List<List<Object>> rows = new ArrayList<>();
  private final List<String> puts = List.of("APPEND", "UPSERT");
  private HiveCatalog catalog;
  private Table source;
  private Group group;

  @Test
  void everyRowArrivesOnce() throws IOException {
    Platform both = Platform.DEFAULT.withNars(Nar.DEFAULT, Nar.LATEST);
    try (Sandbox sandbox =
        Sandbox.start(Scratch.folder("moving"), both, ZoneId.of("Asia/Shanghai"))) {
      catalog = sandbox.metastore().catalog();
      source = Tables.create(catalog, name("source"), SCHEMA, List.of());
      NiFi nifi = sandbox.nifi();
      group = nifi.upload(flow(sandbox)).enable();
      assertThat(group.version(SCAN)).isEqualTo(Nar.DEFAULT.version());

      stopHalfWay();
      group.changeVersion(Nar.LATEST.version());
      finishOn(Nar.LATEST);

      for (Nar nar : List.of(Nar.DEFAULT, Nar.LATEST)) {
        stopHalfWay();
        nifi.await("the stopped flow is saved", () -> !nifi.hasSaved("\"RUNNING\""));
        nifi.kill();
        nifi.swapTo(nar).launch().awaitReady();
        group.enable();
        finishOn(nar);
      }
      assertThat(nifi.loggedFaults()).isEmpty();
    }
  }

  private Flow flow(Sandbox sandbox) throws IOException {
    Flow flow = new Flow("Moving");
    Service service = sandbox.metastore().catalogService(flow);
    Processor scan =
        Sandbox.onTable(flow, SCAN, Kind.SCAN_ICEBERG, service, name("source"), Cell.at(0, 0))
            .set("scan-mode", "INCREMENTAL")
            .set("split-size", "1 B")
            .set("read-threads", "1")
            .set("filter", "note <> 'left out'")
            .every("100 ms");
    for (String mode : puts) {
      Tables.create(catalog, name(mode), SCHEMA, List.of());
      int column = 2 * puts.indexOf(mode);
      Processor put =
          Sandbox.onTable(flow, mode, Kind.PUT_ICEBERG, service, name(mode), Cell.at(column, 1))
              .set("write-mode", mode)
              .set("batch-by", "FRAGMENTS")
              .terminate("success", "staged");
      if (mode.equals("UPSERT")) {
        put.set("key-columns", "id");
      }
      flow.connect(scan, "success", put).backPressureAt(3);
    }
    return flow;
  }

  /** Back pressure holds the scan after its first splits, and those are then staged. */
  private void stopHalfWay() throws IOException {
    List<List<List<Object>>> files = new ArrayList<>();
    for (int file = 0; file < FILES; file++) {
      rows.add(List.of((long) rows.size(), "kept"));
      files.add(List.of(Iterables.getLast(rows)));
    }
    files.add(1, List.of(List.of(-1L, "left out")));
    source.refresh();
    Tables.appendFiles(source, files);

    group.start(SCAN);
    group.await("back pressure holds the scan", () -> group.queued(SCAN) >= 3 * puts.size());
    group.stop(SCAN);
    assertThat(group.queued(SCAN)).isLessThan(FILES * puts.size());
    puts.forEach(group::start);
    group.await("the first splits are staged", group::isDrained);
    group.stop();
    puts.forEach(
        mode ->
            assertThat(Tables.snapshots(catalog, name(mode))).isEqualTo(rows.size() / FILES - 1));
  }

  private void finishOn(Nar nar) throws IOException {
    assertThat(group.version(SCAN)).isEqualTo(nar.version());
    group.start();
    group.await(
        "the groups are committed",
        () ->
            puts.stream()
                    .allMatch(mode -> Tables.snapshots(catalog, name(mode)) == rows.size() / FILES)
                && group.isDrained());
    group.stop();

    // A scan that had to start again would have warned of that.
    assertThat(group.bulletins()).isEmpty();
    for (String mode : puts) {
      assertThat(Warehouse.rows(catalog.loadTable(name(mode))))
          .map(row -> List.of(row.get(0), row.get(1)))
          .containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  private static TableIdentifier name(String table) {
    return TableIdentifier.of("moving", table.toLowerCase(Locale.ROOT));
  }
}
