package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.icefloe.nifi.convert.SizeLimits;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.Verification;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.SmallHeap;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.csv.CSVReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is past a limit is refused alone, and what is within them fits in a 512 MB heap. */
class SizeLimitsTest {
  private static final int MB = 1 << 20;

  @TempDir Path folder;

  @Test
  void writeMemoryAboveTheHeapIsReportedBeforeItIsUsed() {
    PutFlow put = new PutFlow(folder).set("write-memory", "1000 GB");
    put.create(FLAT, 2);

    assertThat(Verification.steps(put.runner).get(0)).startsWith("FAILED Write Memory");
    put.put("1,eu,a");
    assertThat(put.warnings()).singleElement().asString().contains("Write Memory is 1024000 MB");
  }

  @Test
  void keyPastItsLimitIsRefusedThoughSuchAValueIsFineElsewhere() {
    PutFlow put = new PutFlow(folder).set("write-mode", "UPSERT", "key-columns", "id");
    put.create(FLAT, 2);
    String row = "1,eu," + "x".repeat((int) SizeLimits.KEY + 1);
    put.put(row);

    assertThat(put.set("key-columns", "note").refuse(json(row)))
        .contains("a key is larger than the limit of");
  }

  @Test
  void groupKeepsOneCountOfItsBadRecordsHoweverManyFragmentsHaveSome() {
    PutFlow put = new PutFlow(folder).set("batch-by", "FRAGMENTS", "max-invalid-records", "10");
    put.create(FLAT, 2);
    IntStream.range(0, 11).forEach(i -> put.fragment("g", i, 20, json(i + ",eu,a", "bad,eu,a")));

    put.run();

    put.runner.assertTransferCount("staged", 10);
    assertThat(put.errors())
        .singleElement()
        .asString()
        .contains("more records are bad than the 10");
    assertThat(put.files("_nifi"))
        .filteredOn(file -> file.getParent().endsWith("flags"))
        .hasSize(2);
  }

  @Test
  @Tag("full")
  void largeValuesInASmallHeap() throws Exception {
    assertThat(SmallHeap.run(Large.class, folder.toString())).contains("all held");
  }

  /** The JVM that runs this exits at any OutOfMemoryError, caught or not. */
  static final class Large {
    public static void main(String[] args) {
      Path folder = Path.of(args[0]);
      for (String reader : List.of("json", "csv", "avro", "JSON", "CSV")) {
        refusesAlone(folder.resolve(reader + reader.hashCode()), reader);
      }
      for (String format : List.of("PARQUET", "ORC", "AVRO")) {
        writesAndReads(folder.resolve(format + "1"), format, format.equals("ORC") ? 600 : 100, MB);
        writesAndReads(folder.resolve(format + "15"), format, 40, 15 * MB);
      }
      for (String filler : List.of("{},", "1,", " ")) {
        ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, new Warehouse(folder));
        fetch.runner.enqueue(
            "{\"version\":1,\"files\":[" + filler.repeat(30 * MB / filler.length()) + "{}]}");
        fetch.run();
        fetch.runner.assertAllFlowFilesTransferred("failure", 1);
      }
      System.out.println("all held");
    }

    /** {@code reader} is in capitals for a built-in text format. */
    private static void refusesAlone(Path folder, String reader) {
      PutFlow put = new PutFlow(folder);
      put.create(FLAT, 2);
      if (reader.equals("csv")) {
        Runners.enable(put.runner, "record-reader", new CSVReader());
      } else if (!reader.equals("json")) {
        put.set("content-format", reader.toUpperCase(Locale.ROOT))
            .runner
            .removeProperty(InputProperties.READER);
      }
      for (int size : new int[] {1, 60 * MB, 18 * MB, 2}) {
        String note = "x".repeat(size);
        put.runner.enqueue(
            switch (reader.toLowerCase(Locale.ROOT)) {
              case "json" -> ("{\"id\":1,\"note\":\"" + note + "\"}").getBytes(UTF_8);
              case "csv" -> ("id,note\n1," + note + "\n").getBytes(UTF_8);
              default -> avro(1, note);
            });
      }
      put.run();
      assertThat(put.errors())
          .hasSize(2)
          .allMatch(error -> error.contains("larger than the limit of"));
      assertThat(put.rows()).containsExactlyInAnyOrder("1,null,x", "1,null,xx");
    }

    private static void writesAndReads(Path folder, String format, int rows, int size) {
      PutFlow put = new PutFlow(folder).set("file-format", format);
      put.runner.removeProperty(InputProperties.READER);
      put.warehouse.create(
          "orders", PutFlow.ORDERS, FLAT, Map.of("write.parquet.compression-codec", "zstd"));
      put.runner.enqueue(avro(rows, "x".repeat(size)));
      put.run();
      assertThat(put.errors()).isEmpty();
      Table table = put.table();
      long[] characters = {0};
      try (RowReader reader = new RowReader(table, table.schema(), RowFilter.ALL)) {
        for (DataFileTask part : Scans.parts(table, Expressions.alwaysTrue())) {
          Closing.forEach(
              reader.read(part), row -> characters[0] += ((String) row.get(2)).length());
        }
      }
      assertThat(characters[0]).isEqualTo((long) rows * size);
    }

    /** Each row's note differs in its first characters, so that no dictionary makes them small. */
    private static byte[] avro(int rows, String note) {
      var schema =
          InputRig.avroSchema("{'name':'id','type':'long'},{'name':'note','type':'string'}");
      IntFunction<String> notes = id -> rows == 1 ? note : "%04d".formatted(id) + note.substring(4);
      return InputRig.avroFile(
          schema,
          CodecFactory.zstandardCodec(1),
          Lists.transform(
              IntStream.range(0, rows).boxed().toList(),
              id ->
                  new GenericRecordBuilder(schema)
                      .set("id", 1L + id)
                      .set("note", notes.apply(id))
                      .build()));
    }
  }
}
