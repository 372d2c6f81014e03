package io.icefloe.nifi.catalog.hive;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.testing.RandomRows;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.Schema;
import org.apache.iceberg.hive.HiveSchemaUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class HiveColumnsTest {
  @Test
  void spellsEveryTypeAsIcebergDoes() {
    assertThat(HiveColumns.of(RandomRows.EVERY_TYPE))
        .isEqualTo(HiveSchemaUtil.convert(RandomRows.EVERY_TYPE));
  }

  @Test
  void takesANestedNameThatHivesParserRejects() {
    var hit = Types.StructType.of(optional(3, "user-agent", Types.StringType.get()));
    var schema = new Schema(optional(1, "hits", Types.ListType.ofOptional(2, hit), "Requests"));

    assertThat(HiveColumns.of(schema))
        .containsExactly(new FieldSchema("hits", "array<struct<user-agent:string>>", "Requests"));
    assertThatThrownBy(() -> HiveSchemaUtil.convert(schema))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
