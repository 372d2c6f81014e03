package io.icefloe.nifi.processors;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static io.icefloe.nifi.testing.Mutations.resultOrClearFailure;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Bytes;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.InMemoryFile;
import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.parquet.read.VectorizedRows;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.scan.state.ScanState;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.testing.ForeignFiles;
import io.icefloe.nifi.testing.Mutations;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damages the input of each parser that we wrote. Where the format has checksums, the outcome is
 * the right rows or a clear failure. Where it has none, a changed byte is simply another value, and
 * what must hold is that no row goes missing unnoticed. Nothing may hang or be retried.
 */
@Timeout(300)
@Tag("full")
class MutationTest {
  private final Mutations mutations = new Mutations(15);

  @TempDir Path folder;
  private PutFlow put;

  @BeforeEach
  void configure() {
    put = new PutFlow(folder);
  }

  @AfterEach
  void switchFastPathsOn() {
    System.clearProperty(FastPaths.PROPERTY);
  }

  @ParameterizedTest
  @CsvSource({
    "zstd, true, false",
    "uncompressed, true, false",
    "zstd, false, false",
    "zstd, false, true"
  })
  void parquetGivesTheRightRowsOrFails(String codec, boolean fast, boolean nested)
      throws IOException {
    System.setProperty(FastPaths.PROPERTY, Boolean.toString(fast));
    Schema schema =
        nested
            ? RandomRows.EVERY_TYPE
            : RandomRows.EVERY_TYPE.select("id", "flag", "text", "price", "twice");
    Table table =
        put.warehouse.create(
            "orders", schema, FLAT, Map.of("write.parquet.compression-codec", codec));
    DataFile file =
        new Writers(table, FileFormat.PARQUET).append(new RandomRows(1).rows(table.schema(), 300));

    assertRightOrRefused(file.path(), 250, () -> scanned(table));
  }

  @Test
  void avroDataFileGivesTheRightRowsOrFails() throws IOException {
    Table table =
        put.warehouse.create(
            "orders",
            RandomRows.EVERY_TYPE,
            FLAT,
            Map.of("write.avro.compression-codec", "snappy"));
    DataFile file =
        new Writers(table, FileFormat.AVRO).append(new RandomRows(1).rows(table.schema(), 300));

    // Snappy blocks have a checksum, and the header has none.
    assertRightOrRefused(file.path(), 200, () -> scanned(table).size());
  }

  @Test
  void orcDataFileGivesEveryRowOrFails() throws IOException {
    Table table = put.warehouse.create("orders", RandomRows.EVERY_TYPE, FLAT, Map.of());
    DataFile file =
        new Writers(table, FileFormat.ORC).append(new RandomRows(1).rows(table.schema(), 100));

    assertRightOrRefused(file.path(), 100, () -> scanned(table).size());
  }

  @Test
  void noBitOfAnOrcFooterChangesTheNumberOfRows() throws IOException {
    Table table =
        put.warehouse.create("orders", RandomRows.EVERY_TYPE.select("id"), FLAT, Map.of());
    Path file =
        ForeignFiles.local(
            new Writers(table, FileFormat.ORC)
                .append(new RandomRows(1).rows(table.schema(), 100))
                .path());
    byte[] sound = Files.readAllBytes(file);

    for (int bit = 0; bit < 8 * 160; bit++) {
      byte[] damaged = sound.clone();
      damaged[sound.length - 1 - bit / 8] ^= (byte) (1 << bit % 8);
      Files.write(file, damaged);
      assertThat(resultOrClearFailure(() -> scanned(table).size()).orElse(100))
          .as("bit %d", bit)
          .isEqualTo(100);
    }
  }

  @Test
  void manifestsAndDeleteFilesGiveTheRightRowsOrFail() throws IOException {
    put.create(FLAT, 2);
    put.put("1,eu,a", "2,eu,b");
    put.set("write-mode", "UPSERT", "key-columns", "id").put("2,us,c");
    Table table = put.table();
    Snapshot current = table.currentSnapshot();

    assertRightOrRefused(
        current.addedDeleteFiles(table.io()).iterator().next().path(), 70, () -> scanned(table));
    assertManifestRightOrRefused(current.manifestListLocation());
    for (ManifestFile manifest : current.allManifests(table.io())) {
      assertManifestRightOrRefused(manifest.path());
    }
  }

