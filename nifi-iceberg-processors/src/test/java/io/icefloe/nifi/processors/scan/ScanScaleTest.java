package io.icefloe.nifi.processors.scan;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.SmallHeap;
import io.icefloe.nifi.testing.Warehouse;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.io.OutputStreamCallback;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessSession;
import org.apache.nifi.util.SharedSessionState;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Memory and open files as scans grow. */
class ScanScaleTest {
  @Test
  void fileThatSpansManyRangesKeepsFewStreamsOpen(@TempDir Path folder) {
    Warehouse warehouse = new Warehouse(folder);
    ScanTables.append(ScanTables.orders(warehouse, "orders", 0), 0, 1000);

    Sink sink = new Sink(ScanFlow.scan(warehouse).set("split-key", "id").set("split-count", 500));

    assertThat(sink.counter("Records Read")).isEqualTo(1000);
    assertThat(sink.flowFiles).hasValue(500);
    assertThat(sink.mostOpen.get()).isBetween(1, 32);
  }

  @Test
  @Tag("full")
  void scansTenMillionRowsInASmallHeap(@TempDir Path folder) throws Exception {
    assertThat(SmallHeap.run(ManyRows.class, folder.toString()))
        .contains("plain: 10000000 rows in 4 FlowFiles", "keyed: 10000000 rows in 800 FlowFiles");
  }

  @Test
  @Tag("full")
  void plansAHundredThousandFilesInASmallHeap(@TempDir Path folder) throws Exception {
    assertThat(SmallHeap.run(ManyFiles.class, folder.toString())).contains("100000 descriptors");
  }

  static final class ManyRows {
    public static void main(String[] args) {
      Warehouse warehouse = new Warehouse(Path.of(args[0]));
      Table table = ScanTables.orders(warehouse, "orders", 0);
      table.updateProperties().set("write.parquet.compression-codec", "zstd").commit();
      for (int i = 0; i < 4; i++) {
        int file = i;
        Stream<Record> rows =
            LongStream.range(0, 2_500_000)
                .mapToObj(
                    n ->
                        Warehouse.row(
                            ScanTables.ORDERS,
                            4 * n + file,
                            "a note that is long enough to outgrow the heap, number " + n));
        table.newAppend().appendFile(ScanTables.file(table, rows::iterator)).commit();
      }
      ScanFlow flow = ScanFlow.scan(warehouse).set("read-threads", 2);
      long fileSize =
          table.currentSnapshot().addedDataFiles(table.io()).iterator().next().fileSizeInBytes();
      flow.set("split-size", fileSize * 3 / 2 + " B");
      print("plain", new Sink(flow));
      print("keyed", new Sink(flow.set("split-key", "id").set("split-count", 200)));
    }

    private static void print(String name, Sink sink) {
      System.out.printf(
          "%s: %d rows in %s FlowFiles%n", name, sink.counter("Records Read"), sink.flowFiles);
    }
  }

  /** Manifests with statistics for 20 columns; planning never opens the data files they name. */
  static final class ManyFiles {
    public static void main(String[] args) {
      Warehouse warehouse = new Warehouse(Path.of(args[0]));
      Schema schema =
          new Schema(
              IntStream.rangeClosed(1, 20)
                  .mapToObj(id -> optional(id, "c" + id, Types.StringType.get()))
                  .toList());
      Table table = warehouse.create("orders", schema, PartitionSpec.unpartitioned(), Map.of());
      for (int manifest = 0; manifest < 20; manifest++) {
        AppendFiles append = table.newFastAppend();
        for (int i = 0; i < 5000; i++) {
          append.appendFile(file(table, manifest * 5000 + i));
        }
        append.commit();
      }
      ScanFlow list = new ScanFlow(ListIcebergSplits.class, warehouse).set("split-key", "c1");
      System.out.println(new Sink(list).flowFiles + " descriptors");
    }

    private static DataFile file(Table table, int n) {
      Map<Integer, Long> counts = new HashMap<>();
      Map<Integer, ByteBuffer> lower = new HashMap<>();
      Map<Integer, ByteBuffer> upper = new HashMap<>();
      for (int id = 1; id <= 20; id++) {
        counts.put(id, 1000L);
        lower.put(id, Conversions.toByteBuffer(Types.StringType.get(), "k" + (1_000_000 + n)));
        upper.put(id, Conversions.toByteBuffer(Types.StringType.get(), "k" + (1_050_000 + n)));
      }
      return DataFiles.builder(table.spec())
          .withPath(table.location() + "/data/" + new UUID(n, n) + ".parquet")
          .withFileSizeInBytes(100 << 20)
          .withMetrics(new Metrics(1_000_000L, counts, counts, counts, null, lower, upper))
          .build();
    }
  }

  /** Triggers a processor once, with sessions that count content where nifi-mock would keep it. */
  private static final class Sink {
    final AtomicInteger flowFiles = new AtomicInteger();
    final AtomicInteger mostOpen = new AtomicInteger();
    private final AtomicInteger open = new AtomicInteger();
    private final Map<String, Long> counters = new ConcurrentHashMap<>();

    Sink(ScanFlow flow) {
      Processor processor = flow.start().runner.getProcessor();
      processor.onTrigger(flow.runner.getProcessContext(), () -> new Session(processor));
      assertThat(flow.errors()).isEmpty();
    }

    long counter(String name) {
      return counters.get(name);
    }

    private final class Session extends MockProcessSession {
      Session(Processor processor) {
        super(new SharedSessionState(processor, new AtomicLong()), processor);
      }

      @Override
      public OutputStream write(FlowFile flowFile) {
        flowFiles.incrementAndGet();
        mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
        return new OutputStream() {
          @Override
          public void write(int value) {}

          @Override
          public void write(byte[] values, int offset, int length) {}

          @Override
          public void close() {
            open.decrementAndGet();
          }
        };
      }

      @Override
      public MockFlowFile write(FlowFile flowFile, OutputStreamCallback callback) {
        flowFiles.incrementAndGet();
        return super.write(flowFile, callback);
      }

      @Override
      public void adjustCounter(String name, long delta, boolean immediate) {
        counters.merge(name, delta, Long::sum);
      }
    }
  }
}
