package io.icefloe.nifi.scan.plan;

import static io.icefloe.nifi.testing.Scans.text;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableVersionTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.IntegerType.get()), optional(2, "name", Types.StringType.get()));

  @TempDir Path folder;

  private Table create(PartitionSpec spec) {
    return new Warehouse(folder).create("t", SCHEMA, spec, Scans.V2);
  }

  private static long append(Table table, Object... values) {
    new Writers(table, FileFormat.PARQUET).append(List.of(row(table.schema(), values)));
    return table.currentSnapshot().snapshotId();
  }

  private static List<Record> rows(Table table, TableVersion version, String filter) {
    Schema schema = version.schema();
    return Scans.rows(table, version.snapshot(), schema, schema, Scans.filter(filter, schema));
  }

  @Test
  void idsAndTagsAreReadUnderTheirSnapshotsSchemaAndBranchesUnderTheTables() {
    Table table = create(PartitionSpec.builderFor(SCHEMA).identity("id").build());
    long old = append(table, 1, "a");
    table.manageSnapshots().createTag("v1", old).createBranch("audit", old).commit();
    table
        .updateSchema()
        .updateColumn("id", Types.LongType.get())
        .renameColumn("name", "was")
        .commit();
    table.updateSchema().addColumn("name", Types.DateType.get()).commit();
    append(table, 2L, "b");

    for (TableVersion version :
        List.of(TableVersion.ofId(table, old), TableVersion.ofRef(table, "v1"))) {
      assertThat(rows(table, version, "name = 'a' AND id < 5"))
          .containsExactly(row(SCHEMA, 1, "a"));
    }
    assertThat(text(rows(table, TableVersion.ofRef(table, "audit"), "was = 'a'")))
        .containsExactly("1,a,null");
    assertThat(text(rows(table, TableVersion.ofRef(table, "main"), "name IS NULL")))
        .containsExactlyInAnyOrder("1,a,null", "2,b,null");
  }

  @Test
  void anOldNameDoesNotPruneByThePartitionThatHasSinceTakenIt() {
    Schema two =
        new Schema(
            optional(1, "a", Types.StringType.get()), optional(2, "b", Types.StringType.get()));
    Table table =
        new Warehouse(folder)
            .create("t", two, PartitionSpec.builderFor(two).truncate("b", 1).build(), Map.of());
    long old = append(table, "x", "y");
    table.updateSchema().renameColumn("a", "c").commit();
    table.updateSchema().renameColumn("b", "a").commit();

    assertThat(text(rows(table, TableVersion.ofId(table, old), "a = 'x'"))).containsExactly("x,y");
  }

  @Test
  void asOfFollowsTheLogThroughRollbacksAndSkewedClocks() throws IOException {
    Table table = create(PartitionSpec.unpartitioned());
    long first = append(table, 1, "a");
    long second = append(table, 2, "b");
    long third = append(table, 3, "c");
    table.manageSnapshots().rollbackTo(first).commit();
    Path metadata = Path.of(table.location(), "metadata");
    JsonNode json = new ObjectMapper().readTree(metadata.resolve("v5.metadata.json").toFile());
    long[] times = {1000, 3000, 2000, 4000};
    for (int i = 0; i < times.length; i++) {
      ((ObjectNode) json.get("snapshot-log").get(i)).put("timestamp-ms", times[i]);
    }
    Files.writeString(metadata.resolve("v6.metadata.json"), json.toString());
    table.refresh();

    assertThat(LongStream.of(1000, 1999, 2500, 3999, 4000))
        .extracting(time -> TableVersion.asOf(table, time).snapshot().snapshotId())
        .containsExactly(first, first, third, third, first)
        .doesNotContain(second);
    assertThatThrownBy(() -> TableVersion.asOf(table, 999))
        .isInstanceOf(Fault.class)
        .hasMessageContaining("begins at 1970-01-01T00:00:01Z");
  }

  @Test
  void anEmptyTableHasNoRowsAndSaysWhatItLacks() {
    Table table = create(PartitionSpec.unpartitioned());

    assertThat(rows(table, TableVersion.current(table), "id > 0")).isEmpty();
    assertThatThrownBy(() -> TableVersion.ofId(table, 5)).hasMessageContaining("no snapshot 5");
    assertThatThrownBy(() -> TableVersion.asOf(table, 5)).hasMessageContaining("any other time");
    assertThatThrownBy(() -> TableVersion.ofRef(table, "v1"))
        .hasMessageContaining("no branch or tag \"v1\". Choose one of main");
  }
}
