package io.icefloe.nifi.processors.put.update;

import static io.icefloe.nifi.processors.put.update.PartialFlows.text;
import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Partial updates that come in two halves, of which the first deletes the row. */
class KeyChangeTest {
  private static final String UNCHANGED = "__debezium_unavailable_value";

  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = PartialFlows.partial(folder).set("change-format", "DEBEZIUM");
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,one", "2,eu,two");
  }

  @Test
  void placeholderKeepsTheValueAndWarnsIfThereIsNone() {
    flow.succeed(row("u", 1, "us", UNCHANGED, 1) + row("u", 7, "us", UNCHANGED, 2));

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,one", "2,eu,two", "7,us,null");
    assertThat(flow.warnings()).singleElement().asString().contains("1 of the records had");
  }

  @Test
  void placeholderCountsAsLackingWithoutAChangeFormat() {
    flow.set("change-format", "NONE").put("1,us," + UNCHANGED);

    assertThat(flow.rows()).contains("1,us,one");
  }

  @Test
  void createFindsItsOwnDeleteAmongOthers() {
    flow.succeed(delete(1, 10) + delete(2, 11) + row("c", 3, "us", UNCHANGED, 10));

    assertThat(flow.rows()).containsExactly("3,us,one");
  }

  @Test
  void unwrappedEventsAreLinkedByTheirLsn() {
    flow.succeed(
        text(
            "{'id':1,'__op':'d','__lsn':5}",
            "{'id':3,'region':'us','note':'" + UNCHANGED + "','__op':'c','__lsn':5}"));

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,eu,two", "3,us,one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSITION_DELETES", "REWRITE"})
  void createInALaterBatchReadsTheRowFromTheSnapshotBeforeItsDelete(String strategy) {
    flow.set("upsert-strategy", strategy).succeed(row("u", 1, "cn", UNCHANGED, 9) + delete(1, 10));
    assertThat(flow.table().currentSnapshot().summary().get("nifi.batch.open-update"))
        .matches("1,\\w{32},\\w{32},0,2");
    flow.succeed(delete(2, 11));

    flow.succeed(row("c", 3, "us", UNCHANGED, 10));

    assertThat(flow.rows()).containsExactly("3,us,one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"no delete", "no lsn", "changed since", "inserted since", "expired"})
  void createWhoseOldRowCannotBeFoundIsRefused(String cause) {
    String create = row("c", 3, "us", UNCHANGED, 10);
    switch (cause) {
      case "no lsn" -> create = (delete(1, 10) + create).replace("lsn", "other");
      case "changed since" -> flow.succeed(row("u", 1, "eu", "newer", 9) + delete(1, 10));
      case "inserted since" -> flow.succeed(row("c", 5, "eu", "five", 9) + delete(5, 10));
      case "expired" -> {
        flow.succeed(delete(1, 10));
        flow.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
      }
      default -> flow.succeed(delete(1, 9));
    }
    List<String> before = flow.rows();

    assertThat(flow.refuse(create)).contains("id = 3 is the second half of an update");
    assertThat(flow.rows()).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void keyChangeThatIsDeliveredAgainKeepsItsOwnValues() {
    String events = delete(1, 10) + row("c", 3, "us", UNCHANGED, 10) + row("c", 1, "eu", "new", 11);

    flow.succeed(events);
    flow.succeed(events);

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new", "2,eu,two", "3,us,one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"d|dc", "d|d|c", "ddc", "ud|udc"})
  void deleteThatIsDeliveredAgainBeforeItsCreateKeepsTheValues(String batches) {
    for (String batch : batches.split("\\|", -1)) {
      StringBuilder events = new StringBuilder();
      for (char op : batch.toCharArray()) {
        events.append(
            switch (op) {
              case 'u' -> row("u", 1, "cn", UNCHANGED, 9);
              case 'd' -> delete(1, 10);
              default -> row("c", 3, "us", UNCHANGED, 10);
            });
      }
      flow.succeed(events.toString());
    }

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,eu,two", "3,us,one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-U 1|+I 9,eu;+U 1,us",
        "-U 1|-U 1;+U 1,us",
        "-U 1;-U 1;+U 1,us",
        "-U 2;-U 1|+U 1,us",
        "-U 1|-U 2;+U 1,us;+U 2,eu",
        "-U 1|+U 3,eu,whole;+U 1,us"
      })
  void updateAfterFindsTheUpdateBeforeOfItsOwnKey(String batches) {
    flow.set("change-format", "FIELD");
    for (String batch : batches.split("\\|", -1)) {
      flow.put(batch.split(";", -1));
    }

    assertThat(flow.rows()).contains("1,us,one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-U 1;+I 9,eu,nine",
        "-U 1;-U 2;+U 2,eu",
        "-U 1;+I 9,eu;-U 2",
        "-U 1|-U 2",
        "-U 1|+I 9,eu",
        "-U 1|+I 9,eu|-U 2",
        "-U 1|-U 1"
      })
  void updateAfterWhoseRowIsOutOfReachGetsNeitherNullNorAnotherRow(String batches) {
    flow.set("change-format", "FIELD");
    for (String batch : batches.split("\\|", -1)) {
      flow.put(batch.split(";", -1));
    }

    assertThat(flow.refuse(json("+U 1,us"))).contains("id = 1 is the second half");
  }

  @Test
  void halvesOfInterleavedFlowFilesAreNotTakenForAChangeOfKey() {
    flow.set("change-format", "FIELD").put("-U 1", "+I 9,eu,nine");
    flow.runner.enqueue(json("-U 2"));
    flow.runner.enqueue(json("+U 1,us"));
    flow.runner.enqueue(json("+U 2,cn"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("id = 1 is the second half");
    assertThat(flow.rows()).containsExactlyInAnyOrder("2,cn,two", "9,eu,nine");
  }

  @Test
  void keyChangeWithAnotherFlowFileBetweenItsHalvesIsRefused() {
    flow.set("change-format", "FIELD");
    Stream.of("-U 1", "+I 9,eu,nine", "+U 3,us").forEach(row -> flow.runner.enqueue(json(row)));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("id = 3 is the second half");
  }

  @Test
  void bothHalvesSentAgainAfterTheRowIsGoneAreRefused() {
    flow.set("change-format", "FIELD").put("-U 1");
    flow.put("+I 9,eu");

    assertThat(flow.refuse(json("-U 1", "+U 1,us"))).contains("Send the whole row");
  }

  @Test
  void updateAfterMakesANewRowWhereNoUpdateBeforeWasLeftOver() {
    flow.set("change-format", "FIELD").put("-U 1", "+U 1,us");
    flow.put("+U 3,us");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,one", "2,eu,two", "3,us,null");
  }

  @Test
  void updateWithItsOldKeyTakesTheRowAlongOverAnother() {
    flow.succeed(text("{'op':'u','before':{'id':1},'after':{'id':2,'region':'us'}}"));

    assertThat(flow.rows()).containsExactly("2,us,one");
  }

  @Test
  void updateBeforeIsNoDeleteWhereItsUpdateAfterFollows() {
    flow.set("change-format", "FIELD").put("-U 1", "-U 2", "+U 1,us", "+U 2,cn");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,one", "2,cn,two");

    flow.put("-U 1", "+U 3,eu", "DELETE 2", "+U 2,eu");
    assertThat(flow.rows()).containsExactlyInAnyOrder("3,eu,one", "2,eu,null");
  }

  @Test
  void updateAfterThatCouldBelongToSeveralIsRefused() {
    flow.set("change-format", "FIELD");

    assertThat(flow.refuse(json("-U 1", "-U 2", "+U 3,us", "+U 4,us"))).contains("second half");
  }

  @Test
  void changelogKeepsColumnsThatOnlyTheReplicaHas() {
    flow.set("change-format", "FIELD")
        .succeed(
            text(
                "{'id':1,'region':'us','_change_type':'UPDATE_AFTER','_change_ordinal':0}",
                "{'id':1,'region':'eu','_change_type':'UPDATE_BEFORE','_change_ordinal':0}"));

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,one", "2,eu,two");
  }

  @Test
  void chainLargerThanItsMemoryIsWorkedOutOnDisk() {
    int rows = 4000;
    flow.set("write-memory", "1 MB")
        .seed(
            IntStream.range(3, rows + 1).mapToObj(id -> id + ",eu,n" + id).toArray(String[]::new));
    StringBuilder events = new StringBuilder();
    // Each row moves twice, the second time to the key that another row has just left.
    for (int id = 3; id <= rows; id++) {
      events.append(delete(id, id)).append(row("c", -id, "cn", UNCHANGED, id));
    }
    for (int id = 3; id <= rows; id++) {
      events.append(delete(-id, rows + id)).append(row("c", id + 1, "us", UNCHANGED, rows + id));
    }

    PartialFlows.builtIn(flow, "JSON").succeed(events.toString());

    List<String> expected = new ArrayList<>(List.of("1,eu,one", "2,eu,two"));
    IntStream.range(3, rows + 1).forEach(id -> expected.add(id + 1 + ",us,n" + id));
    assertThat(flow.rows().stream().sorted().toList())
        .isEqualTo(expected.stream().sorted().toList());
  }

  private static String row(String op, int id, String region, String note, int lsn) {
    return text("{'op':'%s','source':{'lsn':%d},'after':{'id':%d,'region':'%s','note':'%s'}}\n")
        .formatted(op, lsn, id, region, note);
  }

  private static String delete(int id, int lsn) {
    return text("{'op':'d','source':{'lsn':%d},'before':{'id':%d}}\n").formatted(lsn, id);
  }
}
