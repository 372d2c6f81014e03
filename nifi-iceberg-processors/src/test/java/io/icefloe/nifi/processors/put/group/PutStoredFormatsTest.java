package io.icefloe.nifi.processors.put.group;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each version stored, spelled out, so that no later release can stop opening it. */
class PutStoredFormatsTest {
  private static final String FLOWFILE_ID = "709bf2ec2885fbc08680f0d3f281e2b7";
  private static final String GROUP_ID = "ebe4a6895e55c7648ae2b8e0488605d8";
  private static final String RUN_ID = "e2da87eaf4f4cec56216aed44e1088e6";
  private static final String CONTENT_HASH = "2a9c98a6c41fa1ad9f4db3e0a13df655";
  private static final String MEMBER_ID = "d7d9db9754d28954ffe1a7788e6fcc43";

  private static final String CHANGE_FIELDS =
      """
      {'name':'id','type':['null','long'],'field-id':1},
      {'name':'region','type':['null','string'],'field-id':2},
      {'name':'note','type':['null','string'],'field-id':3},
      {'name':'_staged_delete','type':'boolean','field-id':2147483457},
      {'name':'_staged_ordinal','type':['null','long'],'field-id':2147483456}
      """;
  private static final String PARTIAL_FIELDS =
      """
      ,{'name':'_staged_present','field-id':2147483455,
        'type':['null',{'type':'array','items':'int','element-id':2147483454}]},
      {'name':'_staged_link','type':['null','string'],'field-id':2147483453},
      {'name':'_staged_placeholder','type':'boolean','field-id':2147483452}
      """;

