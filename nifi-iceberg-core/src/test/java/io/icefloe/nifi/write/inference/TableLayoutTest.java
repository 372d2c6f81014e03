package io.icefloe.nifi.write.inference;

import static org.apache.iceberg.expressions.Expressions.day;
import static org.apache.iceberg.expressions.Expressions.hour;
import static org.apache.iceberg.expressions.Expressions.truncate;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.testing.Warehouse;
import java.util.HashSet;
import java.util.Map;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TableLayoutTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.LongType.get()),
          optional(2, "ts", Types.TimestampType.withZone()),
          optional(3, "full name, (all)", Types.StringType.get()),
          optional(4, "a \"b\" c", Types.DateType.get()),
          optional(5, "ship", Types.StructType.of(optional(6, "city", Types.StringType.get()))));

  @RegisterExtension final Warehouse warehouse = new Warehouse();

  @Test
  void layoutIsReadBackAsItWas() {
    Table table =
        create(
            PartitionSpec.builderFor(SCHEMA)
                .bucket("id", 16)
                .day("ts")
                .truncate("full name, (all)", 2)
                .month("a \"b\" c")
                .identity("ship.city")
                .build());
    table
        .replaceSortOrder()
        .desc("ts", NullOrder.NULLS_FIRST)
        .asc(truncate("ship.city", 3), NullOrder.NULLS_LAST)
        .asc("full name, (all)")
        .commit();

    assertThat(TableLayout.partitionBy(table)).startsWith("bucket(16, id), day(ts), ");
    assertThat(readBackSpec(table)).hasToString(table.spec().toString());
    SortOrder.Builder order = SortOrder.builderFor(SCHEMA);
    TransformSpec.parse(TableLayout.sortBy(table)).forEach(item -> item.sort(order, SCHEMA));
    assertThat(order.build()).hasToString(table.sortOrder().toString());
  }

  @Test
  void droppedPartitionFieldLeavesNoLayout() {
    Table table = create(PartitionSpec.builderFor(SCHEMA).identity("id").build());
    table.updateSpec().removeField("id").commit();

    assertThat(table.spec().fields()).as("the void field of format 1").hasSize(1);
    assertThat(TableLayout.partitionBy(table)).isEqualTo(TableLayout.sortBy(table)).isEqualTo("()");
    assertThat(readBackSpec(table).fields()).isEmpty();
  }

  @Test
  void onlyTheFinerOfTwoTimeFieldsIsKept() {
    Table table = create(PartitionSpec.unpartitioned());
    table.updateSpec().addField(day("ts")).commit();
    table.updateSpec().addField(hour("ts")).commit();

    assertThat(TableLayout.partitionBy(table)).isEqualTo("hour(ts)");
  }

  private Table create(PartitionSpec spec) {
    return warehouse.create("t", SCHEMA, spec, Map.of("format-version", "1"));
  }

  private static PartitionSpec readBackSpec(Table table) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(SCHEMA);
    TransformSpec.parse(TableLayout.partitionBy(table))
        .forEach(item -> item.partition(spec, SCHEMA, new HashSet<>()));
    return spec.build();
  }
}
