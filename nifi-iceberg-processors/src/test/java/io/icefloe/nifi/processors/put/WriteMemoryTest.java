package io.icefloe.nifi.processors.put;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.testing.SmallHeap;
import io.icefloe.nifi.testing.Warehouse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.io.InputStreamCallback;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PutIceberg and compaction at their default settings, in a 512 MB heap. */
@Tag("full")
class WriteMemoryTest {
  @TempDir Path folder;

  @Test
  void twoThousandPartitionsGetOneFileEach() throws Exception {
    Table table = create(1, "parquet");

    put(20_000, 2_000, 8, 0);

    assertThat(files(table)).hasSize(2_000).allMatch(file -> file.recordCount() == 10);
    assertHoldsIds(table, 20_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void threeHundredColumnsOfDistinctValuesFit(String format) throws Exception {
    Table table = create(298, format);

    put(100_000, 3, 4, 0);

    assertThat(files(table)).hasSize(3);
    assertHoldsIds(table, 100_000);
  }

  @Test
  void aFlowFileOfFiveGigabytesFits() throws Exception {
    Table table = create(1, "parquet");

    String output = put(1_350_000, 10, 400, 3_200);

    assertThat(Long.parseLong(output.replaceFirst("(?s).*read (\\d+) bytes.*", "$1")))
        .isGreaterThan(5L << 30);
    assertThat(files(table)).hasSize(10);
    assertHoldsIds(table, 1_350_000);
  }

  @Test
  void aSortedCompactionOfMoreRowsThanTheHeapHoldsFits() throws Exception {
    Table table = create(1, "parquet");
    // Several files, since compaction leaves a single one alone.
    table.updateProperties().set("write.target-file-size-bytes", "30000000").commit();
    put(700_000, 1, 100, 800);
    table.refresh();
    table.updateProperties().remove("write.target-file-size-bytes").commit();
    table.replaceSortOrder().desc("id").commit();

    SmallHeap.run(Compact.class, folder.toString());

    assertThat(new MaintainFlow(folder).dataFiles())
        .singleElement()
        .matches(file -> file.sortOrderId() == 1);
    assertHoldsIds(table, 700_000);
  }

  private Table create(int textColumns, String format) {
    List<Types.NestedField> columns = new ArrayList<>();
    columns.add(optional(1, "id", Types.LongType.get()));
    columns.add(optional(2, "part", Types.IntegerType.get()));
    for (int i = 0; i < textColumns; i++) {
      columns.add(optional(3 + i, "text" + i, Types.StringType.get()));
    }
    Schema schema = new Schema(columns);
    Map<String, String> properties =
        Map.of(
            "write.format.default",
            format,
            "write.parquet.compression-codec",
            "zstd",
            "write.orc.compression-codec",
            "snappy");
    return new Warehouse(folder)
        .create(
            "orders",
            schema,
            PartitionSpec.builderFor(schema).identity("part").build(),
            properties);
  }

  private String put(int rows, int partitions, int randomBytes, int padding) throws Exception {
    String output =
        SmallHeap.run(
            Put.class, "" + folder, "" + rows, "" + partitions, "" + randomBytes, "" + padding);
    output.lines().filter(line -> line.startsWith("Wrote")).forEach(System.out::println);
    return output;
  }

  private static List<DataFile> files(Table table) {
    table.refresh();
    List<DataFile> files = new ArrayList<>();
    Closing.forEach(table.newScan().planFiles(), task -> files.add(task.file()));
    return files;
  }

  private static void assertHoldsIds(Table table, long count) {
    LongSummaryStatistics ids = new LongSummaryStatistics();
    Closing.forEach(
        IcebergGenerics.read(table).select("id").build(), row -> ids.accept((Long) row.get(0)));
    assertThat(ids.getCount()).isEqualTo(count);
    assertThat(ids.getSum()).isEqualTo(count * (count - 1) / 2);
  }

  /** Rewrites the table's one file. */
  static final class Compact {
    public static void main(String[] args) {
      new MaintainFlow(Path.of(args[0])).set("min-input-files", "1").run("COMPACT");
    }
  }

  /** Sends one FlowFile whose content is made as it is read; the mock would hold it in memory. */
  static final class Put {
    private static long bytesRead;

    public static void main(String[] args) {
      Warehouse warehouse = new Warehouse(Path.of(args[0]));
      Schema schema = warehouse.load("orders").schema();
      TestRunner runner = TestRunners.newTestRunner(PutIceberg.class);
      Runners.register(runner, warehouse);
      runner.setProperty("table-name", "orders");
      runner.run(1, false);
      runner.enqueue(
          new MockFlowFile(1_000) {
            @Override
            public long getSize() {
              return 6L << 30;
            }
          });

      Processor processor = runner.getProcessor();
      processor.onTrigger(
          runner.getProcessContext(),
          () -> streaming(runner.getProcessSessionFactory().createSession(), schema, args));

      runner
          .getFlowFilesForRelationship("failure")
          .forEach(f -> System.out.println(f.getAttributes()));
      runner.assertAllFlowFilesTransferred("success", 1);
      Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
      System.out.printf(
          "Wrote %s rows of %d columns to %s partitions: read %d bytes; the JVM took %d s, %d s of CPU%n",
          args[1],
          schema.columns().size(),
          args[2],
          bytesRead,
          ManagementFactory.getRuntimeMXBean().getUptime() / 1000,
          cpu.toSeconds());
    }

    private static ProcessSession streaming(ProcessSession real, Schema schema, String[] args) {
      return (ProcessSession)
          Proxy.newProxyInstance(
              Put.class.getClassLoader(),
              new Class<?>[] {ProcessSession.class},
              (proxy, method, arguments) -> {
                if (!method.getName().equals("read")) {
                  try {
                    return method.invoke(real, arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                }
                InputStream content =
                    new SequenceInputStream(Iterators.asEnumeration(chunks(schema, args)));
                if (arguments[arguments.length - 1] instanceof InputStreamCallback callback) {
                  callback.process(content);
                  return null;
                }
                return content;
              });
    }

    private static Iterator<InputStream> chunks(Schema schema, String[] args) throws IOException {
      long rows = Long.parseLong(args[1]);
      int partitions = Integer.parseInt(args[2]);
      byte[] noise = new byte[Integer.parseInt(args[3])];
      String padding = "x".repeat(Integer.parseInt(args[4]));
      SplittableRandom random = new SplittableRandom(1);
      GenericData.Record row = new GenericData.Record(AvroSchemaUtil.convert(schema, "row"));
      ByteArrayOutputStream buffer = new ByteArrayOutputStream();
      DataFileWriter<Object> avro =
          new DataFileWriter<>(new GenericDatumWriter<>())
              .create(row.getSchema(), buffer, new byte[16]);
      bytesRead = 0;
      return new AbstractIterator<>() {
        private long id;

        @Override
        protected InputStream computeNext() {
          if (id == rows) {
            return endOfData();
          }
          try {
            for (long end = Math.min(id + 100, rows); id < end; id++) {
              row.put(0, id);
              row.put(1, (int) (id % partitions));
              for (int column = 2; column < schema.columns().size(); column++) {
                random.nextBytes(noise);
                row.put(column, HexFormat.of().formatHex(noise) + padding);
              }
              avro.append(row);
            }
            avro.flush();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          bytesRead += buffer.size();
          InputStream chunk = new ByteArrayInputStream(buffer.toByteArray());
          buffer.reset();
          return chunk;
        }
      };
    }
  }
}
