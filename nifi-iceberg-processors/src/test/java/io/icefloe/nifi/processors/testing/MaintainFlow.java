package io.icefloe.nifi.processors.testing;

import static io.icefloe.nifi.processors.testing.PutFlow.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.write.files.DeleteWriter;
import io.icefloe.nifi.write.files.Partitioner;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.nifi.util.LogMessage;

/**
 * A MaintainIceberg on the table sales.orders, and another writer that commits to that table
 * through Iceberg's own API.
 */
public final class MaintainFlow extends OrdersFlow<MaintainFlow> {
  private static final WriteOptions OPTIONS = new WriteOptions(null, null, 64 << 20);

  public final FaultInjectingCatalog faults;

  public MaintainFlow(Path folder) {
    this(new Warehouse(folder));
  }

  public MaintainFlow(Warehouse warehouse) {
    super(MaintainIceberg.class, warehouse);
    faults = new FaultInjectingCatalog(runner);
  }

  /** Runs an operation, which must succeed, and returns its report. */
  public JsonNode run(String operation) {
    set("operation", operation).trigger();
    assertThat(errors()).isEmpty();
    assertThat(runner.isQueueEmpty())
        .as(
            () ->
                "waits after "
                    + runner.getLogger().getWarnMessages().stream()
                        .map(LogMessage::getMsg)
                        .toList())
        .isTrue();
    runner.assertTransferCount("original", 1);
    return report();
  }

  /** Runs an operation, which must fail, and returns why. */
  public String refuse(String operation) {
    set("operation", operation).trigger();
    runner.assertAllFlowFilesTransferred("failure", 1);
    return errors().get(0);
  }

  /** Triggers once, with the FlowFile that is still waiting or else a new one. */
  public void trigger() {
    runner.clearTransferState();
    if (runner.isQueueEmpty()) {
      runner.enqueue("");
    }
    runner.run();
  }

  public JsonNode report() {
    runner.assertTransferCount("success", 1);
    try {
      return new ObjectMapper().readTree(out("success").get(0).toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Table create(PartitionSpec spec) {
    return warehouse.create("orders", ORDERS, spec, Map.of("format-version", "2"));
  }

  public long current() {
    return table().currentSnapshot().snapshotId();
  }

  public List<DataFile> append(String... rows) {
    return append(Stream.of(rows).map(MaintainFlow::row).toList());
  }

  public List<DataFile> append(List<Record> rows) {
    Table table = table();
    List<DataFile> files = write(table, rows);
    AppendFiles append = table.newFastAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  /** One commit, and so one file, for each row. */
  public List<DataFile> appendEach(String... rows) {
    return Stream.of(rows).map(row -> append(row).get(0)).toList();
  }

  public static List<DataFile> write(Table table, List<Record> rows) {
    TableWriter writer = new TableWriter(table, OPTIONS);
    rows.forEach(writer::write);
    return writer.finish();
  }

  /** Commits an equality delete of the row's id, in the row's partition of the given spec. */
  public void deleteKey(int specId, String spelled) {
    Table table = table();
    PartitionSpec spec = table.specs().get(specId);
    Record row = row(spelled);
    Schema key = ORDERS.select("id");
    DeleteWriter writer = new DeleteWriter(table, OPTIONS);
    writer.equality(
        spec, new Partitioner(spec, ORDERS).partition(row), key, Warehouse.row(key, row.get(0)));
    commit(table, writer);
  }

  public void deletePosition(DataFile file, long position) {
    Table table = table();
    DeleteWriter writer = new DeleteWriter(table, OPTIONS);
    writer.position(
        table.specs().get(file.specId()), file.partition(), file.path().toString(), position);
    commit(table, writer);
  }

  /** The sorted rows of every retained snapshot, as Iceberg's own reader sees them. */
  public Map<Long, List<String>> rowsBySnapshot() {
    Table table = table();
    Map<Long, List<String>> all = new HashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      all.put(snapshot.snapshotId(), rowsAt(table, snapshot.snapshotId()));
    }
    return all;
  }

  public static List<String> rowsAt(Table table, long snapshotId) {
    List<String> rows = new ArrayList<>();
    Closing.forEach(
        IcebergGenerics.read(table).useSnapshot(snapshotId).build(), row -> rows.add(spell(row)));
    rows.sort(null);
    return rows;
  }

  public List<DataFile> dataFiles() {
    List<DataFile> files = new ArrayList<>();
    Table table = table();
    for (ManifestFile manifest : table.currentSnapshot().dataManifests(table.io())) {
      Closing.forEach(ManifestFiles.read(manifest, table.io(), table.specs()), files::add);
    }
    return files;
  }

  public void age() {
    warehouse.age();
  }

  public Path plant(String relativePath) throws IOException {
    Path file = root().resolve(relativePath);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "stray");
  }

  /** Takes the last bytes off a file, as a failed copy would. */
  public void cutShort(String location) {
    byte[] whole = Storage.read(table().io(), location);
    table().io().deleteFile(location);
    Storage.write(table().io(), location, Arrays.copyOf(whole, whole.length - 17));
  }

  public static Record row(String spelled) {
    String[] values = spelled.split(",", -1);
    return Warehouse.row(ORDERS, Long.valueOf(values[0]), values[1], values[2]);
  }

  private static void commit(Table table, DeleteWriter writer) {
    RowDelta delta = table.newRowDelta();
    writer.finish().forEach(delta::addDeletes);
    delta.commit();
  }
}
