package io.icefloe.nifi.scan.plan;

import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.sun.management.UnixOperatingSystemMXBean;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.changelog.ChangelogPlanner;
import io.icefloe.nifi.scan.changelog.ChangelogReader;
import io.icefloe.nifi.scan.changelog.ChangelogTask;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.SmallHeap;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each job runs in a 512 MB heap, and prints what docs/history.md quotes. */
@Tag("full")
class ScaleTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "name", Types.StringType.get()));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"plan", "manyKeys", "manyDeleteFiles", "rewrite", "soak"})
  void fitsInASmallHeap(String job) throws Exception {
    String output = SmallHeap.run(ScaleTest.class, job, folder.toString());

    assertThat(output.lines().filter(line -> line.startsWith(job + ":")).peek(System.out::println))
        .isNotEmpty();
  }

  public static void main(String[] args) throws IOException {
    Warehouse warehouse = new Warehouse(Path.of(args[1]));
    switch (args[0]) {
      case "plan" -> plan(warehouse);
      case "manyKeys" -> manyKeys(narrowTable(warehouse));
      case "manyDeleteFiles" -> manyDeleteFiles(narrowTable(warehouse));
      case "soak" -> soak(narrowTable(warehouse));
      case "rewrite" -> rewrite(narrowTable(warehouse));
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static Table narrowTable(Warehouse warehouse) {
    return warehouse.create("t", SCHEMA, PartitionSpec.unpartitioned(), Scans.V2);
  }

  /** 100,000 files with statistics for 30 columns, each subject to 200 delete files. */
  private static void plan(Warehouse warehouse) throws IOException {
    Schema wide =
        new Schema(
            IntStream.rangeClosed(1, 30)
                .mapToObj(i -> optional(i, "c" + i, Types.LongType.get()))
                .toList());
    Table table = warehouse.create("t", wide, PartitionSpec.unpartitioned(), Scans.V2);
    Writers writers = new Writers(table, FileFormat.PARQUET);
    List<Record> sample = List.of(row(wide, LongStream.range(0, 30).boxed().toArray()));
    DataFile data = writers.data(sample);
    appendCopies(table, data, 100_000);
    DeleteFile keys = writers.equality(sample, false, "c1");
    RowDelta delta = table.newRowDelta();
    for (int i = 0; i < 200; i++) {
      delta.addDeletes(
          FileMetadata.deleteFileBuilder(table.spec())
              .copy(keys)
              .ofEqualityDeletes(1)
              .withPath(keys.path() + "-" + i)
              .build());
    }
    delta.commit();

    long heap = usedHeap();
    Stopwatch watch = Stopwatch.createStarted();
    List<DataFileTask> planned = new ArrayList<>();
    try (var tasks =
        FilePlanner.files(table, table.currentSnapshot(), wide, Expressions.alwaysTrue())) {
      tasks.forEach(task -> planned.add(DataFileTask.of(task)));
    }
    System.out.printf("plan: %s, %d MB kept%n", watch.stop(), (usedHeap() - heap) >> 20);
    assertThat(planned).hasSize(100_000).allMatch(file -> file.deletes().size() == 200);
  }

  private static void appendCopies(Table table, DataFile file, int copies) {
    AppendFiles append = table.newFastAppend();
    for (int i = 0; i < copies; i++) {
      append.appendFile(
          DataFiles.builder(table.spec()).copy(file).withPath(file.path() + "-" + i).build());
    }
    append.commit();
  }

  /** The serial collector leaves some garbage in place, except at every fourth full collection. */
  private static long usedHeap() {
    long least = Long.MAX_VALUE;
    for (int collection = 0; collection < 4; collection++) {
      System.gc();
      Runtime runtime = Runtime.getRuntime();
      least = Math.min(least, runtime.totalMemory() - runtime.freeMemory());
    }
    return least;
  }

  /** Ten million rows, of which five million are deleted by key. */
  private static void manyKeys(Table table) throws IOException {
    Writers writers = new Writers(table, FileFormat.PARQUET);
    writers.append(rows(10_000_000, i -> i));
    writers.commit(writers.equality(rows(5_000_000, i -> 2 * i), false, "id"));

    assertThat(timedCount("manyKeys: ", table)).isEqualTo(5_000_000);
  }

  /** Two million rows, of which 200,000 are deleted by 200 files with overlapping bounds. */
  private static void manyDeleteFiles(Table table) throws IOException {
    Writers writers = new Writers(table, FileFormat.PARQUET);
    writers.append(rows(2_000_000, i -> i));
    timedCount("warm-up ", table);
    assertThat(timedCount("manyDeleteFiles: no deletes ", table)).isEqualTo(2_000_000);
    RowDelta delta = table.newRowDelta();
    for (int file = 0; file < 200; file++) {
      int offset = file;
      delta.addDeletes(writers.equality(rows(1_000, i -> i * 2_000 + offset), false, "id"));
    }
    delta.commit();

    assertThat(timedCount("manyDeleteFiles: 200 files ", table)).isEqualTo(1_800_000);
  }

  /** A copy-on-write delete of one row among three million. */
  private static void rewrite(Table table) throws IOException {
    Writers writers = new Writers(table, FileFormat.PARQUET);
    DataFile before = writers.append(rows(3_000_000, i -> i));
    table
        .newOverwrite()
        .deleteFile(before)
        .addFile(writers.data(rows(2_999_999, i -> i + 1)))
        .commit();

    Stopwatch watch = Stopwatch.createStarted();
    List<ChangelogTask> changes =
        new ChangelogPlanner(table, SCHEMA, Expressions.alwaysTrue())
            .changelog(table.currentSnapshot(), 0);
    Schema projection =
        ChangelogReader.withChangeFields(SCHEMA).select("id", "name", "_change_type");
    try (ChangelogReader reader = new ChangelogReader(table, SCHEMA, projection, RowFilter.ALL)) {
      assertThat(Scans.text(Scans.list(reader.read(Iterables.getOnlyElement(changes)))))
          .containsExactly("0,customer 0,DELETE");
    }
    System.out.println("rewrite: " + watch);
  }

  /** Scans that stop at the first row of each format must leave nothing open or cached. */
  private static void soak(Table table) throws IOException {
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.ORC, FileFormat.AVRO)) {
      new Writers(table, format).append(rows(2, i -> i));
    }
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    abandonScans(table, 50);
    long heap = settledHeap(table);
    long files = system.getOpenFileDescriptorCount();
    abandonScans(table, 500);

    assertThat(system.getOpenFileDescriptorCount()).isLessThan(files + 5);
    long growth = settledHeap(table) - heap;
    System.out.printf("soak: %d KB kept%n", growth >> 10);
    assertThat(growth).isLessThan(2 << 20);
  }

  /** Iceberg's cache of Avro decoders drops dead entries only as it is used after a collection. */
  private static long settledHeap(Table table) throws IOException {
    for (int round = 0; round < 5; round++) {
      System.gc();
      abandonScans(table, 10);
    }
    return usedHeap();
  }

  private static void abandonScans(Table table, int scans) throws IOException {
    for (int i = 0; i < scans; i++) {
      try (RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL)) {
        for (DataFileTask task : Scans.parts(table, Expressions.alwaysTrue())) {
          try (var rows = reader.read(task)) {
            rows.iterator().next();
          }
        }
      }
    }
  }

  private static long timedCount(String label, Table table) throws IOException {
    Stopwatch watch = Stopwatch.createStarted();
    try (RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL);
        var rows = reader.read(Scans.parts(table, Expressions.alwaysTrue()).get(0))) {
      return Iterables.size(rows);
    } finally {
      System.out.println(label + watch);
    }
  }

  /** Rows that are made as they are asked for. */
  private static List<Record> rows(int count, IntToLongFunction ids) {
    return new AbstractList<>() {
      @Override
      public Record get(int index) {
        return row(SCHEMA, ids.applyAsLong(index), "customer " + ids.applyAsLong(index));
      }

      @Override
      public int size() {
        return count;
      }
    };
  }
}
