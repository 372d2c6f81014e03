package io.icefloe.nifi.jobs;

import static io.icefloe.nifi.jobs.Script.PLAIN;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ScriptReadingTest {
  private static final String READER = "job.content[0].reader";
  private static final String WRITER = "job.content[0].writer";

  @TempDir Path folder;

  static Stream<Script> sameJob() {
    String text = PLAIN.text().strip();
    String braceless = text.substring(1, text.length() - 1);
    return Stream.of(
        new Script(braceless),
        new Script("// 说明 {\n/* { */ " + braceless + ", // end"),
        new Script("# note\n" + text),
        new Script(braceless.substring("\"job\":".length())),
        new Script("\uFEFF" + text.replace("\n", "\r\n")),
        PLAIN.with("\"breed\"]", "\"breed\",]").with("/* writer */", ","),
        PLAIN.with("\"append\"", "\" Append \"").with("icebergreader", "IcebergReader"),
        PLAIN.with("tableName", "TABLENAME").with("\"hens\"", "\" hens \""),
        PLAIN.with("[\"ring\", \"breed\"]", "\"`ring`, breed\""),
        PLAIN.reader("splitPk: '', filter: {}").writer("on: []"),
        PLAIN.reader("splitPk: null, filter: ' '").writer("on: ''"));
  }

  @ParameterizedTest
  @MethodSource("sameJob")
  void looseSpellingGivesTheSameFlow(Script script) {
    assertThat(script.flow(folder)).isEqualTo(PLAIN.flow(folder));
  }

  static Stream<Arguments> refused() {
    String filter = "line 6, " + READER + ".parameter.filter";
    return Stream.of(
        arguments(
            PLAIN.with("icebergreader", "mysqlreader").reader("jdbcUrl: 'x'"),
            "line 3, " + READER + ".name: is \"mysqlreader\""),
        arguments(
            PLAIN.with("[],", "[{name: 'dx_substr'}],"),
            "line 8, job.content[0].transformer[0]: is a transformer"),
        arguments(
            PLAIN.writer("preSql: ['x']"),
            "line 13, " + WRITER + ".parameter.preSql: is an unknown key"),
        arguments(
            PLAIN.with("{}", "{burst: 1}"), "line 16, job.setting.speed.burst: is an unknown key"),
        arguments(PLAIN.reader("tablename: 'cocks'"), "is given twice, first on line 5"),
        arguments(PLAIN.with("}],", "}, {reader: 1}],"), "job.content[1]: is a further reader"),
        arguments(
            PLAIN.with("\"dbName\": \"show\",", ""),
            "line 9, " + WRITER + ".parameter.dbName: is missing"),
        arguments(PLAIN.with("\"id\", ", ""), "has 1 columns and the reader has 2"),
        arguments(PLAIN.with("\"id\"", "'breed'"), "names a column of the target twice"),
        arguments(PLAIN.with("\"ring\"", "\"'gold'\""), "column[0]: is a constant"),
        arguments(PLAIN.with("\"ring\"", "'$bizdate'"), "column[0]: cannot hold a variable"),
        arguments(PLAIN.with("append", "merge"), "writeMode: is \"merge\""),
        arguments(PLAIN.writer("on: ['id']"), "on: is a key, which only an upsert uses"),
        arguments(PLAIN.with("append", "upsert").writer("on: ['ring']"), "not among the writer's"),
        arguments(PLAIN.with("\"record\": 0", "percentage: 5"), "must be a fraction from 0 to 1"),
        arguments(PLAIN.with("\"record\": 0", "record: '1,000'"), "must be a number"),
        arguments(PLAIN.with("\"record\": 0", "record: 1e999999999"), "is out of range"),
        arguments(
            PLAIN.with("{\"io.a\": \"1\"}, \"cat", "{'hive-metastore-uri': 'x'}, \"cat"),
            "is not a Hadoop key"),
        arguments(PLAIN.reader("filter: 'a > 1'"), filter + ": must be a tree"),
        arguments(
            PLAIN.reader("filter: {field: 'a', operator: '~', threshold: 1}"),
            filter + ".operator: is an unknown operator"),
        arguments(
            PLAIN.reader("filter: {field: 'a', operator: '='}"),
            filter + ".threshold: must be a number"),
        arguments(
            PLAIN.reader("filter: {field: 'a', operator: 'in', threshold: '1,2'}"),
            "must be a list of values"),
        arguments(
            PLAIN.reader("filter: {logicalType: 'or', sub: [{}]}"),
            filter + ".sub[0]: is missing or empty"),
        arguments(
            PLAIN.with("\"hens\"", "$table"),
            "line 5: cannot read the JSON: text and variables need quotes"),
        arguments(new Script(PLAIN.text() + "{}"), "line 18: cannot read the JSON: there is more"),
        arguments(new Script(PLAIN.text().substring(0, 60)), "line 3: cannot read the JSON"),
        arguments(new Script(""), "job: is missing"),
        arguments(new Script("[1]"), "must be an object"),
        arguments(new Script("[".repeat(100_000)), "nesting is limited to 100 levels"),
        arguments(new Script(" ".repeat(3 << 20)), "over 2 MB"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("refused")
  void whatCannotBeCarriedOverIsNamedOnceWithItsPlace(Script script, String message) {
    assertThat(script.refusal(folder).lines())
        .satisfiesExactly(
            line -> assertThat(line).contains(message),
            line -> assertThat(line).isEqualTo("No flow was written."));
  }

  @Test
  void allProblemsAreToldAtOnceInFileOrder() {
    assertThat(PLAIN.with("append", "merge").reader("where: 'x'").refusal(folder))
        .containsSubsequence("line 6", "where", "line 13", "merge");
  }

  @Test
  void emptyUnknownKeyIsNamedButStopsNothing() {
    Script.Outcome outcome = PLAIN.writer("postSql: []").convert(folder);

    assertThat(outcome.status()).isZero();
    assertThat(outcome.err()).contains("note: line 13, " + WRITER + ".parameter.postSql");
    assertThat(outcome.out()).contains("postSql");
  }

  @Test
  void otherEncodingIsRefused() throws IOException {
    Path file = Files.writeString(folder.resolve("wide.json"), PLAIN.text(), UTF_16);

    assertThat(Script.run(List.of(file.toString())).err()).contains("not UTF-8");
  }

  @Test
  void refusedJobLeavesAnEarlierFlowAlone() throws IOException {
    Path flow = Files.writeString(folder.resolve("flow.json"), "earlier");

    assertThat(PLAIN.writer("x: 1").convert(folder, "-o", flow.toString()).status()).isEqualTo(1);
    assertThat(flow).hasContent("earlier");
  }

  @Test
  void scriptIsNotOverwrittenByItsFlow() {
    Path script = folder.resolve("job.json");

    assertThat(PLAIN.convert(folder, "-o", script.toString()).err()).contains("script itself");
    assertThat(script).hasContent(PLAIN.text());
  }

  @Test
  void misspeltVariableOrOptionIsRefused() {
    assertThat(PLAIN.convert(folder, "-p", "bizdat=1").err()).contains("no variable $bizdat");
    assertThat(PLAIN.convert(folder, "--force").status()).isEqualTo(2);
    assertThat(Script.run(List.of("absent.json")).err()).contains("absent.json: there is no such");
  }
}
