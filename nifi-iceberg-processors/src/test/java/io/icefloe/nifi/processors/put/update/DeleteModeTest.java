package io.icefloe.nifi.processors.put.update;

import static io.icefloe.nifi.processors.put.update.PartialFlows.text;
import static io.icefloe.nifi.processors.put.update.PartialFlows.verify;
import static io.icefloe.nifi.processors.testing.PutFlow.BY_ID;
import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeleteModeTest {
  private static final String DELETED = "iceberg.deleted.count";

  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder).set("write-mode", "DELETE", "key-columns", "id");
  }

  @ParameterizedTest
  @CsvSource({"1,AUTO,3", "2,AUTO,3", "2,REWRITE,3", "2,EQUALITY_DELETES,"})
  void groupDeletesEveryRowOfItsKeysAndCountsThemIfItLooksThemUp(
      int version, String strategy, String count) {
    flow.create(BY_ID, version);
    flow.seed("1,eu,a", "1,us,again", "2,eu,b", "3,eu,c");
    flow.set("upsert-strategy", strategy, "batch-by", "FRAGMENTS");

    flow.fragment("g", 0, 2, json("1", "9"));
    flow.run();
    assertThat(flow.rows()).hasSize(4);
    flow.fragment("g", 1, 2, json("2", "1"));
    flow.run();

    assertThat(flow.rows()).containsExactly("3,eu,c");
    assertThat(flow.out("success").get(0).getAttribute(DELETED)).isEqualTo(count);
  }

  @Test
  void upsertCountsTheRowsThatItDeletesAndDoesNotReplace() {
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,a", "2,eu,b", "3,eu,c");
    flow.set("write-mode", "UPSERT", "change-format", "FIELD");

    MockFlowFile done = flow.put("d 1", "d 2", "c 2,us,b", "u 3,us,c", "d 4");

    assertThat(done.getAttribute(DELETED)).isEqualTo("1");
  }

  @Test
  void otherFieldsAreIgnoredEvenIfTheyNameAnotherPartitionOrDoNotFit() {
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,a", "2,eu,b");
    flow.set(
        "unmatched-field-behavior", "EVOLVE", "unmatched-column-behavior", "FAIL_UNMATCHED_COLUMN");

    flow.succeed(text("{'id':1,'region':'us','note':{'a':[1]},'extra':5,'_change_type':'INSERT'}"));

    assertThat(flow.rows()).containsExactly("2,eu,b");
    assertThat(flow.table().schema().columns()).hasSize(3);
  }

  @Test
  void keyNeedNotBeUniqueAndMayComeFromCsv() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a", "2,eu,b", "3,us,c");

    PartialFlows.builtIn(flow, "CSV")
        .set("key-columns", "region")
        .succeed("why,Region,who,when\nasked,eu,Ann,today\n");

    assertThat(flow.rows()).containsExactly("3,us,c");
  }

  @Test
  void recordWithoutItsKeyIsBad() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a", "2,null,b");
    flow.set("key-columns", "region");

    assertThat(flow.refuse(json("1,eu", "2"))).contains("column region");
    assertThat(flow.rows()).hasSize(2);

    flow.set("max-invalid-records", "1").put("1,eu", "2,null");
    assertThat(flow.rows()).containsExactly("2,null,b");
  }

  @Test
  void replayDoesNotDeleteARowThatWasAddedSince() {
    flow.create(FLAT, 2);
    flow.seed("1,eu,a");
    MockFlowFile delete = flow.put("1", "2");
    flow.seed("1,eu,new", "2,eu,new");

    flow.runner.enqueue(delete);
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new", "2,eu,new");
  }

  @Test
  void rowThatAnotherWriterMovesBeforeTheCommitIsDeleted() {
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,a");
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              flow.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
              flow.seed("1,us,a", "2,us,b");
            });

    flow.put("1");

    assertThat(flow.rows()).containsExactly("2,us,b");
  }

  @Test
  void missingTableIsNotCreatedThoughCreateTableWasLeftSet() {
    flow.set("create-table", "true");

    assertThat(flow.refuse(json("1"))).doesNotContain("Create Table");
    assertThat(flow.out("failure").get(0).getAttribute("iceberg.error.code"))
        .isEqualTo("NOT_FOUND");
    assertThat(flow.root()).doesNotExist();
    assertThat(verify(flow).get(0))
        .contains("FAILED Create Table is set", "ignored unless Write Mode");
  }

  @ParameterizedTest
  @CsvSource({"change-format,FIELD", "sequence-column,note"})
  void hiddenSettingThatWouldSpareRowsMakesItInvalid(String property, String value) {
    assertThat(flow.isValid()).isTrue();
    assertThat(flow.set(property, value).isValid()).isFalse();
  }

  @Test
  void verifyExplainsTheMode() {
    flow.create(FLAT, 2);

    assertThat(verify(flow).get(1))
        .contains("are deleted", "The key is id", "Position deletes, because they allow the");
  }
}