  private PutFlow flow;
  private Table table;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new PutFlow(folder);
    table = flow.create(FLAT, 2);
  }

  @Test
  void summaryWithOneIdentityIsRecognised() {
    mark("1", Map.of("nifi.batch.id", GROUP_ID, "nifi.batch.start", "1700000000000,1700000000001"));
    flow.set("write-mode", "OVERWRITE").fragment("g", 0, 2, json("1,eu,a"));
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.rows()).isEmpty();
  }

  @Test
  void summaryWithAFileOfIdentitiesIsRecognised() throws IOException {
    Path file = flow.warehouse.folder().resolve("batch.ids");
    Files.write(file, HexFormat.of().parseHex(GROUP_ID + FLOWFILE_ID));
    mark(
        "1",
        Map.of(
            "nifi.batch.ids-file", file.toString(),
            "nifi.batch.earliest-entry", "1700000000000",
            "nifi.batch.latest-entry", "1700000000001"));
    MockFlowFile replay = new MockFlowFile(1000);
    replay.putAttributes(Map.of("uuid", "u"));
    replay.setData(json("1,eu,a").getBytes(StandardCharsets.UTF_8));
    flow.runner.enqueue(replay);
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.rows()).isEmpty();
  }

  @Test
  void summaryOfVersionOneDoesNotVouchForAnIndexThatItsGroupCannotHave() {
    mark("1", Map.of("nifi.batch.id", GROUP_ID));

    flow.set("write-mode", "OVERWRITE").fragment("g", 3, 2, json("1,eu,a"));
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("failure", 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void summaryOfVersionTwoListsItsMembers(boolean inFile) throws IOException {
    Path file =
        Files.write(
            flow.warehouse.folder().resolve("group.ids"), HexFormat.of().parseHex(MEMBER_ID));
    mark(
        "2",
        inFile
            ? Map.of("nifi.batch.id", GROUP_ID, "nifi.batch.members-file", file.toString())
            : Map.of("nifi.batch.id", GROUP_ID, "nifi.batch.members", MEMBER_ID));

    flow.set("write-mode", "OVERWRITE").fragment("g", 0, 2, json("1,eu,a"));
    flow.fragment("g", 0, 2, json("2,eu,b"));
    flow.run();

    assertThat(flow.out("success")).singleElement().matches(f -> f.getContent().contains("\"a\""));
    assertThat(flow.errors()).hasSize(1);
  }

  @Test
  void summaryOfVersionTwoNamesThePieceThatItOverwroteWith() {
    String piece = "1700000000000,1700000000050,0,,," + RUN_ID + ",,";
    mark(
        "2",
        Map.of("nifi.batch.id", GROUP_ID, "nifi.batch.scope", "table", "nifi.batch.piece", piece));

    flow.set("write-mode", "OVERWRITE")
        .runner
        .enqueue(json("1,eu,a"), Map.of("input.flowfile.uuid", "g"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("another piece of this load");
  }

  @Test
  void stagedFragmentOfVersionTwoIsRecognisedByItsContent() throws IOException {
    Path record = stage("APPEND");
    Path payload = Path.of(record.toString().replace(".json", ".avro"));
    Files.writeString(
        record,
        """
        {"version": 2, "identifier": "g", "index": 0, "count": 2, "declared": false,
         "content": "%s", "page": "", "queued": 1700000000000, "queueIndex": 0,
         "entered": 1700000000000, "written": 1700000000001, "records": 1, "invalid": 0,
         "firstReason": null, "payload": {"path": "%s", "length": %d, "specId": 0}}
        """
            .formatted(CONTENT_HASH, payload, Files.size(payload)));

    flow.fragment("g", 0, 2, json("1,eu,a"));
    flow.fragment("g", 1, 2, json("2,eu,b"));
    flow.run();

    assertThat(flow.errors()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
    assertThat(flow.table().currentSnapshot().summary().get("nifi.batch.members"))
        .startsWith(MEMBER_ID);
  }

  @Test
  void summaryOfALaterVersionIsRefused() {
    mark("4", Map.of());

    assertThat(flow.refuse(json("1,eu,a"))).contains("newer release");
  }

  @ParameterizedTest
  @CsvSource({
    "APPEND,9ae52e048d8e45d31f5e199c082e9828",
    "OVERWRITE,cac12dd00b9ae472b25bf081dc9694ed",
    "UPSERT,b57eaa01a1fff10f6dd69e88af81c148"
  })
  void stagedFragmentIsFoundAndCommitted(String mode, String terms) throws IOException {
    Path record = stage(mode);
    assertThat(record.toString())
        .matches(
            ".*/_nifi/staged/\\w{32}/e2da87eaf4f4cec56216aed44e1088e6/fragments/0/0\\."
                + terms
                + "\\.[\\w-]+\\.json");
    Path payload = Path.of(record.toString().replace(".json", ".avro"));
    Files.writeString(
        record,
        """
        {"version": 1, "identifier": "g", "index": 0, "count": 2, "entered": 1700000000000,
         "written": 1700000000001, "records": 1, "invalid": 0, "firstReason": null,
         "payload": {"path": "%s", "length": %d, "specId": %s}}
        """
            .formatted(payload, Files.size(payload), mode.equals("UPSERT") ? "null" : "0"));
    flow.fragment("g", 1, 2, json("2,eu,b"));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
    assertThat(flow.table().currentSnapshot().summary())
        .containsEntry("nifi.batch.id", GROUP_ID)
        .containsEntry("nifi.batch.start", "1700000000000,1700000000001");

    flow.fragment("g", 0, 2, json("1,eu,a"));
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("success", 1);
  }

  @Test
  void stagedChangesKeepTheirFieldIds() throws IOException {
    Path payload = Path.of(stage("UPSERT").toString().replace(".json", ".avro"));

    assertThat(Files.readString(payload, StandardCharsets.ISO_8859_1))
        .contains("{\"name\":\"_staged_delete\",\"type\":\"boolean\",\"field-id\":2147483457}")
        .contains("\"field-id\":2147483456");
  }

  @ParameterizedTest
  @CsvSource({"2,ALL,'3,us,null'", "3,PRESENT,'3,us,old'"})
  void stagedChangesAreReadFromTheirAvroFields(int version, String columns, String row)
      throws IOException {
    flow.seed("1,eu,old");
    flow.set("update-columns", columns);
    Path record = stage("UPSERT");
    assertThat(Files.readString(record)).startsWith("{\"version\":" + version + ",");
    var schema = InputRig.avroSchema(CHANGE_FIELDS + (version == 3 ? PARTIAL_FIELDS : ""));
    var delete = new GenericData.Record(schema);
    Map.of("id", 1L, "_staged_delete", true).forEach(delete::put);
    var put = new GenericData.Record(schema);
    Map.of("id", 3L, "region", "us", "_staged_delete", false).forEach(put::put);
    if (version == 3) {
      Map.of("_staged_link", "", "_staged_placeholder", false).forEach(delete::put);
      Map.of("_staged_link", "", "_staged_placeholder", false, "_staged_present", List.of(1, 2))
          .forEach(put::put);
    }
    Path payload = record.resolveSibling("sample.avro");
    try (var file = new DataFileWriter<Object>(new GenericDatumWriter<>(schema))) {
      file.setMeta("iceberg.schema", SchemaParser.toJson(table.schema()))
          .create(schema, payload.toFile());
      file.append(delete);
      file.append(put);
    }
    Files.writeString(
        record,
        """
        {"version": %d, "identifier": "g", "index": 0, "count": 2, "declared": false,
         "content": "%s", "page": "", "queued": 1700000000000, "queueIndex": 0,
         "entered": 1700000000000, "written": 1700000000001, "records": 2, "invalid": 0,
         "firstReason": null, "payload": {"path": "%s", "length": %d, "specId": null}}
        """
            .formatted(version, CONTENT_HASH, payload, Files.size(payload)));

    flow.fragment("g", 1, 2, json("2,eu,b"));
    flow.run();

    assertThat(flow.errors()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder(row, "2,eu,b");
  }

  @Test
  void openUpdateOfVersionOneLeadsToTheDeletedRow() {
    flow.seed("1,eu,a", "2,eu,b");
    table.refresh();
    DataFile file = table.currentSnapshot().addedDataFiles(table.io()).iterator().next();
    Function<CharSequence, HashCode> hash =
        text -> Hashing.murmur3_128().hashString(text, StandardCharsets.UTF_8);
    mark(
        "2",
        Map.of(
            "nifi.batch.id",
            GROUP_ID,
            "nifi.batch.open-update",
            "1," + hash.apply("10") + "," + hash.apply(file.path()) + ",1,2"));

    flow.set(
            "write-mode",
            "UPSERT",
            "key-columns",
            "id",
            "update-columns",
            "PRESENT",
            "change-format",
            "DEBEZIUM")
        .succeed("{\"op\":\"c\",\"source\":{\"lsn\":10},\"after\":{\"id\":3,\"region\":\"us\"}}");

    assertThat(flow.rows()).contains("3,us,b");
  }

  @Test
  void stagedFragmentOfALaterVersionIsRefused() throws IOException {
    Files.writeString(stage("APPEND"), "{\"version\": 4}");
    flow.fragment("g", 1, 2, json("2,eu,b"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("newer release");
  }

  private Path stage(String mode) {
    flow.set("write-mode", mode, "batch-by", "FRAGMENTS");
    if (mode.equals("UPSERT")) {
      flow.set("key-columns", "id");
    }
    flow.fragment("g", 0, 2, json("1,eu,a"));
    flow.run();
    return flow.files("_nifi").stream().filter(f -> ("" + f).endsWith(".json")).findAny().get();
  }

  private void mark(String version, Map<String, String> summary) {
    AppendFiles append = table.newAppend();
    append
        .set("nifi.batch.version", version)
        .set("nifi.batch.writer", flow.runner.getProcessor().getIdentifier());
    summary.forEach(append::set);
    append.commit();
  }
}
