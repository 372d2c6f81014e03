package io.icefloe.nifi.lookup;

import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.lookup.LookupFailureException;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a look-up finds in a table that does not change. */
class LookupServiceTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final LookupRig rig = new LookupRig(warehouse, "orders").set("key-columns", "id");

  @AfterEach
  void disable() {
    rig.close();
  }

  /** A type, the stored key, coordinates that find it, and one that nearly does. */
  static Stream<Arguments> keys() {
    UUID uuid = UUID.fromString("9f0c1b52-7a43-4d1e-8c55-0123456789ab");
    LocalDate day = LocalDate.of(2024, 3, 1);
    OffsetDateTime instant = OffsetDateTime.parse("2024-03-01T02:00:00.123456Z");
    return Stream.of(
        arguments("long", 42L, List.of(42L, 42, (short) 42, "42", " 42 ", "42.0", 42.0), 43),
        arguments("int", -7, List.of(-7, -7L, "-7", new BigDecimal("-7.00")), (1L << 32) - 7),
        arguments("string", "42", List.of("42", 42, 42L), "42 "),
        arguments("string", "", List.of(""), " "),
        arguments("string", "Zürich\0", List.of("Zürich\0"), "Zürich"),
        arguments("boolean", true, List.of(true, "TRUE", 1), false),
        arguments("double", 1.5, List.of(1.5, 1.5f, "1.50"), 1.25),
        arguments("decimal(9, 2)", new BigDecimal("1.50"), List.of("1.5", 1.5, 1.5f), "1.501"),
        arguments(
            "date", day, List.of(day, Date.valueOf(day), "2024-03-01", 20240301), "2024-03-02"),
        arguments("time", LocalTime.of(9, 30), List.of("09:30", "09:30:00.000"), "09:30:01"),
        arguments(
            "timestamptz",
            instant,
            List.of(
                Timestamp.from(instant.toInstant()),
                "2024-03-01 03:00:00.123456",
                "2024-03-01T10:00:00.123456+08:00"),
            "2024-03-01T02:00:00.123Z"),
        arguments(
            "timestamp",
            LocalDateTime.parse("2024-03-01T03:00:00.123456"),
            List.of(Timestamp.from(instant.toInstant()), "2024-03-01 03:00:00.123456"),
            "2024-03-01T03:00:00.123456Z"),
        arguments(
            "uuid",
            uuid,
            List.of(uuid, uuid.toString(), "9F0C1B527A434D1E8C550123456789AB"),
            new UUID(0, 0)),
        arguments(
            "binary",
            ByteBuffer.wrap(new byte[] {1, 0}),
            List.of(new byte[] {1, 0}, new Byte[] {1, 0}, "AQA="),
            new byte[] {1}));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void aCoordinateFindsTheRowThatPutIcebergWouldStoreItAs(
      String type, Object stored, List<Object> same, Object other) {
    Schema schema =
        new Schema(
            optional(1, "note", Types.StringType.get()),
            optional(2, "id", Types.fromPrimitiveString(type)));
    create(schema, new Object[] {"found", stored}, new Object[] {"no key", null});
    rig.set("columns", "note").set("time-zone", "Europe/Paris").enable();

    assertThat(same)
        .allSatisfy(key -> assertThat(rig.find(key).toMap()).isEqualTo(Map.of("note", "found")));
    assertThat(rig.find(other)).isNull();
    assertThat(rig.find(null)).isNull();
  }

  @Test
  void aKeyThatNoRowCouldHaveIsUnmatchedWithAWarningAMinute() {
    ScanTables.orders(warehouse, "orders", 1);
    rig.enable();
    assertThat(rig.find("")).isNull();
    assertThat(rig.warnings()).isEmpty();

    assertThat(rig.find("N/A")).isNull();
    assertThat(rig.find(1.5)).isNull();
    assertThat(rig.warnings())
        .singleElement()
        .asString()
        .contains("sales.orders", "column id: \"N/A\" is not a long");
    rig.pass(Duration.ofMinutes(1));
    assertThat(rig.find(1.5)).isNull();
    assertThat(rig.warnings()).hasSize(2);
  }

  @Test
  void aKeyOfSeveralColumnsIsRequiredAsItWasTyped() throws LookupFailureException {
    Schema schema =
        new Schema(
            optional(1, "a", Types.StringType.get()),
            optional(2, "b", Types.StringType.get()),
            optional(3, "n", Types.IntegerType.get()));
    create(schema, new Object[] {"x", "yz", 1}, new Object[] {"xy", "z", 2});
    rig.set("key-columns", " B , a").set("columns", "n AS number").enable();

    assertThat(rig.service.getRequiredKeys()).containsExactly("B", "a");
    assertThat(rig.service.lookup(Map.of("a", "xy", "B", "z", "more", 0)).orElseThrow().toMap())
        .isEqualTo(Map.of("number", 2));
    assertThat(rig.service.lookup(Map.of("a", "z", "B", "xy"))).isEmpty();
    assertThatThrownBy(() -> rig.service.lookup(Map.of("a", "x")))
        .isInstanceOf(LookupFailureException.class)
        .hasMessageContaining("no coordinate \"B\"");
  }

  @Test
  void theIdentifierFieldsAreTheKeyByDefaultAndEveryRowIsFound() {
    Customers.create(warehouse, 5_000);
    try (LookupRig customers = new LookupRig(warehouse, "customers").enable()) {
      assertThat(customers.service.getRequiredKeys()).containsExactly("id");
      for (long number = 0; number < 5_000; number++) {
        assertThat(customers.find(Customers.id(number)).getValue("code"))
            .isEqualTo(Customers.code(number));
        assertThat(customers.find(Customers.id(number) + 1)).isNull();
      }
      assertThat(customers.find(0).getSchema().getFields()).allMatch(RecordField::isNullable);
      assertThat(customers.verify()).startsWith("SUCCESSFUL: Holds 5,000 rows").endsWith(": id.");
    }
  }

  @Test
  void filterAndTagChooseTheRows() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    long tagged = ScanTables.upsert(table, 3, "tagged");
    table.manageSnapshots().createTag("v1", tagged).commit();
    ScanTables.upsert(table, 3, "later");
    rig.set("filter", "note <> 'n4'").set("columns", "note").set("snapshot-ref", "v1").enable();
    assertThat(rig.find(3).getValue("note")).isEqualTo("tagged");
    assertThat(rig.find(4)).isNull();
  }

  @Test
  void changingAReturnedRecordChangesNoOther() {
    Types.StructType address = Types.StructType.of(optional(10, "city", Types.StringType.get()));
    Schema schema =
        new Schema(
            optional(1, "id", Types.LongType.get()),
            optional(2, "day", Types.DateType.get()),
            optional(3, "ship", address),
            optional(4, "tags", Types.ListType.ofOptional(11, Types.StringType.get())),
            optional(
                5,
                "sizes",
                Types.MapType.ofOptional(12, 13, Types.StringType.get(), Types.IntegerType.get())));
    LocalDate day = LocalDate.of(2024, 3, 1);
    create(
        schema,
        new Object[] {
          1L, day, row(new Schema(address.fields()), "Lyon"), List.of("a"), Map.of("s", 1)
        });
    rig.enable();

    Record changed = rig.find(1);
    ((Date) changed.getValue("day")).setTime(0);
    ((Record) changed.getValue("ship")).setValue("city", "Oslo");
    ((Record) changed.getValue("ship")).setValue("zip", "0150");
    changed.setArrayValue("tags", 0, "b");
    changed.setMapValue("sizes", "s", 2);
    changed.setValue("id", 2L);
    changed.setValue("added", true);
    changed.incorporateInactiveFields();
    assertThat(changed.getValue("id")).isEqualTo(2L);

    Record fresh = rig.find(1);
    assertThat(fresh.getSchema().getFieldNames())
        .containsExactly("id", "day", "ship", "tags", "sizes");
    assertThat(fresh.getValue("id")).isEqualTo(1L);
    assertThat(fresh.getValue("day")).isEqualTo(Date.valueOf(day));
    assertThat(((Record) fresh.getValue("ship")).toMap()).isEqualTo(Map.of("city", "Lyon"));
    assertThat(((Record) fresh.getValue("ship")).getSchema().getFieldNames())
        .containsExactly("city");
    assertThat(fresh.getAsArray("tags")).containsExactly("a");
    assertThat(fresh.getValue("sizes")).isEqualTo(Map.of("s", 1));
  }

  @Test
  void everyTypeComesBackAsTheTextThatAScanGives() {
    Table table =
        warehouse.create("orders", RandomRows.EVERY_TYPE, PartitionSpec.unpartitioned(), Map.of());
    new Writers(table, FileFormat.AVRO).append(new RandomRows(7).rows(table.schema(), 200));
    rig.set("type-mapping", "TEXT").enable();

    var asText = OutputColumns.parse(null, table.schema()).rows(TypeMapping.TEXT, false);
    for (var stored : Warehouse.rows(table)) {
      var expected = asText.apply(stored);
      assertThat(Stream.of(rig.find(stored.getField("id")).getValues()).map(String::valueOf))
          .containsExactlyElementsOf(
              IntStream.range(0, expected.size()).mapToObj(i -> "" + expected.get(i)).toList());
    }
  }

  @Test
  void aDateThatNiFiWouldShiftIsRefusedUnlessItIsText() {
    Schema schema =
        new Schema(
            optional(1, "id", Types.LongType.get()), optional(2, "day", Types.DateType.get()));
    create(schema, new Object[] {1L, LocalDate.of(1, 1, 1)});
    assertThat(rig.verify()).startsWith("FAILED").contains("0001-01-01", "Text times");
    assertThat(rig.set("type-mapping", "TEXT_TIMES").enable().find(1).getValue("day"))
        .isEqualTo("0001-01-01");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table-name  | order   | sales.order: the table does not exist
          key-columns | number  | there is no column "number". Change Key Columns
          key-columns | note    | has the key note = "n1". Add a column to Key Columns
          snapshot-ref| audit   | the table has no branch or tag "audit"
          max-memory  | 1 KB    | of at most 101 rows, which may need about 1 MB in all. Keep fewer columns or rows in memory with Columns or Filter, or raise Max Memory.
          """)
  void aServiceThatCannotAnswerIsNotEnabled(String property, String value, String message) {
    ScanTables.upsert(ScanTables.orders(warehouse, "orders", 10), 0, "n1");
    assertThatThrownBy(rig.set(property, value)::enable).hasMessageContaining(message);
    assertThatThrownBy(() -> rig.service.lookup(Map.of("id", 1)))
        .isInstanceOf(LookupFailureException.class);
  }

  @Test
  void aTableWithoutIdentifierFieldsNeedsKeyColumns() {
    ScanTables.orders(warehouse, "orders", 1);
    assertThat(new LookupRig(warehouse, "orders").verify())
        .isEqualTo(
            "FAILED: The table declares no key (it has no identifier fields). Set Key Columns to the columns that identify a row.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"key-columns|,", "key-columns|id, ID", "filter|id = :id", "table-name|orders$refs"})
  void aSettingThatCannotWorkIsInvalid(String property, String value) {
    rig.runner.assertValid(rig.service);
    rig.set(property, value).runner.assertNotValid(rig.service);
  }

  private void create(Schema schema, Object[]... rows) {
    Table table = warehouse.create("orders", schema, PartitionSpec.unpartitioned(), Map.of());
    new Writers(table, FileFormat.PARQUET)
        .append(Arrays.stream(rows).map(values -> row(table.schema(), values)).toList());
  }
}
