package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What PutIceberg does where ORC or Iceberg's manifests would change a value. */
class PutFormatLimitsTest {
  private static final String GOOD = "2024-03-01T10:00:00";
  private static final String UNSTORABLE = "1969-12-31T23:59:59.5";
  private static final Schema TIMES =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "at", Types.TimestampType.withoutZone()));

  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"QUEUE", "FRAGMENTS"})
  void upsertSetsAsideATimeThatOrcCannotStore(String batchBy) {
    create("write.format.default");
    flow.set("write-mode", "UPSERT", "key-columns", "id", "change-format", "DEBEZIUM");
    flow.set("batch-by", batchBy, "max-invalid-records", "1");
    flow.succeed(event(null, row(1, GOOD)));

    flow.fragment("g", 0, 2, event(row(1, GOOD), row(2, UNSTORABLE)));
    flow.fragment("g", 1, 2, event(null, row(3, GOOD)));
    flow.run();

    assertThat(flow.errors()).isEmpty();
    assertThat(flow.out("invalid").get(0).getContent()).contains("ORC cannot store");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,2024-03-01T10:00", "3,2024-03-01T10:00");
  }

  @Test
  void keyThatAnOrcDeleteFileCannotStoreFailsOnlyItsFlowFile() {
    create("write.delete.format.default");
    flow.set("write-mode", "UPSERT", "key-columns", "at").succeed(row(1, GOOD));

    flow.runner.enqueue(row(2, UNSTORABLE));
    flow.runner.enqueue(row(3, GOOD));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("record 1, column at");
    assertThat(flow.rows()).containsExactly("3,2024-03-01T10:00");
  }

  @Test
  void replayStillYieldsTheRecordThatOrcCouldNotStore() {
    create("write.format.default");
    MockFlowFile sent =
        flow.set("max-invalid-records", "1").succeed(row(1, GOOD) + row(2, UNSTORABLE));

    flow.runner.enqueue(sent);
    flow.run();

    flow.runner.assertTransferCount("invalid", 1);
    flow.out("success").get(0).assertAttributeEquals("iceberg.record.count", "1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"APPEND", "UPSERT"})
  void filterFindsEveryBinaryPartitionAfterManyCommits(String mode) throws IOException {
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()), required(2, "blob", Types.BinaryType.get()));
    Table table =
        flow.warehouse.create(
            "orders",
            schema,
            PartitionSpec.builderFor(schema).identity("blob").build(),
            Map.of("format-version", "2", "commit.manifest.min-count-to-merge", "2"));
    Map<String, String> properties = table.properties();
    flow.set("write-mode", mode, "file-format", "AVRO");
    if (mode.equals("UPSERT")) {
      flow.set("key-columns", "id, blob");
    }
    String row = "{\"id\":1,\"blob\":[%d]}";

    flow.succeed(row.formatted(1) + row.formatted(3) + row.formatted(5));
    flow.succeed(row.formatted(2) + row.formatted(4));

    table.refresh();
    for (byte value = 1; value <= 5; value++) {
      ByteBuffer blob = ByteBuffer.wrap(new byte[] {value});
      try (var rows = IcebergGenerics.read(table).where(Expressions.equal("blob", blob)).build()) {
        assertThat(rows).as("partition %d", value).hasSize(1);
      }
    }
    assertThat(table.properties()).isEqualTo(properties);
  }

  private void create(String orcProperty) {
    flow.warehouse.create("orders", TIMES, FLAT, Map.of("format-version", "2", orcProperty, "orc"));
  }

  private static String row(int id, String at) {
    return "{\"id\":%d,\"at\":\"%s\"}".formatted(id, at);
  }

  private static String event(String before, String after) {
    return "{\"op\":\"u\",\"before\":%s,\"after\":%s}".formatted(before, after);
  }
}
