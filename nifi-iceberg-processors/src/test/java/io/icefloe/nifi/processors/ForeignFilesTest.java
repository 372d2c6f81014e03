package io.icefloe.nifi.processors;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.ForeignFiles;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.orc.storage.ql.exec.vector.DateColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.RowGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files that other engines wrote give the right rows in a scan, an upsert and a compaction, or a
 * refusal.
 */
class ForeignFilesTest extends ForeignTableFixture {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void emptyRowGroupDoesNotShiftPositions(boolean fast) throws IOException {
    System.setProperty(FastPaths.PROPERTY, Boolean.toString(fast));
    create(optional(2, "note", Types.StringType.get()));
    table
        .updateProperties()
        .set("write.parquet.row-group-size-bytes", "1")
        .set("write.parquet.row-group-check-min-record-count", "1")
        .set("write.parquet.row-group-check-max-record-count", "1")
        .commit();
    Schema schema = table.schema();
    Path file =
        ForeignFiles.local(
            new Writers(table, FileFormat.PARQUET)
                .data(
                    LongStream.of(1, 2, 3)
                        .mapToObj(id -> Warehouse.row(schema, id, "old"))
                        .toList())
                .path());
    ForeignFiles.editFooter(
        file,
        footer -> {
          RowGroup empty = footer.row_groups.get(1).deepCopy().setNum_rows(0);
          empty.columns.forEach(
              column -> column.meta_data.setNum_values(0).setTotal_compressed_size(0));
          footer.row_groups.add(1, empty);
        });
    files.add(file, 3);

    upsert("{'id':3,'note':'new'}");

    assertScanAndCompaction("1,old", "2,old", "3,new");
  }

