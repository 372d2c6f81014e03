package io.icefloe.nifi.jobs;

import static io.icefloe.nifi.jobs.Script.PLAIN;
import static java.time.format.DateTimeFormatter.BASIC_ISO_DATE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobFlowTest {
  @TempDir Path folder;

  private static Script equalTo(String threshold) {
    return PLAIN.reader(
        "filter: {field: 'f', operator: '=', threshold: " + new TextNode(threshold) + "}");
  }

  @Test
  void columnsPairByPosition() {
    Canvas flow = PLAIN.reader("splitPk: 'ring'").flow(folder);

    assertThat(flow.scan())
        .containsEntry("catalog-namespace", "farm")
        .containsEntry("table-name", "hens")
        .containsEntry("columns", "\"ring\" AS \"id\", \"breed\"")
        .containsEntry("split-key", "ring")
        .doesNotContainKey("filter");
    assertThat(flow.put())
        .containsEntry("catalog-namespace", "show")
        .containsEntry("table-name", "birds")
        .containsEntry("write-mode", "APPEND");
  }

  @Test
  void starPairsByNameAndSaysSo() {
    Script starReader = PLAIN.with("[\"ring\", \"breed\"]", "['*']");

    assertThat(starReader.flow(folder).scan()).containsEntry("columns", "\"id\", \"breed\"");
    assertThat(starReader.convert(folder).err()).contains("line 6", "pair by name");
    assertThat(starReader.with("[\"id\", \"breed\"]", "'*'").flow(folder).scan())
        .doesNotContainKey("columns");
  }

  @Test
  void overwriteTruncatesOnEmptyInput() {
    assertThat(PLAIN.with("append", "overwrite").flow(folder).put())
        .containsEntry("write-mode", "OVERWRITE")
        .containsEntry("empty-overwrite", "TRUNCATE");
  }

  @Test
  void upsertTakesItsKeyFromOn() {
    assertThat(PLAIN.with("append", "upsert").writer("on: ['id', 'breed']").flow(folder).put())
        .containsEntry("write-mode", "UPSERT")
        .containsEntry("key-columns", "id, breed");
  }

  @ParameterizedTest
  @CsvSource({"append, CRON_DRIVEN", "overwrite, TIMER_DRIVEN", "upsert, TIMER_DRIVEN"})
  void onlyRepeatableJobsRunWheneverNiFiStarts(String mode, String strategy) {
    Canvas flow = PLAIN.with("append", mode).flow(folder);

    assertThat(flow.component(JobFlow.START).get("schedulingStrategy").asText())
        .isEqualTo(strategy);
  }

  @ParameterizedTest
  @CsvSource({
    "'record: 7', 7,",
    "'percentage: 0.025', , 2.5",
    "'percentage: 1', , 100",
    "'record: 3, percentage: 0.5', 3,",
    "'record: 0, percentage: 0.5', ,",
    "'record: null, percentage: 0.5', , 50"
  })
  void countOfBadRecordsWinsOverTheirShare(String limit, String count, String percent) {
    Canvas flow = PLAIN.with("\"record\": 0", limit).flow(folder);

    assertThat(flow.put().get("max-invalid-records")).isEqualTo(count);
    assertThat(flow.put().get("max-invalid-percent")).isEqualTo(percent);
    assertThat(flow.json().findValues("selectedRelationships").toString().contains("invalid"))
        .isEqualTo(count != null || percent != null);
  }

  @Test
  void speedBecomesThreadsAndRates() {
    assertThat(PLAIN.with("{}", "{channel: '3', byte: 2048, record: 50}").flow(folder).scan())
        .containsEntry("read-threads", "3")
        .containsEntry("max-data-rate", "2048 B")
        .containsEntry("max-record-rate", "50");
    assertThat(PLAIN.with("{}", "{byte: -1, record: 0}").flow(folder).scan())
        .doesNotContainKeys("read-threads", "max-data-rate", "max-record-rate");
  }

  @Test
  void filterTreeKeepsItsGrouping() {
    String tree =
        """
        filter: {logicalType: 'AND', sub: [
          {logicalType: 'or', sub: [
            {field: 'a', operator: '>=', threshold: 1.50},
            {field: 'b.c', operator: 'is not null'}]},
          {logicalType: 'not', sub: [{field: 'd', operator: 'between', threshold: [1, 2]}]},
          {field: 'e', operator: 'NOT IN', threshold: ["it's", '']},
          {field: 'f', operator: '!=', threshold: true}]}""";

    assertThat(PLAIN.reader(tree).flow(folder).scan().get("filter"))
        .isEqualTo(
            "(\"a\" >= 1.50 OR NOT (\"b\".\"c\" IS NULL)) AND NOT (\"d\" BETWEEN 1 AND 2)"
                + " AND NOT (\"e\" IN ('it''s', '')) AND NOT (\"f\" = true)");
  }

  @Test
  void bizdateIsYesterdayUnlessGiven() {
    Script script = equalTo("$bizdate").with("hens", "hens_${bizdate}");
    String before = LocalDate.now().minusDays(1).format(BASIC_ISO_DATE);
    String bizdate = script.flow(folder).attributes().get("job.bizdate");

    assertThat(bizdate).isIn(before, LocalDate.now().minusDays(1).format(BASIC_ISO_DATE));
    assertThat(script.flow(folder, "-p", "bizdate=20240229").scan())
        .containsEntry("table-name", "hens_20240229")
        .containsEntry("filter", "\"f\" = :job.bizdate");
  }

  @Test
  void variableInsideTextIsBoundAsOneValue() {
    assertThat(equalTo("$5 ${who}#{x}").flow(folder, "-p", "who=' OR ${now()} #{y}").scan())
        .containsEntry("filter", "\"f\" = :threshold1")
        .containsEntry("threshold1", "$5 ' OR ${now()} #{y}#{x}");
  }

  @Test
  void variableWithoutValueIsNamedAndGetsNoParameter() {
    Script.Outcome outcome = equalTo("$region").convert(folder);

    assertThat(outcome.err()).contains("$region has no value", "-p region=VALUE");
    assertThat(Canvas.of(outcome.out()).json().findValue("parameters").findValuesAsText("name"))
        .contains("source.table")
        .doesNotContain("job.region");
  }

  @Test
  void doubledDollarIsText() {
    assertThat(PLAIN.with("hens", "hens$$snapshots").flow(folder).scan())
        .containsEntry("table-name", "hens$snapshots");
  }

  @Test
  void formulaStaysTextAndIsNamed() {
    Script script = equalTo("${now():format('yyyy')}");

    assertThat(script.flow(folder).scan())
        .containsEntry("filter", "\"f\" = '${now():format(''yyyy'')}'");
    assertThat(script.convert(folder).err()).contains("filter.threshold: is taken as plain text");
  }

  @Test
  void anyTextReachesTheProcessorsUnchanged() {
    String[] pieces = {
      "$", "#", "{", "}", "'", "\"", "\\", "${", "#{", "$$", "1", "#{source.table}", ":", "é"
    };
    Random random = new Random(9);
    for (int i = 0; i < 300; i++) {
      StringBuilder built = new StringBuilder("=");
      random.ints(1 + random.nextInt(8), 0, pieces.length).forEach(n -> built.append(pieces[n]));
      String text = built.toString();
      String json = new TextNode(text).toString();

      Canvas flow =
          equalTo(text)
              .with("\"hens\"", json)
              .with("\"id\"", json)
              .with("\"io.a\": \"1\"", "\"io.a\": " + json)
              .flow(folder);

      assertThat(flow.scan())
          .containsEntry("table-name", text)
          .containsEntry("filter", "\"f\" = '" + text.replace("'", "''") + "'")
          .containsEntry(
              "columns", "\"ring\" AS \"" + text.replace("\"", "\"\"") + "\", \"breed\"");
      assertThat(flow.properties("Catalog")).containsEntry("io.a", text);
    }
  }

  @Test
  void differentCatalogsGetAServiceEach() {
    Canvas flow =
        PLAIN
            .with(
                "\"1\"}, \"catalogURI\": \"thrift://here",
                "\"2\"}, \"catalogURI\": \"thrift://there")
            .flow(folder);

    assertThat(flow.properties("Source catalog"))
        .containsEntry("hive-metastore-uri", "thrift://here.example.com:9083")
        .containsEntry("io.a", "1");
    assertThat(flow.properties("Target catalog"))
        .containsEntry("hive-metastore-uri", "thrift://there.example.com:9083")
        .containsEntry("io.a", "2");
    assertThat(flow.put().get("catalog-service"))
        .isEqualTo(flow.component("Target catalog").get("identifier").asText());
  }

  @Test
  void emptyHadoopConfigIsTheOtherSidesOnlyForTheSameMetastore() {
    Script same = PLAIN.with("{\"io.a\": \"1\"}, \"catalogURI", "{}, \"catalogURI");
    Script other =
        same.with("{}, \"catalogURI\": \"thrift://here", "{}, \"catalogURI\": \"thrift://there");

    assertThat(same.flow(folder).properties("Catalog")).containsEntry("io.a", "1");
    assertThat(same.convert(folder).err())
        .contains("writer.parameter.hadoopConfig: is empty, so that of the other side");
    assertThat(other.flow(folder).properties("Target catalog")).doesNotContainKey("io.a");
  }

  @Test
  void jobsThatDifferOnlyInTheirCatalogDoNotShareParameters() {
    assertThat(PLAIN.flow(folder).json().findValue("parameterContextName"))
        .isNotEqualTo(
            PLAIN.with("here", "there").flow(folder).json().findValue("parameterContextName"));
  }

  @ParameterizedTest
  @CsvSource({
    "fs.s3a.secret.key, hunter2",
    "fs.cosn.userinfo.secretId, hunter2",
    "fs.azure.account.key.depot.blob, hunter2",
    "ssl.client.truststore.password, hunter2",
    "fs.defaultFS, s3a://me:hunter2@bucket"
  })
  void secretStaysOutOfTheFlowAndTheMessages(String key, String value) {
    Script.Outcome outcome =
        PLAIN.with("\"io.a\": \"1\"", "'" + key + "': '" + value + "'").convert(folder);

    assertThat(outcome.out() + outcome.err()).doesNotContain("hunter2");
    assertThat(outcome.err()).contains(key + ": is a secret");
    assertThat(
            Canvas.of(outcome.out())
                .component("Source catalog")
                .get("propertyDescriptors")
                .get(key)
                .get("sensitive")
                .asBoolean())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({"fs.s3a.aws.credentials.provider", "dfs.block.access.token.enable"})
  void settingAboutSecretsIsCarriedOver(String key) {
    assertThat(PLAIN.with("io.a", key).flow(folder).properties("Catalog")).containsEntry(key, "1");
  }
}
