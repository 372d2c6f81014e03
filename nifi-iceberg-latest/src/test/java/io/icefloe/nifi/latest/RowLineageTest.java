package io.icefloe.nifi.latest;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.parquet.read.BothPaths;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.LineageModel;
import io.icefloe.nifi.processors.testing.LineageModel.Lineage;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.testing.Scans;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowLineageTest extends Format3Orders {
  private Map<Long, Lineage> lineage() {
    Map<Long, Lineage> stock = LineageModel.of(put.table());
    assertThat(scanned(scan().set("columns", "id, _row_id, _last_updated_sequence_number")))
        .containsExactlyInAnyOrderElementsOf(
            stock.entrySet().stream()
                .map(
                    row ->
                        row.getKey()
                            + ","
                            + row.getValue().id()
                            + ","
                            + row.getValue().lastUpdated())
                .toList());
    return stock;
  }

  private void fill(int version, String format) {
    put.create(PutFlow.FLAT, version)
        .updateProperties()
        .set("write.format.default", format)
        .commit();
    put.put("1,eu,a", "2,eu,b");
    put.put("3,us,c", "4,us,d");
  }

  @ParameterizedTest
  @CsvSource({"parquet,AUTO", "parquet,REWRITE", "orc,REWRITE", "avro,POSITION_DELETES"})
  void everyRewriteKeepsLineageAndAnUpdateKeepsItsId(String format, String strategy) {
    fill(3, format);

    upsert.set("upsert-strategy", strategy).put("UPDATE 2,eu,x", "INSERT 5,cn,e");
    put.set("write-mode", "OVERWRITE", "overwrite-scope", "FILTER", "overwrite-filter", "id = 3")
        .put("3,us,y");
    Map<Long, Lineage> written = lineage();
    maintain.run("COMPACT");
    put.put("3,us,z");
    maintain.run("REWRITE_MANIFESTS");

    assertThat(written)
        .containsEntry(1L, new Lineage("a", 0L, 1L))
        .containsEntry(2L, new Lineage("x", 1L, 3L))
        .containsEntry(4L, new Lineage("d", 3L, 2L));
    assertThat(written.get(3L).id()).isGreaterThan(written.get(5L).id()).isGreaterThan(3);
    written.remove(3L);
    assertThat(lineage()).containsAllEntriesOf(written);
  }

  @Test
  void rowsOfAnUpgradedTableGetTheirIdsAtItsNextCommit() {
    fill(2, "parquet");
    assertThat(scan().set("columns", "_row_id").failure()).contains("no column");
    upgrade();
    assertThat(lineage().values())
        .hasSize(4)
        .allMatch(row -> row.id() == null && row.lastUpdated() == null);

    put.put("5,cn,e");

    assertThat(lineage().values()).map(Lineage::id).containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void idsThatAreGivenOutDuringARewriteAreKept(boolean byUpsert) {
    fill(2, "parquet");
    Map<Long, Lineage> given = new HashMap<>();
    Runnable upgradeAndCommit =
        () -> {
          upgrade();
          put.seed("5,cn,e");
          given.putAll(LineageModel.of(put.table()));
        };

    if (byUpsert) {
      new FaultInjectingCatalog(upsert.runner)
          .before(FaultInjectingCatalog.COMMIT, upgradeAndCommit);
      upsert.set("upsert-strategy", "REWRITE").put("DELETE 1");
      given.remove(1L);
    } else {
      maintain.faults.before(FaultInjectingCatalog.COMMIT, upgradeAndCommit);
      maintain.run("COMPACT");
      assertThat(maintain.dataFiles()).hasSize(1);
    }

    assertThat(lineage()).isNotEmpty().isEqualTo(given);
  }

  @Test
  void lineageIsSelectedOnlyByNameAndInAChangelogToo() {
    fill(3, "parquet");
    long start = maintain.current();
    upsert.set("upsert-strategy", "REWRITE").put("UPDATE 2,eu,x");

    assertThat(scanned(scan().set("filter", "id = 1"))).containsExactly("1,eu,a");
    assertThat(scanned(scan().set("filter", "id = 4").set("columns", "*, _ROW_ID AS r")))
        .containsExactly("4,us,d,3");
    assertThat(
            scanned(
                scan()
                    .set("scan-mode", "CHANGELOG")
                    .set("start-from", "SNAPSHOT")
                    .set("start-snapshot-id", start)
                    .set("columns", "_change_type, _row_id, note")))
        .containsExactly("DELETE,1,b", "INSERT,1,x");
  }

  @Test
  void bothReadPathsAgreeOnStoredAndInheritedLineage() throws IOException {
    put.create(PutFlow.FLAT, 3)
        .updateProperties()
        .set("write.parquet.row-group-size-bytes", "2000")
        .commit();
    put.put(IntStream.range(0, 900).mapToObj(id -> id + ",eu,n" + id).toArray(String[]::new));
    upsert.put(
        IntStream.range(0, 600)
            .mapToObj(id -> "UPDATE " + 3 * id + ",eu,x")
            .toArray(String[]::new));
    Table table = put.table();

    int rows = 0;
    try (BothPaths both =
        new BothPaths(
            table,
            "_last_updated_sequence_number, note, _row_id",
            RowFilter.ALL,
            TypeMapping.NATIVE)) {
      for (DataFileTask file : Scans.parts(table, Expressions.alwaysTrue())) {
        for (DataFileTask part : file.split(1500)) {
          rows += both.agreedRows(part);
        }
      }
    }

    assertThat(rows).isEqualTo(1200);
    assertThat(lineage()).hasSize(1200);
  }

  @Test
  void aColumnOfTheSameNameIsNotTakenForLineage() {
    put.create(PutFlow.FLAT, 3)
        .updateSchema()
        .addColumn("_row_id", Types.StringType.get())
        .commit();
    put.succeed("{\"id\":1,\"_row_id\":\"mine\"}");
    put.succeed("{\"id\":2}");

    maintain.run("COMPACT");

    assertThat(scanned(scan().set("columns", "id, _row_id, _row_id_")))
        .containsExactlyInAnyOrder("1,mine,0", "2,null,1");
  }
}
