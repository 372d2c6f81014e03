package io.icefloe.nifi.table;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataFileTest {
  @ParameterizedTest
  @NullSource
  @ValueSource(strings = "00000000-0000-0000-0000-000000000001")
  void fileIsRefusedUnlessItHasTheKnownUuid(String known) {
    Schema schema = new Schema(optional(1, "id", Types.LongType.get()));
    TableMetadata metadata =
        TableMetadata.newTableMetadata(schema, PartitionSpec.unpartitioned(), "orders", Map.of());
    MetadataFile file = new MetadataFile(metadata, null);

    file.checkSameTable(metadata.uuid());
    assertThatThrownBy(() -> file.checkSameTable(known))
        .hasMessageContaining("dropped and created again");
  }
}
