package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.testing.StoredText;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An erasure writes old metadata files again, which must leave no gap among the versions. */
class ErasureOldMetadataTest {
  private static final String VALUE = "zoe-secret";

  private MaintainFlow maintain;

  @BeforeEach
  void createFlow(@TempDir Path folder) {
    maintain =
        new MaintainFlow(folder).set("compact-files", "WITH_DELETES", "max-snapshot-age", "0 sec");
  }

  /** In a Hadoop catalog, a writer takes the version before a gap for the current one. */
  @ParameterizedTest
  @ValueSource(strings = {"ROUTINE", "REMOVE_ORPHANS"})
  void writerThatLastSawSuchAFileStillCommitsOnTopOfTheLatest(String cleanUp) {
    Table stale = createWithTicketInOldMetadata();
    maintain.run("COMPACT");
    maintain.run("EXPIRE_SNAPSHOTS");

    maintain.run(cleanUp);
    append(stale, "9,eu,z");

    assertThat(maintain.rows()).containsExactlyInAnyOrder("1,eu,a", "3,us,c", "9,eu,z");
  }

  @Test
  void routineDeletesWhatHasLeftTheLogInsteadOfWritingItAgain() {
    Table stale = createWithTicketInOldMetadata();
    Path version =
        Path.of(
            ((HasTableOperations) stale)
                .operations()
                .current()
                .metadataFileLocation()
                .replaceFirst("^file:", ""));
    assertThat(version).exists();

    maintain.run("ROUTINE");

    assertThat(version).doesNotExist();
    assertThat(StoredText.find(maintain.root(), VALUE)).isEmpty();
  }

  @Test
  void fileThatACommitDeletesMeanwhileDoesNotComeBack() {
    Table table = create("write.metadata.delete-after-commit.enabled", "true");
    table.newAppend().set("ticket", VALUE).commit();
    maintain.deleteKey(0, "2,eu,b");
    maintain.run("COMPACT");
    maintain.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    maintain.faults.before(
        "newOutputFile",
        () ->
            maintain
                .table()
                .updateProperties()
                .set("write.metadata.previous-versions-max", "1")
                .commit());

    maintain.run("EXPIRE_SNAPSHOTS");

    assertThat(maintain.files("metadata"))
        .filteredOn(file -> ("" + file).endsWith(".json"))
        .hasSize(2);
  }

  private Table create(String property, String value) {
    Table table = maintain.create(FLAT);
    table.updateProperties().set(property, value).commit();
    append(table, "1,eu,a");
    append(table, "2,eu,b");
    return table;
  }

  /** Returns the table at the last version with the ticket, which has long left the log. */
  private Table createWithTicketInOldMetadata() {
    Table stale = create("write.metadata.previous-versions-max", "2");
    stale.newAppend().set("ticket", VALUE).commit();
    append(stale, "3,us,c");
    maintain.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    maintain.deleteKey(0, "2,eu,b");
    for (int i = 0; i < 3; i++) {
      maintain.table().newAppend().commit();
    }
    maintain.age();
    return stale;
  }

  private static void append(Table table, String row) {
    DataFile file = MaintainFlow.write(table, List.of(MaintainFlow.row(row))).get(0);
    table.newAppend().appendFile(file).commit();
  }
}
