package io.icefloe.nifi.sandbox.demo;

import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;
import static io.icefloe.nifi.sandbox.Sandbox.onTable;

import com.google.common.collect.MoreCollectors;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** Loads the user's CSV file into a table, and scans the table back into a CSV file. */
final class FileDemo implements Scenario {
  static final TableIdentifier TABLE = TableIdentifier.of("demo", "my_file");
  private static final String SAVE = "Save the scan";

  private final CsvFile file;

  FileDemo(CsvFile file) {
    this.file = file;
  }

  @Override
  public void play(Sandbox sandbox, Console console) throws IOException {
    console.begin("Uploading and starting the flow");
    Columns columns = Columns.of(file);
    Catalog catalog = sandbox.lake().catalog();
    sandbox.lake().createNamespace(TABLE.namespace());
    Table table = catalog.createTable(TABLE, columns.schema());
    Inbox inbox = Inbox.create(sandbox.folder().resolve("inbox"));
    Path outbox = sandbox.folder().resolve("outbox");
    Group group = sandbox.nifi().upload(flow(sandbox, inbox, outbox)).enable().start();
    console.end();

    console.begin(
        "Loading %,d rows into %s and scanning them back".formatted(file.rows().size(), TABLE));
    inbox.deliver("input.csv", file.header(), file.rows());
    group.await("the scan is saved", () -> group.queued(SAVE, "success") >= 1);
    console.end();

    console.say("Checking the table with Iceberg's own reader, and the scan, against the file");
    List<List<Object>> expected = columns.values(file);
    List<List<Object>> stored = Rows.of(table);
    Rows.requireSame(TABLE.toString(), expected, stored);
    Path scan = only(outbox);
    Rows.requireSame(scan.toString(), expected, columns.values(CsvFile.readAnySize(scan)));
    console.show(TABLE.toString(), table, stored);
    console.say("\nThe scan is in " + scan);
  }

  private static Flow flow(Sandbox sandbox, Inbox inbox, Path outbox) {
    Flow flow = new Flow("Your file");
    Service catalog = sandbox.lake().catalogService(flow);

    Processor load =
        onTable(flow, "Load the file", PUT_ICEBERG, catalog, TABLE, Cell.at(0, 1))
            .set("content-format", "CSV");
    Processor scan =
        onTable(flow, "Scan it back", SCAN_ICEBERG, catalog, TABLE, Cell.at(0, 2))
            .set("output-format", "CSV")
            // More than the demo takes in, so that the scan is one file.
            .set("split-size", "1 GB");
    Processor save =
        flow.processor(SAVE, Kind.PUT_FILE, Cell.at(0, 3)).set("Directory", outbox.toString());
    flow.connect(inbox.pickUp(flow, "Pick up the file", Cell.at(0, 0)), "success", load);
    flow.connect(load, "success", scan);
    flow.connect(scan, "success", save);
    flow.collect(save, "failure", Cell.at(0, 3).beside());
    flow.collect(save, "success", Cell.at(0, 3).mirrored().beside());
    flow.explain(
        "Appends each CSV file in the inbox to a table, and then saves a scan of the table.");
    return flow;
  }

  private static Path only(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.collect(MoreCollectors.onlyElement());
    }
  }
}
