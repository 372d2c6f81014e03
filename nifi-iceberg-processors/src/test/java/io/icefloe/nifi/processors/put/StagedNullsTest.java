package io.icefloe.nifi.processors.put;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A column becomes required between the two fragments of a group. */
class StagedNullsTest {
  private static final String WHOLE =
      "{\"id\":2,\"region\":\"eu\",\"note\":\"a\",\"address\":{\"city\":\"Oslo\"},\"extra\":1}";

  @TempDir Path folder;

  private PutFlow run(String mode, String format, UnaryOperator<UpdateSchema> change) {
    PutFlow flow =
        new PutFlow(folder)
            .set(
                "batch-by",
                "FRAGMENTS",
                "file-format",
                format,
                "unmatched-field-behavior",
                "IGNORE");
    if (mode.equals("UPSERT")) {
      flow.set(
          "write-mode",
          mode,
          "key-columns",
          "id",
          "unmatched-column-behavior",
          "IGNORE_UNMATCHED_COLUMN");
    }
    flow.create(PutFlow.FLAT, 2)
        .updateSchema()
        .addColumn("address", Types.StructType.of(optional(1, "city", Types.StringType.get())))
        .addColumn("tags", Types.ListType.ofOptional(1, Types.StringType.get()))
        .addColumn(
            "codes", Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.StringType.get()))
        .commit();
    flow.fragment(
        "g",
        0,
        2,
        "{\"id\":1,\"region\":\"eu\",\"address\":{\"city\":null},\"tags\":[\"a\",null],\"codes\":{\"a\":\"b\",\"c\":null}}");
    flow.run();
    change.apply(flow.table().updateSchema().allowIncompatibleChanges()).commit();
    flow.fragment("g", 1, 2, WHOLE);
    flow.run();
    return flow;
  }

  @ParameterizedTest
  @CsvSource({
    "APPEND, PARQUET, note",
    "APPEND, PARQUET, address.city",
    "APPEND, PARQUET, tags.element",
    "APPEND, AVRO, note",
    "APPEND, ORC, address.city",
    "UPSERT, PARQUET, note",
    "UPSERT, ORC, note",
    "UPSERT, ORC, address.city",
    "UPSERT, ORC, tags.element",
    "UPSERT, ORC, codes.value"
  })
  void stagedNullStopsTheGroup(String mode, String format, String column) {
    PutFlow flow = run(mode, format, change -> change.requireColumn(column));
    assertThat(flow.errors()).singleElement().asString().contains(column + " was made required");
    assertThat(flow.table().snapshots()).isEmpty();
  }

  @Test
  void newRequiredColumnStopsTheGroup() {
    PutFlow flow =
        run("APPEND", "PARQUET", change -> change.addRequiredColumn("extra", Types.LongType.get()));
    assertThat(flow.errors()).singleElement().asString().contains("extra was made required");
  }

  @Test
  void groupWithoutSuchANullIsCommitted() {
    PutFlow flow =
        run(
            "APPEND",
            "PARQUET",
            change ->
                change
                    .requireColumn("region")
                    .addColumn(
                        "payer", Types.StructType.of(required(1, "name", Types.StringType.get()))));
    assertThat(flow.errors()).isEmpty();
    assertThat(Warehouse.rows(flow.table())).hasSize(2);
  }
}
