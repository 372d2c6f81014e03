package io.icefloe.nifi.sandbox.crash;

import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;
import static io.icefloe.nifi.sandbox.Sandbox.onTable;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * An append, an upsert, an append that is routed to two tables, and a scan in many fragments into
 * an overwrite, side by side in NiFi.
 */
final class CrashFlows {
  static final TableIdentifier COPY = TableIdentifier.of(Round.NAMESPACE, "copy");
  static final int FLOWFILES_PER_COMMIT = 2;

  private static final TableIdentifier SOURCE = TableIdentifier.of(Round.NAMESPACE, "source");
  private static final TableIdentifier BY_FILENAME =
      TableIdentifier.of(Round.NAMESPACE, "${filename:substringBefore('-')}");

  private static final TableIdentifier BY_REGION =
      TableIdentifier.of(Round.NAMESPACE, BY_FILENAME.name() + "_${iceberg.route}");

  private final Inbox appends;
  private final Inbox changes;
  private final Inbox sources;
  private final Inbox mixed;
  private final Group group;

  CrashFlows(Sandbox sandbox) throws IOException {
    appends = Inbox.create(sandbox.folder().resolve("inbox/appends"));
    changes = Inbox.create(sandbox.folder().resolve("inbox/changes"));
    sources = Inbox.create(sandbox.folder().resolve("inbox/sources"));
    mixed = Inbox.create(sandbox.folder().resolve("inbox/mixed"));
    Flow flow = new Flow("Crash");
    // The lock of a killed writer is taken over after this long. Hive's default is five minutes.
    Service catalog = sandbox.lake().catalogService(flow).set("hive.txn.timeout", "10s");
    Service reader = Inbox.reader(flow, "CSV");
    Processor append = onTable(flow, "Append", PUT_ICEBERG, catalog, BY_FILENAME, Cell.at(0, 1));
    Processor upsert =
        onTable(flow, "Upsert", PUT_ICEBERG, catalog, BY_FILENAME, Cell.at(2, 1))
            .set("write-mode", "UPSERT")
            .set("key-columns", "id")
            .set("change-format", "FIELD");
    for (Processor put : List.of(append, upsert)) {
      put.set("record-reader", reader)
          .set("batch-max-flowfiles", Integer.toString(FLOWFILES_PER_COMMIT))
          .terminate("success");
    }
    Processor route =
        onTable(flow, "Route", PUT_ICEBERG, catalog, BY_REGION, Cell.at(6, 1))
            .set("route-field", "region")
            .set("content-format", "CSV")
            .set("batch-max-flowfiles", Integer.toString(FLOWFILES_PER_COMMIT))
            .terminate("success");
    Processor load =
        onTable(flow, "Load source", PUT_ICEBERG, catalog, SOURCE, Cell.at(4, 1))
            .set("record-reader", reader)
            .set("write-mode", "OVERWRITE");
    Processor scan =
        onTable(flow, "Scan", SCAN_ICEBERG, catalog, SOURCE, Cell.at(4, 2))
            .set("split-key", "id")
            .set("split-count", Integer.toString(Round.FILES));
    Processor overwrite =
        onTable(flow, "Overwrite", PUT_ICEBERG, catalog, COPY, Cell.at(4, 3))
            .set("write-mode", "OVERWRITE")
            .terminate("success");
    flow.connect(appends.pickUp(flow, "Get appends", Cell.at(0, 0)), "success", append);
    flow.connect(changes.pickUp(flow, "Get changes", Cell.at(2, 0)), "success", upsert)
        .firstInFirstOut();
    flow.connect(sources.pickUp(flow, "Get source", Cell.at(4, 0)), "success", load);
    flow.connect(mixed.pickUp(flow, "Get mixed", Cell.at(6, 0)), "success", route);
    flow.connect(load, "success", scan);
    // Short, so that the scan is still under way while fragments are being staged.
    flow.connect(scan, "success", overwrite).backPressureAt(3);
    for (TableIdentifier table : List.of(SOURCE, COPY)) {
      sandbox.lake().catalog().createTable(table, Round.SCHEMA);
    }
    group = sandbox.nifi().upload(flow).enable().start();
  }

  Group group() {
    return group;
  }

  /**
   * Queues a round's input in front of stopped processors. GetFile promises nothing across a crash,
   * so it must be done before the kill.
   */
  void queue(Round round) throws IOException {
    List.of("Append", "Upsert", "Route", "Scan").forEach(group::stop);
    sources.deliver("source.csv", Round.COLUMNS, round.appended());
    for (int file = 0; file < Round.FILES; file++) {
      int count = file + 1;
      appends.deliver(name(round, "append", file), Round.COLUMNS, round.appends(file));
      mixed.deliver(name(round, "routed", file), Round.COLUMNS, round.appends(file));
      changes.deliver(name(round, "upsert", file), Round.CHANGE_COLUMNS, round.changes(file));
      group.await(
          "the changes queue in order", () -> group.queued("Get changes", "success") == count);
    }
    group.await(
        "all input is queued",
        () ->
            group.queued("Get appends", "success") == Round.FILES
                && group.queued("Get mixed", "success") == Round.FILES
                && group.queued("Load source", "success") == 1);
  }

  private static String name(Round round, String flow, int file) {
    return round.table(flow).name() + "-" + file + ".csv";
  }
}
