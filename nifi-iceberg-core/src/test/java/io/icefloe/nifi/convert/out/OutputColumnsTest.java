package io.icefloe.nifi.convert.out;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.testing.Warehouse;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputColumnsTest {
  private static final Schema SHIP = new Schema(required(9, "city", Types.StringType.get()));
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.IntegerType.get()),
          optional(2, "unit price", Types.IntegerType.get()),
          optional(3, "a,\"b\"", Types.IntegerType.get()),
          optional(4, "ship", SHIP.asStruct()),
          optional(5, "as", Types.IntegerType.get()));

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '~',
      textBlock =
          """
          ship,ID -> ship|id
          , Unit Price as 单价 ,, id AS"the id", -> 单价|the id
          `a,"b"`, "a,""b""\" AS c -> a,"b"|c
          SHIP.City, as AS a -> city|a
          id AS first, * -> first|id|unit price|a,"b"|ship|as
          """)
  void namesTheOutput(String columns, String names) {
    Schema output = OutputColumns.parse(columns, SCHEMA).schema(TypeMapping.NATIVE);
    assertThat(output.columns().stream().map(NestedField::name).collect(joining("|")))
        .isEqualTo(names);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '~',
      textBlock =
          """
          , , -> Columns is blank
          id AS -> character 6: expected a name
          id AS, ship -> expected a name
          "id -> closing quote
          "id" x -> expected a comma
          id, ID -> has "id" twice
          total -> there is no column "total"
          id.x -> Only the fields of a struct
          """)
  void refuses(String columns, String message) {
    assertThatThrownBy(() -> OutputColumns.parse(columns, SCHEMA))
        .isInstanceOf(Fault.class)
        .hasMessageContaining(message);
  }

  @Test
  void takesValuesInOutputOrderFromRowsInTableOrder() {
    OutputColumns columns = OutputColumns.parse("ship.city,\r\n id", SCHEMA);
    Record shipped = Warehouse.row(columns.projection(), 1, Warehouse.row(SHIP, "Oslo"));
    Record waiting = Warehouse.row(columns.projection(), 2, null);

    assertThat(columns.projection().columns()).map(NestedField::name).containsExactly("id", "ship");
    assertThat(columns.getters(TypeMapping.NATIVE))
        .map(get -> get.apply(shipped))
        .containsExactly("Oslo", 1);
    assertThat(columns.getters(TypeMapping.NATIVE))
        .map(get -> get.apply(waiting))
        .containsExactly(null, 2);
    assertThat(columns.schema(TypeMapping.NATIVE).findField("city").isOptional()).isTrue();
  }
}
