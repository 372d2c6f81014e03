package io.icefloe.nifi.commit;

import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.testing.MemoryCatalog;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The contract of a commit, against a catalog that is not ours. */
class CommitterTest {
  private static final Schema SCHEMA = new Schema(required(1, "id", Types.LongType.get()));

  private final MemoryCatalog catalog = new MemoryCatalog();
  private final Table table = catalog.create(SCHEMA, PartitionSpec.unpartitioned());
  private final Committer committer = new Committer(table);
  private final DataFile file = write(1);

  static List<Throwable> plainFailures() {
    return List.of(
        new RuntimeException("timed out"),
        new IllegalStateException(),
        new NullPointerException(),
        new UncheckedIOException(new IOException("502")),
        new OutOfMemoryError());
  }

  @ParameterizedTest
  @MethodSource("plainFailures")
  void commitThatFailsPlainlyMayLandLaterAndKeepsItsFiles(Throwable failure) {
    List<Runnable> delayed = new ArrayList<>();
    catalog.onNextCommit(
        request -> {
          delayed.add(request);
          Throwables.throwIfUnchecked(failure);
        });

    assertThatThrownBy(this::append).isInstanceOf(CommitStateUnknownException.class);
    delayed.get(0).run();

    assertThat(ids()).containsExactly(1L);
  }

  static List<RuntimeException> refusals() {
    return List.of(
        new ForbiddenException("no"), new ValidationException("no"), Fault.temporary("not sent"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void refusedCommitLeavesNoManifest(RuntimeException refusal) {
    catalog.onNextCommit(
        request -> {
          throw refusal;
        });

    assertThatThrownBy(this::append).isSameAs(refusal);
    assertThat(catalog.io.locations()).noneMatch(location -> location.endsWith(".avro"));
  }

  @Test
  void requestThatAClientRepeatsIsCommittedOnce() {
    catalog.onNextCommit(
        request -> {
          request.run();
          throw new CommitFailedException("The table has changed");
        });

    append();

    assertThat(ids()).containsExactly(1L);
  }

  @Test
  void attemptRunsAgainOnWhatARivalHasCommitted() {
    DataFile rival = write(2);
    catalog.onNextCommit(
        request -> {
          catalog.table().newAppend().appendFile(rival).commit();
          request.run();
        });
    List<Integer> snapshotsSeen = new ArrayList<>();

    committer.commit(
        base -> {
          snapshotsSeen.add(Iterables.size(base.snapshots()));
          base.newAppend().appendFile(file).commit();
        });

    assertThat(snapshotsSeen).containsExactly(0, 1);
    assertThat(ids()).containsExactly(1L, 2L);
  }

  @Test
  void tableThatWasCreatedAgainGetsNoFileOfTheOldOne() {
    catalog.dropTable(MemoryCatalog.NAME);
    catalog.create(SCHEMA, PartitionSpec.unpartitioned());
    table.refresh();

    assertThatThrownBy(this::append).hasMessageContaining("created again");
    assertThat(ids()).isEmpty();
  }

  @Test
  void dryRunPublishesNothing() {
    Table after = committer.dryRun(base -> base.updateProperties().set("tried", "yes").commit());

    assertThat(after.properties()).containsKey("tried");
    assertThat(catalog.table().properties()).doesNotContainKey("tried");
  }

  private void append() {
    committer.commit(base -> base.newAppend().appendFile(file).commit());
  }

  private DataFile write(long id) {
    return new Writers(table, FileFormat.PARQUET).data(List.of(Warehouse.row(SCHEMA, id)));
  }

  private List<Long> ids() {
    return Warehouse.rows(catalog.table()).stream().map(row -> (Long) row.get(0)).sorted().toList();
  }
}
