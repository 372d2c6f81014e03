package io.icefloe.nifi.processors.put;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Verification;
import java.nio.file.Path;
import org.apache.iceberg.PartitionField;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CreateTableChecksTest {
  private static final String ROW =
      "{\"id\":1,\"ts\":\"2024-03-01T10:00:00\",\"ts_day\":\"Friday\",\"ID_BUCKET\":7}";

  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder).set("create-table", "true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          day(ts) | ts_day_2
          day(ts), ts_day | ts_day_2 ts_day
          bucket(4, id), bucket(8, id) | id_bucket_2 id_bucket_3
          month(ts), truncate(2, ts_day) | ts_month ts_day_trunc
          """)
  void partitionFieldGetsANameThatIsFree(String partitionBy, String names) {
    flow.set("partition-by", partitionBy);
    assertThat(Verification.steps(flow.runner)).singleElement().asString().startsWith("SUCCESSFUL");

    flow.succeed(ROW);

    assertThat(flow.table().spec().fields())
        .map(PartitionField::name)
        .containsExactly(names.split(" "));
    assertThat(flow.rows()).containsExactly("1,2024-03-01T10:00,Friday,7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          write-mode=UPSERT | an upsert needs a key
          write-mode=UPSERT; key-columns=id; sequence-column=ID | is part of the key
          write-mode=UPSERT; key-columns=id; upsert-strategy=POSITION_DELETES; table-property.format-version=1 | format version 1
          write-mode=UPSERT; key-columns=id; upsert-strategy=EQUALITY_DELETES; partition-by=day(ts) | does not decide the partition
          write-mode=UPSERT; key-columns=id; table-property.write.delete.format.default=csv | write.delete.format.default
          write-mode=OVERWRITE; overwrite-scope=FILTER; overwrite-filter=id = :n | :n is not set
          write-mode=OVERWRITE; overwrite-scope=FILTER; overwrite-filter=id = ${none} | syntax error
          partition-by=day(ts${none} | is not understood
          partition-by=day(ts), hour(ts) | Partition By
          sort-by=${none} | Sort By is set but evaluates to nothing
          snapshot-property.run=${none} | evaluates to nothing
          table-property.format-version=4 | Set table-property.format-version to 1
          table-property.write.format.default=csv | Set it to parquet, orc or avro
          table-property.write.parquet.compression-codec=zip | zip
          file-format=ORC; table-property.write.orc.compression-codec=zip | zip
          file-format=AVRO; table-property.write.avro.compression-codec=zip | zip
          table-property.write.metadata.compression-codec=zip | zip
          table-property.write.target-file-size-bytes=big | positive whole number
          table-property.commit.retry.num-retries=many | properties
          """)
  void settingsThatCannotWorkFailVerifyAndLeaveNoTable(String settings, String words) {
    Verification.set(flow.runner, settings);

    assertThat(Verification.steps(flow.runner))
        .singleElement()
        .asString()
        .startsWith("FAILED Table")
        .containsIgnoringCase(words);
    assertThat(flow.refuse(ROW)).containsIgnoringCase(words);
    assertThat(flow.root()).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          write-mode=OVERWRITE; overwrite-scope=FILTER; overwrite-filter=nope = 1 | no column "nope"
          write-mode=OVERWRITE; overwrite-scope=FILTER; overwrite-filter=id = 2 | record 1
          write-mode=UPSERT; key-columns=note | record 1
          table-property.write.metadata.metrics.column.nope=full | nope
          """)
  void firstFlowFileThatCannotBeWrittenLeavesNoTable(String settings, String words) {
    Verification.set(flow.runner, settings);

    assertThat(Verification.steps(flow.runner)).allMatch(step -> step.startsWith("SUCCESSFUL"));
    assertThat(flow.refuse(PutFlow.json("1,eu,null", "2,eu,a"))).contains(words);
    assertThat(flow.root()).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "ORC", "AVRO"})
  void verifyWritesNothingWhereThePropertiesPoint(String format) {
    String elsewhere = flow.warehouse.folder().resolve("elsewhere").toString();
    flow.set("file-format", format, "write-mode", "UPSERT", "key-columns", "id")
        .set("table-property.write.data.path", elsewhere)
        .set("table-property.write.metadata.path", elsewhere);

    assertThat(Verification.steps(flow.runner)).singleElement().asString().startsWith("SUCCESSFUL");
    assertThat(flow.warehouse.folder()).isEmptyDirectory();
  }

  @Test
  void badRecordsOfTheFirstFlowFileAreSetAsideOnce() {
    flow.set("write-mode", "UPSERT", "key-columns", "note", "max-invalid-records", "1");

    flow.put("1,eu,null", "2,eu,a");

    assertThat(flow.out("invalid")).hasSize(1);
    assertThat(flow.rows()).containsExactly("2,eu,a");
  }
}