  /**
   * Avro's deflate blocks have no checksum, so a byte that changes in place there can be another
   * value.
   */
  private void assertManifestRightOrRefused(String location) throws IOException {
    byte[] sound = Files.readAllBytes(ForeignFiles.local(location));
    byte[] sync = Arrays.copyOfRange(sound, sound.length - 16, sound.length);
    int blocks = Bytes.indexOf(sound, sync) + sync.length;
    assertRightOrRefused(
        location,
        100,
        damaged -> damaged.length == sound.length && Arrays.mismatch(sound, damaged) >= blocks,
        () -> scanned(put.table()));
  }

  @Test
  void metadataFileIsLoadedOrNamed() throws IOException {
    put.create(PutFlow.BY_ID, 2);
    put.put("1,eu,a");
    byte[] sound = Files.readAllBytes(put.root().resolve("metadata/v2.metadata.json"));

    assertSomeAreRefused(
        sound, 1000, content -> MetadataFile.read(new InMemoryFile("v2.metadata.json", content)));
  }

  @ParameterizedTest
  @CsvSource({"APPEND, .json", "APPEND, .avro", "UPSERT, .avro"})
  void stagedGroupIsCommittedWholeOrNotAtAll(String mode, String extension) throws IOException {
    put.create(FLAT, 2);
    put.set("batch-by", "FRAGMENTS", "write-mode", mode);
    if (mode.equals("UPSERT")) {
      put.set("key-columns", "id");
    }
    for (int group = 0; group < 15; group++) {
      List<Path> before = put.files("_nifi");
      put.fragment("g" + group, 0, 2, json(2 * group + ",eu,a"));
      put.run();
      Path staged =
          put.files("_nifi").stream()
              .filter(f -> !before.contains(f) && f.toString().endsWith(extension))
              .findFirst()
              .orElseThrow();
      Files.write(staged, mutations.of(Files.readAllBytes(staged)));
      put.fragment("g" + group, 1, 2, json(2 * group + 1 + ",eu,a"));
      put.run();

      put.runner.assertQueueEmpty();
      put.errors().forEach(Mutations::assertClear);
      List<String> own = List.of(2 * group + ",eu,a", 2 * group + 1 + ",eu,a");
      assertThat(put.rows().stream().filter(own::contains)).hasSize(2 * put.out("success").size());
    }
  }

