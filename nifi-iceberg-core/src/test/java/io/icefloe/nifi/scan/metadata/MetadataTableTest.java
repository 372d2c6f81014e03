package io.icefloe.nifi.scan.metadata;

import static io.icefloe.nifi.testing.Scans.text;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.scan.read.FieldResolver;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MetadataTableTest {
  private static final Schema SCHEMA =
      new Schema(required(1, "id", Types.LongType.get()), optional(2, "day", Types.DateType.get()));
  private static final LocalDate DAY = LocalDate.of(2024, 3, 1);

  @TempDir Path folder;
  private Table table;
  private Writers writers;

  @BeforeEach
  void createTable() {
    table = new Warehouse(folder).create("t", SCHEMA, PartitionSpec.unpartitioned(), Scans.V2);
    writers = new Writers(table, FileFormat.PARQUET);
  }

  private List<String> read(String name, RowFilter filter, String... columns) {
    MetadataTable metadata = MetadataTable.named(name);
    Schema projection = metadata.schema(table).select(columns);
    return text(Scans.list(metadata.rows(table, table.currentSnapshot(), projection, filter)));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "PROPERTIES")
  void hasNoRowsAtFirstAndThenRowsThatFitItsSchema(MetadataTable metadata) throws IOException {
    assertThat(read(metadata.name(), RowFilter.ALL, "*")).isEmpty();
    table.updateSpec().addField("day").commit();
    writers.upsert(List.of(row(SCHEMA, 1L, DAY)), "id");
    Schema schema = metadata.schema(table);
    List<Record> rows =
        Scans.list(metadata.rows(table, table.currentSnapshot(), schema, RowFilter.ALL));

    OutputFile file = org.apache.iceberg.Files.localOutput(folder.resolve("rows.avro").toFile());
    try (var out = StockIceberg.appender(file, FileFormat.AVRO, schema, Map.of())) {
      out.addAll(rows);
    }
    assertThat(
            Scans.list(
                new FileRows(
                        new CheckedFile(table.io(), file.location(), 0),
                        FileFormat.AVRO,
                        FileRows.UNKNOWN_ROWS,
                        schema,
                        FieldResolver.forSchema(schema))
                    .read()))
        .isNotEmpty()
        .extracting(RandomRows::comparable)
        .isEqualTo(RandomRows.comparable(rows));
  }

  @Test
  void snapshotsAndHistoryShowARollback() {
    writers.append(List.of(row(SCHEMA, 1L)));
    long first = table.currentSnapshot().snapshotId();
    writers.upsert(List.of(row(SCHEMA, 1L)), "id");
    long second = table.currentSnapshot().snapshotId();
    table.manageSnapshots().rollbackTo(first).commit();

    assertThat(read("Snapshots", RowFilter.ALL, "snapshot_id", "parent_id", "operation"))
        .containsExactly(first + ",null,append", second + "," + first + ",overwrite");
    assertThat(read("history", RowFilter.ALL, "snapshot_id", "is_current_ancestor"))
        .containsExactly(first + ",true", second + ",false", first + ",true");
  }

  @Test
  void filesAndPartitionsSpanEverySpec() {
    writers.append(List.of(row(SCHEMA, 1L, DAY)));
    assertThat(MetadataTable.FILES.schema(table).findField("partition")).isNull();
    table.updateSpec().addField("day").commit();
    writers.append(List.of(row(SCHEMA, 2L, DAY), row(SCHEMA, 3L, DAY)));
    writers.upsert(List.of(row(SCHEMA, 2L, DAY)), "id");

    assertThat(
            read("partitions", RowFilter.ALL, "partition", "spec_id", "record_count", "file_count"))
        .containsExactlyInAnyOrder("Record(null),0,1,1", "Record(2024-03-01),1,3,2");
    RowFilter thatDay =
        Scans.filter("\"partition\".day = '2024-03-01'", MetadataTable.FILES.schema(table));
    assertThat(read("files", thatDay, "content", "record_count", "equality_ids"))
        .containsExactlyInAnyOrder("0,2,null", "0,1,null", "2,1,[1]");
  }

  @Test
  void refsShowBranchesAndTagsWithTheirRetention() {
    writers.append(List.of(row(SCHEMA, 1L)));
    long first = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createTag("v1", first).setMaxRefAgeMs("v1", 9_000_000).commit();
    table
        .manageSnapshots()
        .createBranch("audit", first)
        .setMinSnapshotsToKeep("audit", 3)
        .setMaxSnapshotAgeMs("audit", 5_000)
        .commit();
    writers.append(List.of(row(SCHEMA, 2L)));

    assertThat(read("refs", RowFilter.ALL, "*"))
        .containsExactly(
            "audit,BRANCH," + first + ",null,3,5000",
            "main,BRANCH," + table.currentSnapshot().snapshotId() + ",null,null,null",
            "v1,TAG," + first + ",9000000,null,null");
    assertThat(names(MetadataTable.REFS.schema(table)))
        .isEqualTo(names(icebergs(MetadataTableType.REFS).schema()));
  }

  @Test
  void manifestsAreIcebergsOwnRows() {
    writers.append(List.of(row(SCHEMA, 1L, DAY)));
    table.updateSpec().addField(Expressions.month("day")).addField("id").commit();
    writers.upsert(List.of(row(SCHEMA, 2L, DAY)), "id");
    Table icebergs = icebergs(MetadataTableType.MANIFESTS);
    List<String> counted = new ArrayList<>();
    for (FileScanTask task : Scans.list(icebergs.newScan().planFiles())) {
      for (StructLike row : task.asDataTask().rows()) {
        counted.add(
            IntStream.range(0, row.size() - 1)
                .mapToObj(i -> String.valueOf(row.get(i, Object.class)))
                .collect(Collectors.joining(",")));
      }
    }
    List<String> columns = icebergs.schema().columns().stream().map(c -> c.name()).toList();

    assertThat(names(MetadataTable.MANIFESTS.schema(table))).isEqualTo(names(icebergs.schema()));
    assertThat(read("manifests", RowFilter.ALL, columns.subList(0, 11).toArray(String[]::new)))
        .hasSize(3)
        .isEqualTo(counted);
    String bounds = "[Record(false, false, 2024-03, 2024-03), Record(false, false, 2, 2)]";
    assertThat(read("manifests", RowFilter.ALL, "content", "partition_summaries"))
        .containsExactlyInAnyOrder("0,[]", "0," + bounds, "1," + bounds);
  }

  @Test
  void propertiesAreSortedAndHideSecrets() {
    table
        .updateProperties()
        .set("owner", "ann")
        .set("s3.secret-access-key", "hush")
        .set("comment", "")
        .commit();
    assertThat(read("properties", RowFilter.ALL, "key", "value"))
        .containsSubsequence("comment,", "owner,ann", "s3.secret-access-key,(redacted)")
        .hasSize(table.properties().size());
  }

  private Table icebergs(MetadataTableType type) {
    return MetadataTableUtils.createMetadataTableInstance(table, type);
  }

  private static List<String> names(Schema schema) {
    return List.copyOf(new TreeSet<>(TypeUtil.indexNameById(schema.asStruct()).values()));
  }

  @Test
  void anUnknownNameListsTheKnownOnes() {
    assertThatThrownBy(() -> MetadataTable.named("entries"))
        .isInstanceOf(Fault.class)
        .hasMessageContainingAll("$entries", "$snapshots", "$refs", "$manifests", "$properties");
  }

  @Test
  void manifestThatIsCutShortIsAFaultWhereIcebergListsNoFiles() throws IOException {
    writers.append(List.of(row(SCHEMA, 1L)));
    assertThat(icebergsFileCount()).isEqualTo(1);
    String manifest = table.currentSnapshot().dataManifests(table.io()).get(0).path();
    byte[] whole;
    try (var in = table.io().newInputFile(manifest).newStream()) {
      whole = in.readAllBytes();
    }
    // An Avro file's header ends with the same 16-byte marker as its last block.
    byte[] marker = Arrays.copyOfRange(whole, whole.length - 16, whole.length);
    try (var out = table.io().newOutputFile(manifest).createOrOverwrite()) {
      out.write(whole, 0, Bytes.indexOf(whole, marker) + marker.length);
    }

    assertThat(icebergsFileCount()).as("Iceberg's own files table").isZero();
    for (String name : List.of("files", "partitions")) {
      assertThatThrownBy(() -> read(name, RowFilter.ALL, "*")).isInstanceOf(Fault.class);
    }
  }

  private int icebergsFileCount() {
    Table files = icebergs(MetadataTableType.FILES);
    return Scans.list(files.newScan().planFiles()).stream()
        .mapToInt(task -> Scans.list(task.asDataTask().rows()).size())
        .sum();
  }
}
