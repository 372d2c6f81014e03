package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.io.InMemoryFile;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.testing.GeneralPath;
import io.icefloe.nifi.write.parquet.ParquetFooter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet content without a Record Reader, as DuckDB and parquet-java write it. */
class BuiltInParquetTest {
  private static final String FLAT =
      """
      SELECT i AS id, (i * 7)::INT AS small, nullif(i % 3, 0) = 1 AS flag, (i / 8)::FLOAT AS single, -i / 3 AS twice,
      (i * 1.25)::DECIMAL(9,2) AS price, (10 ** (i % 25))::HUGEINT::DECIMAL(38,3) AS vast, DATE '1969-12-25' + i::INT AS born,
      TIME '10:00:00.000001' AS alarm, TIMESTAMP '1969-12-31 23:59:59' + to_microseconds(i * 4001) AS wall,
      TIMESTAMPTZ '2024-03-01 10:00:00.5+00' AS instant, make_timestamp_ns(i * 500) AS nanos, wall::TIMESTAMP_MS AS millis,
      nullif(repeat('é', i % 9), 'é') AS text, md5(i::TEXT)::UUID AS guid, encode(i::TEXT) AS blob
      FROM range(3000) t(i)""";

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void createRig() {
    rig =
        new InputRig(folder.resolve("warehouse"))
            .builtIn("PARQUET", "time-zone", "Asia/Shanghai", "max-invalid-percent", "100");
  }