  @Test
  void avroInputGivesEveryRecordOrFails() {
    InputRig rig = new InputRig(folder).table("id long; note string");
    var schema =
        InputRig.avroSchema("{'name':'id','type':'long'},{'name':'note','type':['null','string']}");
    var records =
        LongStream.range(0, 20)
            .mapToObj(id -> new GenericRecordBuilder(schema).set("id", id).set("note", "n").build())
            .toList();
    byte[] sound = InputRig.avroFile(schema, CodecFactory.nullCodec(), records);

    for (int i = 0; i < 300; i++) {
      byte[] content = mutations.of(sound);
      InputRig.Outcome outcome = rig.put(content);
      if (outcome.fault() != null) {
        assertThat(outcome.fault().isTemporary()).isFalse();
        Mutations.assertClear(outcome.error());
      } else {
        // Content that is cut exactly after its header is a sound file with no records.
        assertThat(outcome.rows().size()).isIn(20, content.length < sound.length ? 0 : 20);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,note\n1,\"a, b\"\n2,c\n",
        "[{\"id\":1,\"note\":\"a\"},null,{\"id\":2,\"note\":null}]"
      })
  void textInputGivesRecordsOrAClearFailure(String sound) {
    InputRig rig = new InputRig(folder).table("id long; note string");
    InputRig reading = sound.startsWith("[") ? rig.json() : rig.csv();

    assertSomeAreRefused(
        sound.getBytes(UTF_8),
        200,
        content -> {
          InputRig.Outcome outcome = reading.put(content);
          if (outcome.fault() != null) {
            throw outcome.fault();
          }
          return outcome;
        });
  }

  @Test
  void descriptorIsFetchedOrRefused() {
    ScanTables.orders(put.warehouse, "orders", 2);
    MockFlowFile listed =
        new ScanFlow(ListIcebergSplits.class, put.warehouse).set("split-key", "id").run().get(0);
    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, put.warehouse);

    for (int i = 0; i < 250; i++) {
      fetch.runner.enqueue(mutations.of(listed.toByteArray()));
      List<MockFlowFile> rows = fetch.run();

      fetch.runner.assertQueueEmpty();
      fetch
          .routed("failure")
          .forEach(failed -> Mutations.assertClear(failed.getAttribute("iceberg.error")));
      if (fetch.routed("failure").isEmpty()) {
        assertThat(ScanFlow.ids(rows)).isEqualTo(ScanTables.ids(0, 20));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NOT (id BETWEEN 1 AND 20 OR text LIKE 'a!_%' ESCAPE '!') AND born >= DATE '2024-02-29' AND price IN (1.5, -2e3)",
        "{\"logicalType\":\"OR\",\"sub\":[{\"field\":\"wall\",\"operator\":\">=\",\"threshold\":\"2024-03-01 10:00:00\"}]}"
      })
  void filterIsBoundOrRefused(String sound) {
    assertThat(Scans.filter(sound, RandomRows.EVERY_TYPE).fieldIds()).isNotEmpty();

    assertSomeAreRefused(
        sound.getBytes(UTF_8),
        1000,
        text -> Scans.filter(new String(text, UTF_8), RandomRows.EVERY_TYPE).pruning());
  }

  @Test
  void storedStateAndScanNumbersAreParsedOrRefused() {
    ScanTables.orders(put.warehouse, "orders", 1);
    ScanFlow scan = ScanFlow.scan(put.warehouse).set("scan-mode", "CHANGELOG");
    String number = scan.run().get(0).getAttribute("iceberg.changelog.order");
    String state =
        Iterables.getOnlyElement(
            scan.state(org.apache.nifi.components.state.Scope.CLUSTER).values());

    assertSomeAreRefused(
        state.getBytes(UTF_8), 500, text -> ScanState.parse(new String(text, UTF_8)));
    assertSomeAreRefused(
        number.getBytes(UTF_8), 200, text -> ScanNumber.parse(new String(text, UTF_8), "it"));
  }

  private void assertSomeAreRefused(byte[] sound, int tries, Function<byte[], Object> parser) {
    long refused =
        Stream.generate(() -> mutations.of(sound))
            .limit(tries)
            .filter(content -> resultOrClearFailure(() -> parser.apply(content)).isEmpty())
            .count();
    assertThat(refused).isBetween(1L, tries - 1L);
  }

  private <T> void assertRightOrRefused(CharSequence location, int tries, Callable<T> read)
      throws IOException {
    assertRightOrRefused(location, tries, damaged -> false, read);
  }

  /** Damage that is {@code undetectable} must still end in a result or a clear failure. */
  private <T> void assertRightOrRefused(
      CharSequence location, int tries, Predicate<byte[]> undetectable, Callable<T> read)
      throws IOException {
    Path file = ForeignFiles.local(location);
    byte[] sound = Files.readAllBytes(file);
    T right = resultOrClearFailure(read).orElseThrow();
    int refused = 0;
    for (int i = 0; i < tries; i++) {
      byte[] damaged = mutations.of(sound);
      Files.write(file, damaged);
      Optional<T> result = resultOrClearFailure(read);
      if (!undetectable.test(damaged)) {
        assertThat(result.orElse(right))
            .as("%s, damaged at byte %d of %d", file, Arrays.mismatch(sound, damaged), sound.length)
            .isEqualTo(right);
      }
      refused += result.isEmpty() ? 1 : 0;
    }
    Files.write(file, sound);
    assertThat(refused).isPositive();
  }

  /** Takes the fast path where it can, as a scan does. */
  private static List<Object> scanned(Table table) throws IOException {
    List<Object> rows = new ArrayList<>();
    OutputFormat avro =
        OutputFormat.avro(OutputColumns.parse(null, table.schema()), TypeMapping.NATIVE);
    try (RowReader general = new RowReader(table, table.schema(), RowFilter.ALL)) {
      for (DataFileTask part : Scans.parts(table, Expressions.alwaysTrue())) {
        try (VectorizedRows fast =
            new VectorizedReader(RowFilter.ALL, general, avro).open(part, () -> {})) {
          if (fast == null) {
            Scans.list(general.read(part)).forEach(row -> rows.add(RandomRows.comparable(row)));
          } else {
            for (Supplier<Record> row = fast.record(table.schema()); fast.next(); ) {
              rows.add(RandomRows.comparable(row.get()));
            }
          }
        }
      }
    }
    return rows;
  }
}
