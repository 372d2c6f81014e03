package io.icefloe.nifi.sandbox.flows;

import static com.google.common.io.Files.fileTraverser;
import static java.time.format.DateTimeFormatter.BASIC_ISO_DATE;
import static java.util.stream.Collectors.partitioningBy;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.icefloe.nifi.jobs.JobFlow;
import io.icefloe.nifi.jobs.Variables;
import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Refused;
import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;
import org.apache.nifi.flow.VersionedFunnel;
import org.apache.nifi.registry.flow.diff.DifferenceType;
import org.apache.nifi.registry.flow.diff.FlowDifference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The definitions in flows/, and converted jobs, in a real NiFi. */
@Tag("full")
@Tag(Nar.EACH)
class FlowsIT {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "day", Types.DateType.get()),
          optional(3, "note", Types.StringType.get()));
  private static final LocalDate DAY = LocalDate.of(2024, 3, 1);

  private static Sandbox sandbox;
  private static HiveCatalog catalog;

  private Group group;
  private JsonNode written;
  private JsonNode uploaded;

  @BeforeAll
  static void boot() throws IOException {
    sandbox = Sandbox.start(Scratch.folder("flows"), Platform.DEFAULT);
    catalog = sandbox.metastore().catalog();
  }

  @AfterEach
  void logHasNoFault() throws IOException {
    assertThat(sandbox.nifi().loggedFaults()).as("%s", sandbox.nifi().log()).isEmpty();
  }

  @AfterAll
  static void shutDown() {
    sandbox.close();
  }

  @Test
  void tableCopyReplacesItsTarget() throws IOException {
    create("copy.source", rows(1, 100, DAY, "new"));
    Table target = create("copy.target", rows(90, 200, DAY, "old"));

    start(example("table-copy.json").table("source", "copy").table("target", "copy"));
    awaitSnapshots("copy.target", 2);

    Rows.requireSame("target", rows(1, 100, DAY, "new"), Rows.of(target));
    requireUnchangedByRunAndUpload();
  }

  @Test
  void dailySyncCreatesItsTargetLikeItsSourceOrElseByDay() throws IOException {
    Table source = create("plain.source", rows(1, 10, DAY, "a"));
    start(
        example("daily-sync.json", "Plain")
            .table("source", "plain")
            .table("target", "plain")
            .set("day.column", "day")
            .set("bizdate", "20240301"));
    group.runOnce("Choose the day");
    assertThat(awaitSnapshots("plain.target", 1).spec().fields())
        .map(field -> field.name())
        .containsExactly("day");

    catalog.dropTable(TableIdentifier.of("plain", "target"), false);
    layOut(source);
    group.runOnce("Choose the day");

    Table target = awaitSnapshots("plain.target", 1);
    Rows.requireSame("target", rows(1, 10, DAY, "a"), Rows.of(target));
    requireSameLayout(source, target);
    group.stop();
  }

  @Test
  void clusterCopyCommitsAllSplitsAtOnce() throws IOException {
    Table source = create("cluster.source", rows(1, 100, DAY, "a"));
    Tables.append(source, rows(101, 200, DAY, "a"));
    layOut(source);
    source.updateProperties().set("read.split.target-size", "1000").commit();

    start(example("cluster-copy.json").table("source", "cluster").table("target", "cluster"));
    Table target = awaitSnapshots("cluster.target", 1);

    Rows.requireSame("target", rows(1, 200, DAY, "a"), Rows.of(target));
    assertThat(target.snapshots()).hasSize(1);
    requireSameLayout(source, target);
    assertThat(target.currentSnapshot().addedDataFiles(target.io())).hasSizeGreaterThan(1);
    assertThat(uploaded.findValuesAsText("loadBalanceStrategy")).contains("ROUND_ROBIN");
    requireUnchangedByRunAndUpload();
  }

  @Test
  void dailySyncReplacesYesterdayAndNothingElse() throws IOException {
    LocalDate today = LocalDate.now();
    Table source = create("daily.source", rows(1, 10, today.minusDays(1), "new"));
    Tables.append(source, rows(1, 10, today, "new"));
    Table target = create("daily.target", rows(1, 20, today.minusDays(1), "old"));
    Tables.append(target, rows(1, 5, DAY, "old"));

    start(
        example("daily-sync.json")
            .table("source", "daily")
            .table("target", "daily")
            .set("day.column", "day"));
    group.runOnce("Choose the day");
    awaitSnapshots("daily.target", 3);

    assumeTrue(LocalDate.now().equals(today), "midnight passed during the run");
    Rows.requireSame(
        "target",
        both(rows(1, 10, today.minusDays(1), "new"), rows(1, 5, DAY, "old")),
        Rows.of(target));
    requireUnchangedByRunAndUpload();
  }

  @Test
  void filesAreLoadedAndThoseWithBadRecordsAreKeptByteForByte() throws IOException {
    Table target = create("files.target", List.of());
    Inbox inbox = Inbox.create(sandbox.folder().resolve("inbox"));
    Path rejects = sandbox.folder().resolve("rejects");
    inbox.deliver(
        "a.csv",
        List.of("note", "id", "day"),
        List.of(List.of("a", 1, DAY), List.of("a", "two", DAY), List.of("a", 2, DAY)));

    start(
        example("files-to-table.json")
            .table("target", "files")
            .set("inbox.folder", inbox.folder())
            .set("rejects.folder", rejects)
            .set("settle.time", "0 sec"));
    group.await("the first file is saved", () -> saved(rejects).size() == 2 && group.isDrained());

    // A second and a third file of that name, in a character set that the flow does not expect.
    List<byte[]> later = new ArrayList<>();
    for (String folder : List.of("", "sub")) {
      long id = 3 + later.size();
      later.add("note,id,day\na,%d,%s\n\u4e2d\u6587,9,%2$s\n".formatted(id, DAY).getBytes("GBK"));
      Path hidden = Files.createDirectories(inbox.folder().resolve(folder)).resolve(".a.csv");
      Files.move(Files.write(hidden, Iterables.getLast(later)), hidden.resolveSibling("a.csv"));
    }
    inbox.deliver("good.csv", List.of("note", "id", "day"), List.of(List.of("a", 5, DAY)));
    group.await(
        "all files are loaded and saved",
        () -> Rows.of(target).size() == 5 && saved(rejects).size() >= 6 && group.isDrained());

    Rows.requireSame("target", rows(1, 5, DAY, "a"), Rows.of(target));
    Map<Boolean, List<Path>> isOriginal =
        saved(rejects).stream()
            .collect(partitioningBy(file -> file.toString().contains("/original/")));
    assertThat(isOriginal.get(true)).map(Files::readAllBytes).hasSize(3).containsAll(later);
    assertThat(isOriginal.get(false))
        .hasSize(3)
        .allSatisfy(file -> assertThat(file).content().hasLineCount(1).contains("reason"))
        .anySatisfy(file -> assertThat(file).content().contains("two"));
    requireUnchangedByRunAndUpload();
  }

  @Test
  void changesApplyInOrderWhileMaintenanceCompacts() throws IOException {
    Table target = create("cdc.target", List.of());
    for (int id = 1; id <= 6; id++) {
      Tables.append(target, rows(id, id, DAY, "a"));
    }
    Path events =
        Files.writeString(
            sandbox.folder().resolve("events"),
            event("c", 7, "first") + event("u", 7, "a") + event("u", 1, "b"));

    start(
        example("cdc-to-table.json")
            .table("target", "cdc")
            .set("events.file", events)
            .set("key.columns", "id")
            .set("commit.interval", "0 sec"));
    group.await("the first events are applied", () -> group.hasDrainedInto("Apply the changes"));
    Files.writeString(events, event("d", 1, "b") + event("c", 8, "a"), StandardOpenOption.APPEND);
    group.await(
        "the last event is applied", () -> Rows.of(target).containsAll(rows(8, 8, DAY, "a")));
    group.await("the table is compacted", () -> operations("cdc.target").contains("replace"));

    Rows.requireSame("target", rows(2, 8, DAY, "a"), Rows.of(target));
    requireUnchangedByRunAndUpload();
  }

  @Test
  void chainCarriesOnlyWhatIsNew() throws IOException {
    Table log =
        create("chain.log", both(rows(1, 3, DAY, "a"), rows(1, 1, DAY.minusDays(1), "stale")));
    Table latest = layOut(create("chain.latest", List.of()));

    start(
        example("incremental-chain.json")
            .table("log", "chain")
            .table("latest", "chain")
            .table("mirror", "chain")
            .set("key.columns", "id")
            .set("version.column", "day"));
    Rows.requireSame("mirror", rows(1, 3, DAY, "a"), Rows.of(awaitSnapshots("chain.mirror", 1)));
    Tables.append(log, rows(3, 4, DAY.plusDays(1), "b"));
    group.runOnce("Read new rows");
    Table mirror = awaitSnapshots("chain.mirror", 2);

    Rows.requireSame(
        "mirror", both(rows(1, 2, DAY, "a"), rows(3, 4, DAY.plusDays(1), "b")), Rows.of(mirror));
    assertThat(mirror.currentSnapshot().summary()).containsEntry("added-records", "2");
    requireSameLayout(latest, mirror);
    requireUnchangedByRunAndUpload();
  }

  @Test
  void jobKeepsItsTextAndHidesItsSecret() throws IOException, Refused {
    String odd = "${now()} #{source.table} $ '";
    String secret = "correct-horse-battery";
    String bizdate = DAY.format(BASIC_ISO_DATE);
    create("job.source_" + bizdate, both(rows(1, 2, DAY, odd), rows(3, 4, DAY, "other")));
    Table target = create("job.target", rows(9, 9, DAY, "old"));
    Definition job = job("job", "source_$bizdate", "append", odd, Map.of("bizdate", bizdate));

    start(job.set("source.config.fs.s3a.secret.key", secret));
    group.runOnce(JobFlow.START);
    awaitSnapshots("job.target", 2);

    Rows.requireSame("target", both(rows(9, 9, DAY, "old"), rows(1, 2, DAY, odd)), Rows.of(target));
    assertThat(sandbox.nifi().rest().get("/flow/parameter-contexts").findParents("sensitive"))
        .anySatisfy(
            parameter -> assertThat(parameter.path("value").asText()).isEqualTo("********"));
    assertThat(group.download().toString()).contains("fs.s3a.secret.key").doesNotContain(secret);
    assertThat(sandbox.nifi().log()).content().doesNotContain(secret);
    requireUnchangedByRunAndUpload();
  }

  @Test
  void overwriteJobThatFindsNothingEmptiesItsTarget() throws IOException, Refused {
    create("nothing.source", rows(1, 2, DAY, "a"));
    Table target = create("nothing.target", rows(1, 2, DAY, "old"));

    start(job("nothing", "source", "overwrite", "b", Map.of()));
    awaitSnapshots("nothing.target", 2);

    assertThat(Rows.of(target)).isEmpty();
    requireUnchangedByRunAndUpload();
  }

  @Test
  void jobWhoseVariableHasNoValueCannotStart() throws IOException, Refused {
    Definition job = job("unset", "source_$region", "overwrite", "a", Map.of());

    assertThatThrownBy(() -> start(job)).hasMessageContainingAll(JobFlow.START, "job.region");
  }

  private void start(Definition definition) {
    group = definition.uploadTo(sandbox.nifi());
    uploaded = group.download();
    written = definition.json();
    group.enable().start();
  }

  private void requireUnchangedByRunAndUpload() {
    JsonNode downloaded = group.download();
    group.stop();
    JsonNode again = sandbox.nifi().upload("Again", downloaded.toString()).download();

    assertThat(Registry.differences(uploaded, downloaded)).isEmpty();
    assertThat(Registry.differences(downloaded, again)).isEmpty();
    assertThat(Registry.parse(again).getParameterContexts().keySet())
        .isEqualTo(Registry.parse(uploaded).getParameterContexts().keySet());

    ((ObjectNode) again.at("/flowContents/processors/0")).put("penaltyDuration", "1 day");
    assertThat(Registry.differences(downloaded, again))
        .as("the comparison sees an edit")
        .map(FlowDifference::getDifferenceType)
        .containsExactly(DifferenceType.PENALTY_DURATION_CHANGED);
    assertThat(Registry.differences(written, uploaded))
        .filteredOn(FlowsIT::altersTheFile)
        .isEmpty();
  }

  /** An upload fills in defaults, takes the bundles that NiFi has, and names no funnel. */
  private static boolean altersTheFile(FlowDifference difference) {
    return switch (difference.getDifferenceType()) {
      case BUNDLE_CHANGED, PROPERTY_ADDED -> false;
      case COMPONENT_ADDED -> true;
      case NAME_CHANGED -> !(difference.getComponentA() instanceof VersionedFunnel);
      default -> difference.getValueA() != null;
    };
  }

  /** The finished files below a folder. PutFile hides one while it writes it. */
  private static List<Path> saved(Path folder) {
    return Streams.stream(fileTraverser().breadthFirst(folder.toFile()))
        .filter(file -> file.isFile() && !file.isHidden())
        .map(File::toPath)
        .toList();
  }

  private static Definition example(String file) throws IOException {
    return Definition.shipped(file).set("metastore.uri", sandbox.metastore().uri());
  }

  /** The same with a parameter context of its own, as a second upload of a file needs. */
  private static Definition example(String file, String context) throws IOException {
    String json =
        example(file).json().toString().replaceAll("\"Iceberg: [\\w ]+\"", "\"" + context + "\"");
    return new Definition(new ObjectMapper().readTree(json));
  }

  private static Table layOut(Table table) {
    table
        .updateSpec()
        .addField(Expressions.bucket("id", 2))
        .addField(Expressions.month("day"))
        .commit();
    table.replaceSortOrder().desc("note").asc("id").commit();
    return table;
  }

  private static void requireSameLayout(Table source, Table copy) {
    assertThat(copy.spec().fields())
        .map(field -> field.transform() + " of " + field.sourceId())
        .containsExactly("bucket[2] of 1", "month of 2");
    assertThat(copy.sortOrder()).hasToString(source.sortOrder().toString());
  }

  private static Definition job(
      String namespace, String source, String mode, String note, Map<String, String> variables)
      throws IOException, Refused {
    String script =
        """
        job: {
          setting: {speed: {channel: 2, byte: 1000000, record: 1000}, errorLimit: {percentage: 0.1}},
          content: [{
            reader: {name: 'icebergreader', parameter: {
              catalogURI: '%s', hadoopConfig: {'fs.s3a.secret.key': 'x', 'io.odd': '#{a}'},
              dbName: '%s', tableName: '%s', column: ['*'],
              filter: {field: 'note', operator: '=', threshold: "%s"}}},
            writer: {name: 'icebergwriter', parameter: {
              catalogURI: '%1$s', dbName: '%2$s', tableName: 'target', column: ['*'], writeMode: '%s'}}
        }]}"""
            .formatted(sandbox.metastore().uri(), namespace, source, note, mode);
    Job job = Job.read(Files.writeString(sandbox.folder().resolve("job.json"), script));
    return new Definition(
        new ObjectMapper().readTree(JobFlow.of(job, new Variables(variables)).toJson()));
  }

  private Table awaitSnapshots(String table, int count) {
    group.await(
        table + " is written", () -> operations(table).size() >= count && group.isDrained());
    return catalog.loadTable(TableIdentifier.parse(table));
  }

  private static List<String> operations(String table) {
    TableIdentifier name = TableIdentifier.parse(table);
    return catalog.tableExists(name)
        ? Streams.stream(catalog.loadTable(name).snapshots()).map(Snapshot::operation).toList()
        : List.of();
  }

  private static Table create(String name, List<List<Object>> rows) throws IOException {
    return Tables.create(catalog, TableIdentifier.parse(name), SCHEMA, rows);
  }

  private static List<List<Object>> rows(long first, long last, LocalDate day, String note) {
    return LongStream.rangeClosed(first, last)
        .mapToObj(id -> List.<Object>of(id, day, note))
        .toList();
  }

  private static List<List<Object>> both(List<List<Object>> some, List<List<Object>> more) {
    return Stream.concat(some.stream(), more.stream()).toList();
  }

  private static String event(String operation, long id, String note) {
    return """
        {"op": "%s", "%s": {"id": %d, "day": %d, "note": "%s"}}
        """
        .formatted(
            operation, operation.equals("d") ? "before" : "after", id, DAY.toEpochDay(), note);
  }
}
