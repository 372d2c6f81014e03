package io.icefloe.nifi.sandbox.catalog;

import static io.icefloe.nifi.sandbox.catalog.EveryMode.put;
import static io.icefloe.nifi.sandbox.formats.Steps.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.S3Server;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.formats.Steps;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The built NAR in a real NiFi that is not on UTC, on a real metastore whose tables are on S3. */
@Tag("full")
@Tag(Nar.EACH)
class S3IT {
  private static final String NAMESPACE = "formats";

  private static S3Server s3;
  private static Sandbox sandbox;

  @BeforeAll
  static void start() throws IOException {
    s3 = new S3Server(Scratch.folder("s3")).start();
    sandbox = Sandbox.start(Scratch.folder("on-s3"), Platform.DEFAULT, ZoneId.of("Asia/Shanghai"));
  }

  @AfterEach
  void theLogHasNoSecretAndNothingFailedToLink() throws IOException {
    assertThat(Files.readString(sandbox.nifi().log()).lines())
        .noneMatch(line -> line.contains(S3Server.SECRET));
    assertThat(sandbox.nifi().loggedFaults()).noneMatch(line -> line.matches(".*\\wError\\b.*"));
  }

  @AfterAll
  static void stop() {
    try (S3Server unused = s3) {
      sandbox.close();
    }
  }

  private static Service catalog(Flow flow, Service storage) {
    return sandbox
        .metastore()
        .catalogService(flow)
        .set("warehouse-location", S3Server.BUCKET + "/tables")
        .set("storage-service", storage);
  }

  private static Service catalog(Flow flow) {
    return catalog(
        flow, s3.storageService(flow).set("s3.multipart.part-size-bytes", "" + (5 << 20)));
  }

  private static Table table(String name) {
    String metadata =
        Hive.call(sandbox.metastore(), client -> client.get_table(NAMESPACE, name))
            .getParameters()
            .get("metadata_location");
    assertThat(metadata).startsWith(S3Server.BUCKET);
    return s3.table(metadata);
  }

  private static List<String> rows(String name) {
    return EveryMode.rows(table(name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void everyModeWritesAndEveryOperationMaintains(String format) throws IOException {
    try (Steps steps = new Steps(sandbox, S3IT::catalog)) {
      EveryMode.run(steps, format, () -> table(format));
    }
  }

  @Test
  void aFileOfSeveralPartsIsUploadedWhole() throws IOException {
    Random random = new Random(1);
    List<List<Object>> expected = new ArrayList<>();
    StringBuilder content = new StringBuilder();
    for (long id = 0; id < 4_000; id++) {
      byte[] noise = new byte[3_000];
      random.nextBytes(noise);
      String text = Base64.getEncoder().encodeToString(noise);
      expected.add(List.of(id, text));
      content.append("{'id':%d,'text':'%s'}".formatted(id, text));
    }
    try (Steps steps = new Steps(sandbox, S3IT::catalog)) {
      put(steps, "put", steps.service(Kind.JSON_READER));
      steps.add("scan", Kind.SCAN_ICEBERG);
      steps.add("copy", Kind.PUT_ICEBERG).set("create-table", "true");
      steps.start();

      steps.run("put", "large", json(content.toString()));
      steps.run("copy", "large_copy", steps.trigger("scan", "large"));
    }

    assertThat(Long.parseLong(table("large").currentSnapshot().summary().get("added-files-size")))
        .isGreaterThan(10 << 20);
    Rows.requireSame("The copy", expected, Rows.of(table("large_copy")));
  }

  /** List and Fetch copy a table in staged fragments, and the store is killed under them. */
  @Test
  void aStagedCopyWaitsOutAnOutage() throws IOException {
    try (Steps steps = new Steps(sandbox, S3IT::catalog)) {
      put(steps, "put", steps.service(Kind.JSON_READER)).set("partition-by", "id");
      steps.start();
      steps.run(
          "put",
          "source",
          json(
              LongStream.range(0, 12)
                  .mapToObj("{'id':%d}"::formatted)
                  .collect(Collectors.joining())));
    }
    Flow flow = new Flow("outage");
    Service catalog = catalog(flow);
    Processor list =
        Sandbox.onTable(
                flow,
                "List",
                Kind.LIST_ICEBERG_SPLITS,
                catalog,
                TableIdentifier.of(NAMESPACE, "source"),
                Cell.at(0, 0))
            .set("split-size", "1 B");
    Processor fetch =
        flow.processor("Fetch", Kind.FETCH_ICEBERG_SPLIT, Cell.at(0, 1))
            .set("catalog-service", catalog);
    Processor put =
        Sandbox.onTable(
                flow,
                "Put",
                Kind.PUT_ICEBERG,
                catalog,
                TableIdentifier.of(NAMESPACE, "target"),
                Cell.at(0, 2))
            .set("write-mode", "OVERWRITE")
            .set("create-table", "true");
    flow.connect(list, "success", fetch);
    flow.connect(fetch, "success", put);
    flow.collect(fetch, "failure", Cell.at(1, 1));
    flow.collect(put, "success", Cell.at(0, 3));
    flow.collect(put, "staged", Cell.at(2, 2));
    Group group = sandbox.nifi().upload(flow).enable();
    group.runOnce("List");
    group.start("Fetch");
    group.start("Put");

    group.await("a fragment is staged", () -> group.queued("Put", "staged") > 0);
    s3.close();
    sandbox.nifi().await("the outage is noticed", () -> !group.bulletins().isEmpty());
    s3.start();
    sandbox
        .nifi()
        .await(
            "the copy ends",
            () ->
                group.queued("Put", "success")
                        + group.queued("Put", "failure")
                        + group.queued("Fetch", "failure")
                    > 0);
    group.stop();

    assertThat(group.flowFiles("Put", "failure")).isEmpty();
    assertThat(rows("target")).hasSize(12).isEqualTo(rows("source"));
    assertThat(table("target").snapshots()).hasSize(1);
  }

  @Test
  void aRefusedKeySaysSo() throws IOException {
    try (Steps steps =
        new Steps(
            sandbox,
            flow ->
                catalog(
                    flow, s3.storageService(flow).setSensitive("s3-secret-access-key", "wrong")))) {
      put(steps, "put", steps.service(Kind.JSON_READER));
      steps.start();

      assertThatThrownBy(() -> steps.run("put", "refused", json("{'id':1}")))
          .hasMessageContaining("refused the keys");
    }
  }
}
