package io.icefloe.nifi.sandbox.runtimes;

import static io.icefloe.nifi.flow.Kind.MAINTAIN_ICEBERG;
import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;
import static io.icefloe.nifi.sandbox.Sandbox.onTable;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Components;
import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.S3Server;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.catalog.HadoopCluster;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import io.icefloe.nifi.sandbox.nifi.Platform;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Puts every component of the built NAR to work in a NiFi on the JDK in {@code sandbox.home}. */
@Tag("runtimes")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PlatformChecks {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "note", Types.StringType.get()),
          optional(3, "amount", Types.DecimalType.of(20, 2)),
          optional(4, "ratio", Types.DoubleType.get()),
          optional(5, "paid", Types.BooleanType.get()),
          optional(6, "day", Types.DateType.get()),
          optional(7, "seen", Types.TimestampType.withZone()),
          optional(8, "bytes", Types.BinaryType.get()));
  private static final int ROWS = 2000;
  private static final String LAST = "Last step";

  private Sandbox sandbox;
  private HiveCatalog catalog;

  abstract Platform platform(Path jdk);

  NiFi nifi() {
    return sandbox.nifi();
  }

  /** A version, as the running NiFi reports it. */
  String reported(String version) {
    return sandbox.nifi().rest().get("/system-diagnostics").findValue(version).asText();
  }

  @BeforeAll
  void boot() throws IOException {
    Platform platform = platform(Path.of(System.getProperty("sandbox.home")));
    sandbox = Sandbox.start(Scratch.folder(getClass().getSimpleName()), platform);
    catalog = sandbox.metastore().catalog();
  }

  @AfterEach
  void logHasNoFault() throws IOException {
    assertThat(sandbox.nifi().loggedFaults()).as("%s", sandbox.nifi().log()).isEmpty();
  }

  @AfterAll
  void shutDown() {
    if (sandbox != null) {
      sandbox.close();
    }
  }

  @Test
  void everyComponentIsOnOffer() throws IOException {
    assertThat(Components.offeredBy(sandbox.nifi())).hasSameElementsAs(Components.declared());
  }

  @Test
  void shippedFlowListsFetchesAndOverwrites() throws IOException {
    create("shipped.source", rows(0, ROWS, "new"));
    Table target = create("shipped.target", rows(0, 10, "old"));

    Group group =
        Definition.shipped("cluster-copy.json")
            .set("metastore.uri", sandbox.metastore().uri())
            .table("source", "shipped")
            .table("target", "shipped")
            .uploadTo(sandbox.nifi())
            .enable()
            .start();
    group.await("the target is replaced", () -> Tables.snapshots(catalog, name(target)) == 2);
    group.stop();

    Rows.requireSame("target", rows(0, ROWS, "new"), Rows.of(target));
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, zstd", "PARQUET, snappy", "ORC, zlib", "AVRO, gzip"})
  void fileFormatIsWrittenAndScannedIntoAHadoopCatalog(FileFormat format, String codec)
      throws IOException {
    String namespace = "with_" + codec;
    Table source = create(namespace + ".source", rows(0, ROWS, "a"));
    Table middle = create(namespace + ".middle", List.of());
    String key = "write.%s.compression-codec".formatted(format).toLowerCase(Locale.ROOT);
    middle.updateProperties().set(key, codec).commit();
    Path folder = sandbox.folder().resolve(namespace);
    Flow flow = new Flow(namespace);
    Service hive = sandbox.metastore().catalogService(flow);
    Service hadoop =
        flow.service("Folder", Kind.HADOOP_CATALOG).set("warehouse-path", folder.toString());
    TableIdentifier end = TableIdentifier.of(Warehouse.NAMESPACE, "end");

    run(
        flow,
        onTable(flow, "Scan", SCAN_ICEBERG, hive, name(source), Cell.at(0, 0)),
        onTable(flow, "Put", PUT_ICEBERG, hive, name(middle), Cell.at(0, 1))
            .set("file-format", format.name()),
        onTable(flow, "Scan again", SCAN_ICEBERG, hive, name(middle), Cell.at(0, 2))
            .set("filter", "id >= 500"),
        onTable(flow, LAST, PUT_ICEBERG, hadoop, end, Cell.at(0, 3)).set("create-table", "true"));

    Rows.requireSame("middle", rows(0, ROWS, "a"), Rows.of(middle));
    assertThat(middle.currentSnapshot().addedDataFiles(middle.io()))
        .map(DataFile::format)
        .containsOnly(format);
    Rows.requireSame("end", rows(500, ROWS, "a"), Rows.of(new Warehouse(folder).load("end")));
  }

  @Test
  void rowsPassThroughS3() throws IOException {
    Table source = create("by_s3.source", rows(0, ROWS, "a"));
    Table target = create("by_s3.target", List.of());
    TableIdentifier middle = TableIdentifier.of("on_s3", "middle");
    try (S3Server s3 = new S3Server(sandbox.folder().resolve("s3")).start()) {
      Flow flow = new Flow("S3");
      Service hive =
          sandbox
              .metastore()
              .catalogService(flow)
              .set("warehouse-location", S3Server.BUCKET)
              .set("storage-service", s3.storageService(flow));

      run(
          flow,
          onTable(flow, "Scan", SCAN_ICEBERG, hive, name(source), Cell.at(0, 0)),
          onTable(flow, "Put", PUT_ICEBERG, hive, middle, Cell.at(0, 1))
              .set("create-table", "true"),
          onTable(flow, "Scan again", SCAN_ICEBERG, hive, middle, Cell.at(0, 2)),
          onTable(flow, LAST, PUT_ICEBERG, hive, name(target), Cell.at(0, 3)));
    }

    assertThat(catalog.loadNamespaceMetadata(middle.namespace()))
        .containsEntry("location", "s3://lake/on_s3.db");
    Rows.requireSame("target", rows(0, ROWS, "a"), Rows.of(target));
  }

  @Test
  void rowsPassThroughNiFisOwnRecordWriterAndReader() throws IOException {
    Table source = create("records.source", rows(0, ROWS, "a"));
    Table target = create("records.target", List.of());
    Flow flow = new Flow("Records");
    Service hive = sandbox.metastore().catalogService(flow);

    run(
        flow,
        onTable(flow, "Scan", SCAN_ICEBERG, hive, name(source), Cell.at(0, 0))
            .set(
                "record-writer", flow.service("Out", Kind.CSV_WRITER).set("CSV Format", "rfc-4180"))
            .set("columns", "id, note, amount, ratio, paid, day, seen")
            .set("type-mapping", "TEXT_TIMES"),
        onTable(flow, LAST, PUT_ICEBERG, hive, name(target), Cell.at(0, 1))
            .set("record-reader", Inbox.reader(flow, "In")));

    Rows.requireSame("target", withoutBytes(rows(0, ROWS, "a")), withoutBytes(Rows.of(target)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "JSON", "PARQUET"})
  void rowsPassThroughABuiltInFormat(String format) throws IOException {
    String namespace = "as_" + format.toLowerCase(Locale.ROOT);
    Table source = create(namespace + ".source", rows(0, ROWS, "a"));
    Table target = create(namespace + ".target", List.of());
    Flow flow = new Flow(format);
    Service hive = sandbox.metastore().catalogService(flow);

    run(
        flow,
        onTable(flow, "Scan", SCAN_ICEBERG, hive, name(source), Cell.at(0, 0))
            .set("output-format", format),
        onTable(flow, LAST, PUT_ICEBERG, hive, name(target), Cell.at(0, 1))
            .set("content-format", format));

    Rows.requireSame("target", rows(0, ROWS, "a"), Rows.of(target));
  }

  @Test
  void nullBetweenJsonRecordsCostsNoRow() throws IOException {
    Table target = create("nulls.target", List.of());
    Flow flow = new Flow("Nulls");
    Service hive = sandbox.metastore().catalogService(flow);
    // The sandbox's NiFi 2 has no GenerateFlowFile, so the JSON is scanned out of a table as it is.
    String json = "[{\"id\":1},null,{\"id\":2},{\"id\":3}]";
    Table source =
        create(
            "nulls.source", List.of(Arrays.asList(1L, json, null, null, null, null, null, null)));
    Service verbatim =
        flow.service("Out", Kind.CSV_WRITER)
            .set("Include Header Line", "false")
            .set("Value Separator", "|")
            .set("Quote Character", "'");
    run(
        flow,
        onTable(flow, "Scan", SCAN_ICEBERG, hive, name(source), Cell.at(0, 0))
            .set("record-writer", verbatim)
            .set("columns", "note"),
        onTable(flow, LAST, PUT_ICEBERG, hive, name(target), Cell.at(0, 1))
            .set("record-reader", flow.service("In", Kind.JSON_READER)));

    assertThat(Rows.of(target)).map(row -> row.get(0)).containsExactlyInAnyOrder(1L, 2L, 3L);
  }

  @Test
  void upsertIsAppliedAndCompacted() throws IOException {
    Table source = create("upsert.source", rows(500, ROWS, "new"));
    Table target = create("upsert.target", rows(0, 1000, "old"));
    Flow flow = new Flow("Upsert");
    Service hive = sandbox.metastore().catalogService(flow);

    run(
        flow,
        onTable(flow, "Scan", SCAN_ICEBERG, hive, name(source), Cell.at(0, 0)),
        onTable(flow, "Upsert", PUT_ICEBERG, hive, name(target), Cell.at(0, 1))
            .set("write-mode", "UPSERT")
            .set("key-columns", "id"),
        onTable(flow, LAST, MAINTAIN_ICEBERG, hive, name(target), Cell.at(0, 2))
            .set("min-input-files", "2"));

    Rows.requireSame(
        "target",
        Stream.concat(rows(0, 500, "old").stream(), rows(500, ROWS, "new").stream()).toList(),
        Rows.of(target));
    assertThat(target.snapshots()).map(Snapshot::operation).contains("overwrite", "replace");
  }

  @Test
  void listedTableIsChangedByAStatementRoutedAndLoadedForLookUps() throws IOException {
    Table source = create("listed.source", rows(0, ROWS, "a"));
    Flow flow = new Flow("Listed");
    Service hive = sandbox.metastore().catalogService(flow);
    // It becomes enabled only once it has read the table.
    flow.service("Look-up", Kind.ICEBERG_LOOKUP)
        .set("catalog-service", hive)
        .set("catalog-namespace", "listed")
        .set("table-name", "source")
        .set("key-columns", "id");
    Processor list =
        flow.processor("List", Kind.LIST_ICEBERG_TABLES, Cell.at(0, 0))
            .set("catalog-service", hive)
            .set("catalog-namespace", "listed");
    Processor delete =
        flow.processor("Delete", Kind.EXECUTE_ICEBERG_STATEMENT, Cell.at(0, 1))
            .set("catalog-service", hive)
            .set("statement", "DELETE FROM IDENTIFIER(:target) WHERE id >= 500")
            .set("target", "${iceberg.namespace}.${iceberg.table}");
    flow.collect(list, "failure", Cell.at(1, 0));
    flow.collect(delete, "failure", Cell.at(1, 1));

    run(
        flow,
        list,
        delete,
        onTable(flow, "Scan", SCAN_ICEBERG, hive, name(source), Cell.at(0, 2)),
        onTable(
                flow,
                LAST,
                PUT_ICEBERG,
                hive,
                TableIdentifier.of("routed", "half${iceberg.route:divide(250)}"),
                Cell.at(0, 3))
            .set("route-field", "id")
            .set("create-table", "true")
            .set("sort-by", "id"));

    Rows.requireSame("source", rows(0, 500, "a"), Rows.of(source));
    Rows.requireSame(
        "half1",
        rows(250, 500, "a"),
        Rows.of(catalog.loadTable(TableIdentifier.of("routed", "half1"))));
  }

  @Test
  void tableOnHdfsIsScannedAndWritten() throws IOException {
    try (HadoopCluster cluster = HadoopCluster.plain()) {
      HiveCatalog judge = cluster.metastore().catalog(cluster.byDynamicProperties());
      TableIdentifier source = TableIdentifier.of("hdfs", "source");
      TableIdentifier target = TableIdentifier.of("hdfs", "target");
      Tables.create(judge, source, SCHEMA, rows(0, ROWS, "a"));
      Flow flow = new Flow("HDFS");
      Service hive = flow.service("Hive metastore", Kind.HIVE_CATALOG);
      cluster.byShortcut().forEach(hive::set);

      run(
          flow,
          onTable(flow, "Scan", SCAN_ICEBERG, hive, source, Cell.at(0, 0)),
          onTable(flow, LAST, PUT_ICEBERG, hive, target, Cell.at(0, 1))
              .set("create-table", "true"));

      assertThat(judge.loadTable(target).location()).startsWith(HadoopCluster.WAREHOUSE);
      Rows.requireSame("target", rows(0, ROWS, "a"), Rows.of(judge.loadTable(target)));
    }
  }

  /** Joins the steps in a row, and runs them until a FlowFile has come out of the last. */
  private void run(Flow flow, Processor... steps) {
    for (int step = 1; step < steps.length; step++) {
      flow.connect(steps[step - 1], "success", steps[step]);
    }
    flow.collect(steps[steps.length - 1], "success", Cell.at(0, steps.length));
    Group group = sandbox.nifi().upload(flow).enable().start();
    group.await(flow.name() + " has run", () -> group.queued(LAST, "success") >= 1);
    group.stop();
  }

  private Table create(String name, List<List<Object>> rows) throws IOException {
    return Tables.create(catalog, TableIdentifier.parse(name), SCHEMA, rows);
  }

  private static TableIdentifier name(Table table) {
    // A table's own name starts with that of its catalog.
    return TableIdentifier.parse(table.name().split("\\.", 2)[1]);
  }

  private static List<List<Object>> rows(int from, int to, String note) {
    return IntStream.range(from, to).mapToObj(id -> row(id, note)).toList();
  }

  private static List<Object> row(int id, String note) {
    if (id % 10 == 0) {
      return Arrays.asList((long) id, null, null, null, null, null, null, null);
    }
    return List.of(
        (long) id,
        note + ", größer 表 " + id,
        BigDecimal.valueOf(id * 1_000_003L, 2),
        id / 7.0,
        id % 2 == 0,
        LocalDate.of(1969, 12, 1).plusDays(id),
        LocalDateTime.of(2024, 3, 1, 0, 0).plusNanos(id * 1_001_000L).atOffset(ZoneOffset.UTC),
        ByteBuffer.wrap(new byte[] {(byte) id, 0, -1}));
  }

  private static List<List<Object>> withoutBytes(List<List<Object>> rows) {
    return rows.stream().map(row -> row.subList(0, row.size() - 1)).toList();
  }
}
