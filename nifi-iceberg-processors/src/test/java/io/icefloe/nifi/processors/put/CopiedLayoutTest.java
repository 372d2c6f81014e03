package io.icefloe.nifi.processors.put;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A copy takes its source's partitioning, which the library may be unable to overwrite. */
class CopiedLayoutTest {
  private static final Schema SCHEMA = new Schema(optional(1, "hash", Types.BinaryType.get()));

  @RegisterExtension final Warehouse warehouse = new Warehouse();

  @Test
  void copyPartitionedByBytesIsMadeOrRefusedBeforeItsTableExists() {
    MockFlowFile scanned = scanOfSource();
    PutFlow put =
        new PutFlow(warehouse)
            .set("table-name", "copy", "create-table", "true", "write-mode", "OVERWRITE")
            .set("partition-by", "${iceberg.partition.by}", "content-format", "AVRO");
    put.runner.removeProperty("record-reader");
    send(scanned, put);

    if (IcebergLibrary.INSTANCE.copiesBinaryPartitions()) {
      assertThat(warehouse.load("copy").spec().identitySourceIds()).containsExactly(1);
    } else {
      assertThat(Iterables.getOnlyElement(put.out("failure")).getAttribute("iceberg.error"))
          .contains("hash is of type binary", "partitioned by a bucket");

      // The advice can work only if the refused write has left no table behind.
      send(scanned, put.set("partition-by", "bucket(4, hash)"));
      assertThat(warehouse.load("copy").spec().toString()).contains("bucket[4]");
    }
    assertThat(warehouse.load("copy").currentSnapshot().summary())
        .containsEntry("total-records", "1");
  }

  private MockFlowFile scanOfSource() {
    Table source =
        warehouse.create(
            "orders", SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("hash").build(), Map.of());
    new Writers(source, FileFormat.PARQUET)
        .append(List.of(Warehouse.row(source.schema(), ByteBuffer.wrap(new byte[] {1, -1}))));
    return Iterables.getOnlyElement(ScanFlow.scan(warehouse).set("output-format", "AVRO").run());
  }

  private static void send(MockFlowFile scanned, PutFlow put) {
    put.runner.enqueue(scanned.toByteArray(), scanned.getAttributes());
    put.run();
  }
}
