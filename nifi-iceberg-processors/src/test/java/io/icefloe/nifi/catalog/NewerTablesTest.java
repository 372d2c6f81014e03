package io.icefloe.nifi.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Metadata as later writers leave it. Each test also shows what Iceberg 1.1.0 makes of it. */
class NewerTablesTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @RegisterExtension final Services services = new Services();
  @TempDir Path folder;
  private Warehouse stock;

  @BeforeEach
  void createTable() {
    stock = new Warehouse(folder);
    stock.create(
        "orders", Orders.SCHEMA, PartitionSpec.unpartitioned(), Map.of("format-version", "2"));
  }

  private Table ours() {
    return services.folder(folder).loadTable(Orders.NAME);
  }

  private File currentFile() {
    var operations = ((HasTableOperations) stock.load("orders")).operations();
    return new File(operations.current().metadataFileLocation());
  }

  private File edit(String replacements, String... removals) throws IOException {
    File file = currentFile();
    ObjectNode json = (ObjectNode) JSON.readTree(file);
    json.setAll((ObjectNode) JSON.readTree(replacements.replace('\'', '"')));
    for (String key : removals) {
      json.remove(key);
    }
    JSON.writeValue(file, json);
    return file;
  }

  private static void assertPermanent(Throwable thrown, String words) {
    assertThat(Fault.of(thrown).isTemporary()).isFalse();
    assertThat(Fault.of(thrown)).hasMessageContaining(words);
  }

  @Test
  @Tag(StockIceberg.ONLY_1_1)
  void explainsFormatVersion3() throws IOException {
    edit("{'format-version': 3}");

    assertPermanent(catchThrowable(this::ours), "has format version 3");
    assertPermanent(catchThrowable(this::ours), "nifi-iceberg-latest-nar");
  }

  @ParameterizedTest
  @ValueSource(strings = {"current-snapshot-id", "properties", "snapshots"})
  void writesAnEmptyTableThatLacksAnOptionalKey(String key) throws IOException {
    edit("{}", key);
    if (StockIceberg.IS_1_1) {
      assertThatThrownBy(() -> stock.load("orders")).hasMessageContaining(key);
    }

    Orders.append(ours(), 1);

    assertThat(Orders.ids(stock.load("orders"))).containsExactly(1L);
  }

  @Test
  void writesAnEmptyTableAsIceberg18LeavesIt() throws IOException {
    edit("{'current-snapshot-id': null, 'partition-statistics': []}");
    if (StockIceberg.IS_1_1) {
      assertThatThrownBy(() -> stock.load("orders")).hasMessageContaining("current-snapshot-id");
    }

    Orders.append(ours(), 1);

    assertThat(Orders.ids(stock.load("orders"))).containsExactly(1L);
  }

  @Test
  void readsDecimalsSpelledWithoutASpace() throws IOException {
    var decimal = Types.DecimalType.of(20, 2);
    stock
        .load("orders")
        .updateSchema()
        .addColumn("total", decimal)
        .addColumn("parts", Types.ListType.ofOptional(1, decimal))
        .commit();
    Path file = currentFile().toPath();
    Files.writeString(file, Files.readString(file).replace("decimal(20, 2)", "decimal(20,2)"));
    if (StockIceberg.IS_1_1) {
      assertThatThrownBy(() -> stock.load("orders")).hasMessageContaining("decimal(20,2)");
    }

    assertThat(ours().schema().findType("total")).isEqualTo(decimal);
    assertThat(ours().schema().findType("parts.element")).isEqualTo(decimal);
  }

  @Test
  @Tag(StockIceberg.ONLY_1_1)
  void readsButDoesNotWriteATableWhoseKeysACommitWouldErase() throws IOException {
    Orders.append(stock.load("orders"), 1);
    edit("{'partition-statistics': [{'snapshot-id': 1, 'statistics-path': 'p'}]}");

    assertPermanent(catchThrowable(() -> Orders.append(ours(), 2)), "\"partition-statistics\"");
    assertThat(Orders.ids(ours())).containsExactly(1L);

    Orders.append(stock.load("orders"), 2);
    assertThat(currentFile()).content().doesNotContain("partition-statistics");
  }

  @Test
  @Tag(StockIceberg.ONLY_1_1)
  void readsButDoesNotWriteATableWhoseOldSortColumnWasDropped() throws IOException {
    Orders.append(stock.load("orders"), 1);
    edit(
        """
        {'sort-orders': [{'order-id': 0, 'fields': []}, {'order-id': 1, 'fields': [
          {'transform': 'identity', 'source-id': 9, 'direction': 'asc', 'null-order': 'nulls-first'}
        ]}]}""");
    assertThat(catchThrowable(() -> stock.load("orders"))).isNotNull();

    assertThat(Orders.ids(ours())).containsExactly(1L);
    assertPermanent(catchThrowable(() -> Orders.append(ours(), 2)), "former sort order");
  }

  @Test
  @Tag(StockIceberg.ONLY_1_1)
  void explainsAnOldPartitionFieldWhoseColumnWasDropped() throws IOException {
    Orders.append(stock.load("orders"), 1);
    edit(
        """
        {'partition-specs': [{'spec-id': 0, 'fields': []}, {'spec-id': 1, 'fields': [
          {'name': 'shop', 'transform': 'identity', 'source-id': 9, 'field-id': 1000}
        ]}]}""");
    assertThatThrownBy(() -> Orders.ids(stock.load("orders")))
        .isInstanceOf(NullPointerException.class);

    assertPermanent(catchThrowable(this::ours), "partition field \"shop\" of spec 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'properties': {'encryption.key-id': 'k'}}",
        "{'encryption-keys': [{'key-id': 'k'}]}"
      })
  void refusesEncryptionByName(String keys) throws IOException {
    edit(keys);

    assertPermanent(catchThrowable(this::ours), "table encryption");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{\"format-version\": 2", "{\"format-version\": 2}"})
  void namesADamagedMetadataFile(String content) throws IOException {
    Files.writeString(currentFile().toPath(), content);

    assertPermanent(catchThrowable(this::ours), "cannot read the metadata file " + folder);
  }
}
