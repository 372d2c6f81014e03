package io.icefloe.nifi.scan.changelog;

import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Writers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** Makes random commits of every kind to a table in which no two live rows share an id. */
final class RandomHistory {
  static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "value", Types.IntegerType.get()));
  private static final List<FileFormat> FORMATS =
      List.of(FileFormat.AVRO, FileFormat.AVRO, FileFormat.PARQUET, FileFormat.ORC);

  private final Table table;
  private final Random random;
  private final PartitionSpec unpartitioned;

  /** What each live data file stores, deleted rows included. */
  private final Map<DataFile, List<Record>> stored = new LinkedHashMap<>();

  private long nextId;

  RandomHistory(Table table, long seed) {
    this.table = table;
    this.random = new Random(seed);
    this.unpartitioned = table.spec();
  }

  void commit() {
    switch (stored.isEmpty() ? 0 : random.nextInt(10)) {
      case 0 -> append();
      case 1, 2 -> upsert();
      case 3 -> deleteKeysOfOnePartition();
      case 4 -> deletePositions();
      case 5, 6 -> copyOnWrite();
      case 7 -> table.newDelete().deleteFile(takeFile()).commit();
      case 8 -> compact();
      default -> evolveSpec();
    }
  }

  private void append() {
    AppendFiles append = random.nextBoolean() ? table.newAppend() : table.newFastAppend();
    write(Stream.generate(() -> version(nextId++)).limit(12).toList()).forEach(append::appendFile);
    append.commit();
  }

  /** As Flink does it: a key written twice in one commit loses its first row by position. */
  private void upsert() {
    List<Record> rows =
        new ArrayList<>(random.longs(4, 0, ++nextId).distinct().mapToObj(this::version).toList());
    Record superseded = version((Long) rows.get(0).get(0));
    rows.add(0, superseded);
    List<DataFile> files = write(rows);
    RowDelta delta = table.newRowDelta();
    files.forEach(delta::addRows);
    delta.addDeletes(writers().equality(unpartitioned, null, rows, random.nextBoolean(), "id"));
    delta.addDeletes(writers().positions(Map.of(files.get(0), List.of(0L)))).commit();
  }

  private void deleteKeysOfOnePartition() {
    DataFile file = anyFile();
    List<Record> keys = random.longs(5, 0, nextId).mapToObj(this::version).toList();
    PartitionSpec spec = table.specs().get(file.specId());
    writers().commit(writers().equality(spec, file.partition(), keys, false, "id"));
  }

  private void deletePositions() {
    DataFile file = anyFile();
    List<Long> positions = random.longs(2, 0, file.recordCount()).boxed().toList();
    writers().commit(writers().positions(Map.of(file, positions)));
  }

  private void copyOnWrite() {
    DataFile file = anyFile();
    List<Record> rows = new ArrayList<>(takeLiveRows(file));
    rows.removeIf(row -> random.nextInt(5) == 0);
    rows.replaceAll(row -> random.nextInt(4) == 0 ? version((Long) row.get(0)) : row);
    OverwriteFiles overwrite = table.newOverwrite().deleteFile(file);
    write(rows).forEach(overwrite::addFile);
    overwrite.commit();
  }

  private void compact() {
    DataFile file = anyFile();
    Set<DataFile> written = Set.copyOf(write(takeLiveRows(file)));
    table
        .newRewrite()
        .validateFromSnapshot(table.currentSnapshot().snapshotId())
        .rewriteFiles(Set.of(file), Set.of(), written, Set.of())
        .commit();
  }

  private void evolveSpec() {
    var update = table.updateSpec();
    var bucket = Expressions.bucket("id", 2);
    (table.spec().isPartitioned() ? update.removeField(bucket) : update.addField(bucket)).commit();
    table.rewriteManifests().clusterBy(file -> "one").commit();
  }

  /** Asks Iceberg's own planner and delete filter. */
  private List<Record> takeLiveRows(DataFile file) {
    FileScanTask task =
        Scans.list(table.newScan().planFiles()).stream()
            .filter(t -> t.file().path().toString().contentEquals(file.path()))
            .findAny()
            .orElseThrow();
    var deletes = new GenericDeleteFilter(table.io(), task, SCHEMA, SCHEMA);
    List<Record> rows = new ArrayList<>();
    for (Record row : stored.remove(file)) {
      Record wide = row(deletes.requiredSchema(), row.get(0), row.get(1));
      if (wide.size() > 2) {
        wide.set(2, (long) rows.size());
      }
      rows.add(wide);
    }
    return Scans.list(deletes.filter(CloseableIterable.withNoopClose(rows))).stream()
        .map(row -> row(SCHEMA, row.get(0), row.get(1)))
        .toList();
  }

  private List<DataFile> write(List<Record> rows) {
    Map<Object, List<Record>> partitions = new LinkedHashMap<>();
    for (Record row : rows) {
      PartitionKey key = new PartitionKey(table.spec(), SCHEMA);
      key.partition(row);
      partitions.computeIfAbsent(key, k -> new ArrayList<>()).add(row);
    }
    List<DataFile> files = new ArrayList<>();
    for (List<Record> partition : partitions.values()) {
      DataFile file = writers().data(partition);
      stored.put(file, partition);
      files.add(file);
    }
    return files;
  }

  private Record version(long id) {
    return row(SCHEMA, id, random.nextInt(8) == 0 ? null : random.nextInt(6));
  }

  private DataFile anyFile() {
    return Iterables.get(stored.keySet(), random.nextInt(stored.size()));
  }

  private DataFile takeFile() {
    DataFile file = anyFile();
    stored.remove(file);
    return file;
  }

  private Writers writers() {
    return new Writers(table, FORMATS.get(random.nextInt(FORMATS.size())));
  }
}
