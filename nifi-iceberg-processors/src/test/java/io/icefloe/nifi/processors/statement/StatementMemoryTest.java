package io.icefloe.nifi.processors.statement;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.testing.SmallHeap;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("full")
class StatementMemoryTest {
  private static final int ROWS = 3_000_000;

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void rowsThatOutweighTheHeapAreUpdatedAndDeleted(String mode, @TempDir Path folder)
      throws Exception {
    assertThat(SmallHeap.run(256, StatementMemoryTest.class, folder.toString(), mode))
        .contains("updated " + (ROWS - 1), "deleted " + (ROWS - 2), "[0,eu,", "1,us,new]");
  }

  public static void main(String[] args) {
    StatementFlow flow = new StatementFlow(new Warehouse(Path.of(args[0])));
    flow.createOrders(
        "'write.update.mode' = '%1$s', 'write.delete.mode' = '%1$s'".formatted(args[1]),
        "'write.parquet.row-group-size-bytes' = 16000000");
    Table table = flow.table();
    Iterable<Record> rows =
        () ->
            LongStream.range(0, ROWS)
                .mapToObj(id -> Warehouse.row(table.schema(), id, "eu", "note " + id))
                .iterator();
    table.newAppend().appendFile(new Writers(table, FileFormat.PARQUET).data(rows)).commit();

    JsonNode update = flow.run("UPDATE sales.orders SET region = 'us', note = 'new' WHERE id > 0");
    JsonNode delete = flow.run("DELETE FROM sales.orders WHERE id > 1");
    System.out.printf(
        "updated %s, deleted %s, left %s%n",
        update.get("rowsUpdated"), delete.get("rowsDeleted"), flow.rows());
  }
}