  @Test
  void hiveColumnsThatOnlyHaveNumbersAreReadByTheirMappedNamesOrRefused() throws IOException {
    create(optional(2, "n", Types.LongType.get()));
    files
        .mapped()
        .add(
            files.orc(
                "struct<_col0:bigint,_col1:bigint>",
                2,
                columns -> {
                  System.arraycopy(
                      new long[] {1, 2}, 0, ((LongColumnVector) columns[0]).vector, 0, 2);
                  System.arraycopy(
                      new long[] {2, 1}, 0, ((LongColumnVector) columns[1]).vector, 0, 2);
                }),
            2);
    assertThat(scan().failure())
        .contains("none of its columns (_col0, _col1)", "schema.name-mapping.default");

    mapping("[{'field-id':1,'names':['id','_col0']},{'field-id':2,'names':['n','_col1']}]");
    assertThat(rows(scan().set("columns", "n").set("filter", "id = 1"))).containsExactly("2");
    put.set("key-columns", "n");
    upsert("{'id':7,'n':1}");

    assertScanAndCompaction("1,2", "7,1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " = 1"})
  void columnInAnotherCaseOrWithoutAnIdIsRead(String id) throws IOException {
    create(optional(2, "customername", Types.StringType.get()));
    files
        .mapped()
        .add(
            files.parquet(
                "optional int64 id" + id + "; optional binary CustomerName (STRING);",
                1,
                (row, i) -> row.append("id", 1L).append("CustomerName", "Ann")),
            1);
    upsert("{'id':2,'customername':'Bo'}");

    assertScanAndCompaction("1,Ann", "2,Bo");
  }

  @Test
  void rewriteRefusesAFileWithAColumnThatTheTableMayMean() throws IOException {
    create(optional(2, "name", Types.StringType.get()));
    Path file =
        files.parquet(
            "optional int64 id; optional binary customer_name (STRING);",
            2,
            (row, i) -> row.append("id", (long) i).append("customer_name", "Ann"));
    files.mapped().add(file, 2);
    upsert("{'id':0,'name':'Bo'}");

    assertThat(rows(scan())).containsExactlyInAnyOrder("0,Bo", "1,null");
    String refusal =
        file.getFileName() + " has columns that the table does not know (customer_name)";
    assertThat(compaction().refuse("COMPACT")).contains(refusal);
    assertThat(put.set("upsert-strategy", "REWRITE").refuse("{\"id\":1,\"name\":\"Cy\"}"))
        .contains(refusal);
  }

  @Test
  void rewriteRefusesAColumnWithAnIdFromAnotherTable() throws IOException {
    create(optional(2, "v", Types.StringType.get()));
    files.add(
        files.parquet(
            "optional int64 id = 1; optional binary v (STRING) = 20;",
            1,
            (row, i) -> row.append("id", 1L).append("v", "Ann")),
        1);
    files.add(files.parquet("optional int64 id = 1;", 1, (row, i) -> row.append("id", 2L)), 1);

    assertThat(new MaintainFlow(folder).set("min-input-files", "2").refuse("COMPACT"))
        .contains("does not know (v)");
  }

  @Test
  void fileWithNoIdsAndNoMappingIsNotReadAgainstItsOwnNames() throws IOException {
    create(optional(2, "n", Types.LongType.get()));
    files.add(
        files.parquet(
            "optional int64 n; optional int64 id;",
            1,
            (row, i) -> row.append("n", 5L).append("id", 1L)),
        1);

    assertThat(scan().failure()).contains("are not in the table's order");
  }

  @ParameterizedTest
  @CsvSource({"ORC, _file", "ORC, _pos", "PARQUET, _pos", "AVRO, _pos", "PARQUET, _deleted"})
  void columnWithTheNameOfAMetadataColumnIsTheTablesOwn(FileFormat format, String name) {
    create(optional(2, name, Types.StringType.get()), optional(3, "z", Types.StringType.get()));
    new Writers(table, format)
        .append(
            List.of(
                Warehouse.row(table.schema(), 1L, "a", "b"),
                Warehouse.row(table.schema(), 2L, "c", "d")));
    upsert("{'id':2,'" + name + "':'e','z':'f'}");
    put.set("upsert-strategy", "REWRITE");
    upsert("{'id':2,'" + name + "':'g','z':'h'}");

    assertScanAndCompaction("1,a,b", "2,g,h");
  }

  @Test
  void listsOfTwoLevelsAreReadAsWritten() throws IOException {
    create(
        optional(
            2,
            "ll",
            Types.ListType.ofOptional(4, Types.ListType.ofOptional(5, Types.IntegerType.get()))),
        optional(3, "bare", Types.ListType.ofOptional(6, Types.IntegerType.get())));
    String fields =
        "optional int64 id; optional group ll (LIST) { repeated group array (LIST) { repeated int32 array; } } repeated int32 bare;";
    files
        .mapped()
        .add(
            files.parquet(
                fields,
                2,
                (row, i) -> {
                  row.append("id", (long) i);
                  if (i == 1) {
                    Group lists = row.append("bare", 5).append("bare", 6).addGroup("ll");
                    lists.addGroup("array").append("array", 1).append("array", 2);
                    lists.addGroup("array");
                    lists.addGroup("array").append("array", 3).append("array", 4);
                  }
                }),
            2);
    upsert("{'id':2,'ll':null,'bare':null}");

    assertScanAndCompaction("0,null,[]", "1,[[1, 2], [], [3, 4]],[5, 6]", "2,null,null");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void listKeepsItsElementsWhenAllOfTheirFieldsAreNew(FileFormat format) {
    create(
        optional(
            2,
            "l",
            Types.ListType.ofOptional(
                3, Types.StructType.of(optional(4, "x", Types.IntegerType.get())))));
    Schema element = new Schema(table.schema().findType("l.element").asStructType().fields());
    new Writers(table, format)
        .append(
            List.of(
                Warehouse.row(
                    table.schema(),
                    1L,
                    Arrays.asList(Warehouse.row(element, 1), null, Warehouse.row(element, 2))),
                Warehouse.row(table.schema(), 2L, List.of())));
    table.updateSchema().addColumn("l", "y", Types.IntegerType.get()).commit();
    table.updateSchema().deleteColumn("l.x").commit();
    upsert("{'id':3,'l':null}");

    assertScanAndCompaction("1,[{\"y\": null}, null, {\"y\": null}]", "2,[]", "3,null");
  }

  @Test
  void millisecondTimesAndUnsignedIntegersAreRead() throws IOException {
    create(
        optional(2, "t", Types.TimeType.get()),
        optional(3, "u8", Types.IntegerType.get()),
        optional(4, "u32", Types.LongType.get()));
    String fields =
        "optional int64 id (INTEGER(64,false)); optional int32 t (TIME(MILLIS,false));"
            + " optional int32 u8 (INTEGER(8,false)); optional int32 u32 (INTEGER(32,false));";
    files
        .mapped()
        .add(
            files.parquet(
                fields,
                1,
                (row, i) ->
                    row.append("id", 1L)
                        .append("t", 36_000_001)
                        .append("u8", 255)
                        .append("u32", -1)),
            1);

    assertThat(rows(scan().set("filter", "u32 > 4000000000 AND t > '10:00:00'")))
        .containsExactly("1,10:00:00.001,255,4294967295");

    files.add(files.parquet(fields, 1, (row, i) -> row.append("id", -1L)), 1);
    assertThat(scan().failure()).contains("stores id as", "the table's type long cannot hold");
  }

  @Test
  void hiveTimestampAndProlepticDateInOrcAreReadAsWritten() throws IOException {
    create(
        optional(2, "at", Types.TimestampType.withZone()),
        optional(3, "day", Types.DateType.get()));
    files
        .mapped()
        .add(
            files.orc(
                "struct<id:int,at:timestamp,day:date>",
                1,
                columns -> {
                  ((LongColumnVector) columns[0]).vector[0] = 1;
                  ((TimestampColumnVector) columns[1]).setUsingProlepticCalendar(true).time[0] =
                      1_709_287_200_000L;
                  ((DateColumnVector) columns[2]).setUsingProlepticCalendar(true).vector[0] =
                      LocalDate.of(1, 1, 1).toEpochDay();
                }),
            1);

    assertThat(Scans.text(Scans.rows(table, "day = '0001-01-01'")))
        .containsExactly("1,2024-03-01T10:00Z,0001-01-01");
  }

  @Test
  void hiveAvroWithMillisecondsIsRead() throws IOException {
    create(optional(2, "at", Types.TimestampType.withoutZone()));
    var schema =
        InputRig.avroSchema(
            "{'name':'ID','type':'int'},{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}");
    var row = new GenericRecordBuilder(schema).set("ID", 1).set("at", 1_709_287_200_001L).build();
    files
        .mapped()
        .add(
            Files.write(
                files.newFile("avro"),
                InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(row))),
            1);

    assertThat(rows(scan())).containsExactly("1,2024-03-01T10:00:00.001");
  }

  @Test
  void keyThatTruncateWrapsRoundHidesNoOtherRow() {
    put =
        new PutFlow(folder)
            .set("write-mode", "UPSERT", "key-columns", "n", "upsert-strategy", "POSITION_DELETES");
    Schema schema = new Schema(required(1, "n", Types.IntegerType.get()));
    table =
        put.warehouse.create(
            "orders",
            schema,
            PartitionSpec.builderFor(schema).truncate("n", 1000).build(),
            Scans.V2);
    upsert("{'n':5}");
    upsert("{'n':-2147483648}{'n':5}");
    upsert("{'n':-2147483648}");

    assertThat(put.rows()).containsExactlyInAnyOrder("-2147483648", "5");
    assertThat(rows(scan().set("filter", "n < 0"))).containsExactly("-2147483648");
  }

  @Test
  void rewriteRefusesTextThatIsNotUtf8() throws IOException {
    create(optional(2, "s", Types.StringType.get()));
    var gbk =
        org.apache.parquet.io.api.Binary.fromConstantByteArray(
            new byte[] {(byte) 0xB1, (byte) 0xED});
    files
        .mapped()
        .add(
            files.parquet(
                "optional int64 id; optional binary s;",
                1,
                (row, i) -> row.append("id", 1L).append("s", gbk)),
            1);
    upsert("{'id':2,'s':'a'}");

    assertThat(compaction().refuse("COMPACT")).contains("holds text that is not UTF-8");
  }
}
