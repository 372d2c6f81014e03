package io.icefloe.nifi.scan.read;

import static io.icefloe.nifi.testing.Scans.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.types.Types;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files from Hive have no field ids and do not hold their partition columns. */
class ImportedFilesTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "region", Types.StringType.get()),
          optional(2, "id", Types.LongType.get()),
          optional(3, "name", Types.StringType.get()),
          optional(4, "seen", Types.TimestampType.withoutZone()));

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void findsColumnsByTheirMappedNamesAndFillsInThePartition(FileFormat format) throws IOException {
    Table table = imported(format);
    table.updateSchema().renameColumn("name", "title").commit();

    assertThat(Scans.rows(table, "region = 'north' AND title = 'a'"))
        .extracting(row -> List.of(row.get(0), row.get(1), row.get(2)))
        .containsExactly(List.of("north", 7L, "a"));
    assertThat(Scans.rows(table, "region = 'south' OR id = 8")).isEmpty();
  }

  @Test
  void readsAndFiltersInt96Timestamps() throws IOException {
    List<Record> rows = Scans.rows(imported(FileFormat.PARQUET), "seen > '1970-01-02 00:00:00'");

    assertThat(text(rows)).containsExactly("north,7,a,1970-01-02T00:00:01.000002");
  }

  /** Iceberg 1.1.0 cannot write such a manifest, so the value is put in afterwards. */
  @Test
  void readsAnotherWritersPartitionOfAFixedColumn() throws IOException {
    Schema schema = new Schema(optional(1, "code", Types.FixedType.ofLength(2)));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("code").build();
    Table table = new Warehouse(folder).create("t", schema, spec, Map.of());
    new Writers(table, FileFormat.AVRO).append(List.of(Warehouse.row(schema)));
    String manifest = table.currentSnapshot().dataManifests(table.io()).get(0).path();
    GenericData.Record entry;
    try (var in =
        new DataFileReader<GenericData.Record>(new File(manifest), new GenericDatumReader<>())) {
      entry = in.next();
    }
    var partition =
        (GenericData.Record) ((GenericData.Record) entry.get("data_file")).get("partition");
    var type = partition.getSchema().getField("code").schema().getTypes().get(1);
    partition.put("code", new GenericData.Fixed(type, new byte[] {1, -1}));
    try (var out = new DataFileWriter<GenericData.Record>(new GenericDatumWriter<>())) {
      out.create(entry.getSchema(), table.io().newOutputFile(manifest).createOrOverwrite());
      out.append(entry);
    }
    // The manifest has a new length now, which its list must give.
    String list = table.currentSnapshot().manifestListLocation();
    GenericData.Record listed;
    try (var in =
        new DataFileReader<GenericData.Record>(new File(list), new GenericDatumReader<>())) {
      listed = in.next();
    }
    listed.put("manifest_length", new File(manifest).length());
    try (var out = new DataFileWriter<GenericData.Record>(new GenericDatumWriter<>())) {
      out.create(listed.getSchema(), table.io().newOutputFile(list).createOrOverwrite());
      out.append(listed);
    }

    assertThat(Scans.rows(table))
        .containsExactly(Warehouse.row(schema, (Object) new byte[] {1, -1}));
  }

  private Table imported(FileFormat format) throws IOException {
    Path file = folder.resolve("000000_0");
    switch (format) {
      case PARQUET -> writeParquet(file);
      case ORC -> writeOrc(file);
      default -> writeAvro(file);
    }
    Table table =
        new Warehouse(folder)
            .create(
                "t",
                SCHEMA,
                PartitionSpec.builderFor(SCHEMA).identity("region").build(),
                Map.of(
                    TableProperties.DEFAULT_NAME_MAPPING,
                    NameMappingParser.toJson(MappingUtil.create(SCHEMA))));
    DataFile data =
        DataFiles.builder(table.spec())
            .withPath(file.toString())
            .withFormat(format)
            .withPartitionPath("region=north")
            .withFileSizeInBytes(Files.size(file))
            .withRecordCount(1)
            .build();
    table.newAppend().appendFile(data).commit();
    return table;
  }

  private static void writeParquet(Path file) throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
            message hive_schema {
              optional binary name; optional int32 unmapped; optional int64 id; optional int96 seen;
            }""");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      writer.write(
          new SimpleGroup(type)
              .append("name", "a")
              .append("id", 7L)
              .append("seen", new NanoTime(2_440_589, 1_000_002_003L)));
    }
  }

  private static void writeOrc(Path file) throws IOException {
    TypeDescription type = TypeDescription.fromString("struct<name:string,unmapped:int,id:bigint>");
    try (var writer =
        OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toString()),
            OrcFile.writerOptions(new Configuration()).setSchema(type))) {
      var batch = type.createRowBatch();
      ((BytesColumnVector) batch.cols[0]).setVal(0, "a".getBytes(UTF_8));
      ((LongColumnVector) batch.cols[2]).vector[0] = 7;
      batch.size = 1;
      writer.addRowBatch(batch);
    }
  }

  private static void writeAvro(Path file) throws IOException {
    var type =
        SchemaBuilder.record("t")
            .fields()
            .optionalString("name")
            .optionalInt("unmapped")
            .optionalLong("id")
            .endRecord();
    try (var writer = new DataFileWriter<GenericData.Record>(new GenericDatumWriter<>(type))) {
      writer.create(type, file.toFile());
      writer.append(new GenericRecordBuilder(type).set("name", "a").set("id", 7L).build());
    }
  }
}