  @Test
  void aNewTableGetsTheFilesTypesAndEveryValue() throws Exception {
    InputRig.Outcome outcome =
        agreed(rig.set("create-table", "true"), parquet(FLAT, "ROW_GROUP_SIZE 2048"));

    assertThat(rig.columns())
        .isEqualTo(
            "id: long, small: int, flag: boolean, single: float, twice: double, price: decimal(9, 2), vast: decimal(38, 3), born: date,"
                + " alarm: time, wall: timestamp, instant: timestamptz, nanos: timestamp, millis: timestamp, text: string, guid: uuid, blob: binary");
    assertThat(outcome.changes().get(1))
        .isEqualTo(
            "+[2, 14, false, 0.25, -0.6666666666666666, 2.50, 100.000, 1969-12-27, 10:00:00.000001, 1969-12-31T23:59:59.008002,"
                + " 2024-03-01T10:00:00.500Z, 1970-01-01T00:00:00.000001, 1969-12-31T23:59:59.008, éé, c81e728d9d4c2f636f067f89cc14862c, 32]");
    assertThat(outcome.rows())
        .hasSize(1500)
        .filteredOn(PackedRow.class::isInstance)
        .hasSizeGreaterThan(500);
    assertThat(outcome.invalid().lines())
        .hasSize(1500)
        .allMatch(line -> line.contains("finer than the microseconds"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "small long; ID int; price decimal(5,2); text string!",
        "id decimal(9,1); single double; twice string; born timestamp",
        "wall timestamptz; instant timestamp; guid string; blob string; absent long"
      })
  void otherColumnsTakeTheValuesAsFromAnyOtherSource(String columns) throws Exception {
    rig.table(columns).set("unmatched-field-behavior", "IGNORE");

    InputRig.Outcome outcome = agreed(rig, parquet(FLAT, "PARQUET_VERSION V2, COMPRESSION zstd"));

    assertThat(outcome.rows()).isNotEmpty();
    assertThat(outcome.rows().size() + outcome.invalid().lines().count()).isEqualTo(3000);
  }

  @Test
  void nestedAndUnsignedValuesAreRead() throws Exception {
    byte[] file =
        parquet(
            "SELECT 18446744073709551615::UBIGINT AS big, 4294967295::UINTEGER AS mid, [[1, NULL], [], NULL] AS grid,"
                + " {'a b': [{'x': DATE '2024-03-01'}], 'c': NULL::TEXT} AS s, MAP {7: 'a'} AS m",
            "COMPRESSION gzip");

    assertThat(rig.set("create-table", "true").put(file).ok().changes())
        .containsExactly(
            "+[18446744073709551615, 4294967295, [[1, null], [], null], [[[2024-03-01]], null], {7=a}]");
    assertThat(rig.columns())
        .isEqualTo(
            "big: decimal(20, 0), mid: long, grid: list<list<int>>, s: struct<a b: list<struct<x: date>>, c: string>, m: map<int, string>");
  }

  @Test
  void sparksTimestampsAreInstantsAndTextMustBeUtf8() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int96 seen; required binary note (STRING); }");
    Path file = folder.resolve("int96");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
      for (int i = 0; i < 4; i++) {
        byte[] note = {i == 3 ? (byte) 0xE9 : (byte) 'a'};
        writer.write(
            new SimpleGroupFactory(schema)
                .newGroup()
                .append("seen", new NanoTime(2_440_589, i == 2 ? 1 : 1000))
                .append("note", org.apache.parquet.io.api.Binary.fromConstantByteArray(note)));
      }
    }

    InputRig.Outcome outcome =
        agreed(rig.table("seen timestamptz; note string"), Files.readAllBytes(file));

    assertThat(outcome.changes()).hasSize(2).containsOnly("+[1970-01-02T00:00:00.000001Z, a]");
    assertThat(outcome.invalid()).contains("finer than the microseconds", "not UTF-8");
  }

  @Test
  void filesThatWereJoinedAreRefused() throws Exception {
    byte[] small = parquet("SELECT 1::BIGINT AS id FROM range(1000)", "COMPRESSION snappy");
    byte[] large = parquet("SELECT hash(i) >> 1 AS id FROM range(1000) t(i)", "COMPRESSION snappy");
    rig.table("id long");

    for (byte[] joined :
        List.of(
            Bytes.concat(small, small), Bytes.concat(small, large), Bytes.concat(large, small))) {
      assertThat(rig.put(joined).error()).contains("several Parquet files joined together");
    }
  }

  @Test
  void anIcebergSchemaThatAToolLeftBehindIsNotBelieved() throws Exception {
    String stale =
        SchemaParser.toJson(
            new org.apache.iceberg.Schema(
                Types.NestedField.optional(1, "p", Types.FloatType.get())));
    byte[] file =
        parquet(
            "SELECT 0.1234567890123::DOUBLE AS p",
            "FIELD_IDS {p: 1}, KV_METADATA {'iceberg.schema': '" + stale + "'}");

    assertThat(rig.set("create-table", "true").put(file).ok().changes())
        .containsExactly("+[0.1234567890123]");
  }

  @Test
  void aColumnOfTheNullTypeBecomesAString() throws Exception {
    byte[] file =
        parquet("SELECT i AS id, NULL::INT AS note FROM range(3) t(i)", "COMPRESSION snappy");
    int start = (int) ParquetFooter.start(new InMemoryFile("input", file).newStream(), file.length);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(file, start, file.length - start));
    footer
        .getSchema()
        .get(2)
        .setLogicalType(LogicalType.UNKNOWN(new NullType()))
        .unsetConverted_type();
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    changed.write(file, 0, start);
    Util.writeFileMetaData(footer, changed);
    changed.write(Ints.toByteArray(Integer.reverseBytes(changed.size() - start)));
    changed.write(file, 0, 4);

    assertThat(agreed(rig.set("create-table", "true"), changed.toByteArray()).changes())
        .containsExactly("+[0, null]", "+[1, null]", "+[2, null]");
    assertThat(rig.columns()).isEqualTo("id: long, note: string");
  }

  @Test
  void damagedAndOtherContentIsNamed() throws Exception {
    rig.table("id long").set("unmatched-field-behavior", "IGNORE");
    byte[] file = parquet(FLAT, "COMPRESSION zstd");
    byte[] zeroed = file.clone();
    Arrays.fill(zeroed, 10, 200, (byte) 0);

    assertThat(rig.put(Arrays.copyOf(file, file.length - 20)).error())
        .contains("the Parquet file is damaged (it ends before its footer)");
    assertThat(rig.put(zeroed).error()).contains("the Parquet file is damaged at record 1");
    assertThat(rig.put(parquet("SELECT 1 AS id", "COMPRESSION brotli")).error())
        .contains("compressed with brotli");
    assertThat(rig.put("id\n1").error()).contains("is not a Parquet file");
    assertThat(rig.builtIn("AVRO").put(file).error()).contains("Set Content Format to Parquet");
  }

  private static InputRig.Outcome agreed(InputRig rig, byte[] file) {
    InputRig.Outcome fast = rig.put(file).ok();
    InputRig.Outcome general = GeneralPath.during(() -> rig.put(file).ok());
    assertThat(fast.changes()).isEqualTo(general.changes());
    assertThat(fast.invalid()).isEqualTo(general.invalid());
    return fast;
  }

  private byte[] parquet(String query, String options) throws SQLException, IOException {
    Path file = folder.resolve("input.parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      statement.execute("COPY (%s) TO '%s' (FORMAT parquet, %s)".formatted(query, file, options));
    }
    return Files.readAllBytes(file);
  }
}
