package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With built-in CSV and JSON, Evolve looks for changes only after a record has not fitted. */
class LateEvolutionTest {
  private static final Schema NARROW =
      new Schema(
          optional(1, "id", Types.IntegerType.get()), optional(2, "ratio", Types.FloatType.get()));

  @TempDir Path folder;
  private PutFlow put;

  @BeforeEach
  void createFlow() {
    put =
        new PutFlow(folder)
            .set(
                "content-format",
                "JSON",
                "unmatched-field-behavior",
                "EVOLVE",
                "max-invalid-records",
                "1");
    put.runner.removeProperty(InputProperties.READER);
    put.warehouse.create("orders", NARROW, FLAT, Map.of("format-version", "2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      {"id":2,"ratio":0.25}          # 1,0.5 1,0.5 2,0.25               # 0
      {"id":5000000000}              # 1,0.5 1,0.5 5000000000,null      # 0
      {"id":2,"ratio":0.123456789}   # 1,0.5 1,0.5 2,0.123456789        # 0
      {"id":2,"note":"new"}          # 1,0.5,null 1,0.5,null 2,null,new # 0
      {"id":"bad"}                   # 1,0.5 1,0.5                      # 1
      """)
  void aLastRecordThatDoesNotFitLeavesEveryRowOnceAndNoStrayFile(
      String last, String rows, int invalid) {
    String fits = "{\"id\":1,\"ratio\":0.5}\n";
    for (boolean asGroup : new boolean[] {false, true}) {
      if (asGroup) {
        put.warehouse.catalog().dropTable(TableIdentifier.of(Warehouse.NAMESPACE, "orders"));
        put.warehouse.create("orders", NARROW, FLAT, Map.of("format-version", "2"));
        put.set("batch-by", "FRAGMENTS").fragment("g", 0, 2, fits);
        put.fragment("g", 1, 2, fits + last);
      } else {
        put.runner.enqueue(fits);
        put.runner.enqueue(fits + last);
      }

      put.run();

      assertThat(put.errors()).isEmpty();
      assertThat(put.rows()).containsExactlyInAnyOrder(rows.split(" "));
      assertThat(put.snapshots()).hasSize(1);
      assertThat(put.files("data"))
          .filteredOn(file -> file.toString().endsWith(".parquet"))
          .hasSize(asGroup ? 2 : 1);
      assertThat(put.out("invalid")).hasSize(invalid);
    }
  }

  @Test
  void anUpsertMayBringItsOwnKeyColumn() {
    put.set("write-mode", "UPSERT", "key-columns", "code")
        .succeed("{\"id\":1,\"ratio\":null,\"code\":\"a\"}");

    assertThat(put.rows()).containsExactly("1,null,a");
  }

  @Test
  void anUnreadableFlowFileFailsAlone() {
    put.runner.enqueue("{\"id\":1}");
    put.runner.enqueue("[{");

    put.run();

    assertThat(put.rows()).containsExactly("1,null");
    assertThat(put.errors()).singleElement().asString().contains("not JSON");
  }
}
