package io.icefloe.nifi.latest;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tables that the default NAR can only read or must refuse, and those that this one must refuse
 * too.
 */
class LatestTablesTest extends Format3Orders {
  private Path metadata() {
    return Path.of(
        ((HasTableOperations) put.table()).operations().current().metadataFileLocation());
  }

  @Test
  void partitionStatisticsSurviveCommitsAndGoWithTheirSnapshot() throws IOException {
    put.create(PutFlow.BY_REGION, 2);
    put.put("1,eu,a");
    PartitionStatisticsFile statistics =
        PartitionStatsHandler.computeAndWriteStatsFile(put.table());
    put.table().updatePartitionStatistics().setPartitionStatistics(statistics).commit();

    put.put("2,eu,b");
    upsert.put("UPDATE 1,us,x");
    maintain.run("COMPACT");
    assertThat(put.table().partitionStatisticsFiles()).containsExactly(statistics);
    assertThat(Path.of(statistics.path())).exists();

    maintain.set("max-snapshot-age", "0 sec", "min-snapshots", "1").run("EXPIRE_SNAPSHOTS");
    assertThat(Path.of(statistics.path())).doesNotExist();
    assertThat(put.rows()).containsExactlyInAnyOrder("1,us,x", "2,eu,b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"blob", "guid"})
  void tablesPartitionedByBytesAreWrittenAndCompacted(String column) {
    Schema schema = RandomRows.EVERY_TYPE;
    Table table =
        put.warehouse.create(
            "orders", schema, PartitionSpec.builderFor(schema).identity(column).build(), Scans.V2);
    List<Record> rows = new RandomRows(8).rows(schema, 8);
    maintain.append(rows);
    maintain.append(rows);

    maintain.run("ROUTINE");

    assertThat(maintain.dataFiles()).hasSizeLessThanOrEqualTo(8);
    assertThat(Warehouse.rows(table))
        .map(RandomRows::comparable)
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(rows.stream(), rows.stream()).map(RandomRows::comparable).toList());
  }

  @Test
  void importedFilesWithoutARecordCountAreCompacted() {
    Table table = put.create(PutFlow.FLAT, 2);
    int count = DataFile.getType(Types.StructType.of()).fields().indexOf(DataFile.RECORD_COUNT);
    for (String row : List.of("1,eu,a", "2,eu,b")) {
      DataFile file = MaintainFlow.write(table, List.of(MaintainFlow.row(row))).get(0);
      // Iceberg's builder no longer takes the count that its imports used to write.
      ((StructLike) file).set(count, -1L);
      table.newFastAppend().appendFile(file).commit();
    }

    maintain.run("COMPACT");

    assertThat(maintain.dataFiles()).map(DataFile::recordCount).containsExactly(2L);
    assertThat(put.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
  }

  /** This is why such a table is refused here too. */
  @Test
  void icebergWritesAFixedPartitionValueThatAvroCannotRead() {
    Schema schema = RandomRows.EVERY_TYPE;
    Table table =
        put.warehouse.create(
            "orders", schema, PartitionSpec.builderFor(schema).identity("code").build(), Scans.V2);
    new Writers(table, FileFormat.AVRO)
        .append(List.of(new RandomRows(8).row(schema, 1).copy("code", new byte[] {1, 2, 3})));

    assertThat(scan().failure()).contains("-m0.avro");
    assertThat(maintain.refuse("COMPACT")).contains("-m0.avro");
  }

  @Test
  void aTableWhoseOldPartitionAndSortColumnWasDroppedIsReadAndWritten() {
    Table table = put.create(PutFlow.BY_REGION, 2);
    table.replaceSortOrder().asc("region").commit();
    put.put("1,eu,a", "2,us,b");
    table.refresh();
    table.replaceSortOrder().asc("id").commit();
    table.updateSpec().removeField("region").commit();
    table.updateSchema().deleteColumn("region").commit();

    put.succeed("{\"id\":3,\"note\":\"c\"}");
    upsert
        .set("upsert-strategy", "POSITION_DELETES")
        .succeed("{\"_change_type\":\"UPDATE\",\"id\":1,\"note\":\"x\"}");
    assertThat(scanned(scan())).containsExactlyInAnyOrder("1,x", "2,b", "3,c");
    maintain.run("COMPACT");

    assertThat(put.rows()).containsExactlyInAnyOrder("1,x", "2,b", "3,c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "format-version":3 | "format-version":4 | format version 4
          "source-id":2 | "source-ids":[2,3] | a transform of several columns
          "next-row-id" | "encryption-keys":[{"key-id":"k"}],"next-row-id" | table encryption
          """)
  void whatIsNotSupportedIsRefusedByName(String text, String replacement, String words)
      throws IOException {
    put.create(PutFlow.BY_REGION, 3);
    put.put("1,eu,a");
    Path file = metadata();

    Files.writeString(file, Files.readString(file).replace(text, replacement));

    ScanFlow scan = scan();
    Runners.register(scan.runner, put.warehouse);
    assertThat(scan.failure()).contains(words);
    assertThat(put.refuse(PutFlow.json("2,eu,b"))).contains(words);
  }

  @Test
  void aDefaultThatIcebergCannotParseIsReadAndNotErased() throws IOException {
    put.create(PutFlow.FLAT, 3);
    put.put("1,eu,a");
    put.table()
        .updateSchema()
        .addColumn("tags", Types.ListType.ofOptional(1, Types.IntegerType.get()))
        .commit();
    Path file = metadata();

    Files.writeString(
        file,
        Files.readString(file)
            .replace("\"name\":\"tags\"", "\"name\":\"tags\",\"initial-default\":[7]"));

    ScanFlow scan = scan();
    Runners.register(scan.runner, put.warehouse);
    assertThat(scanned(scan)).containsExactly("1,eu,a,[7]");
    assertThat(put.refuse(PutFlow.json("2,eu,b"))).contains("a default for a struct, list or map");
  }
}
