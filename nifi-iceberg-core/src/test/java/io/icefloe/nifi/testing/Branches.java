package io.icefloe.nifi.testing;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Reads, publishes and drops branches with Iceberg's own code rather than ours. */
public final class Branches {
  private Branches() {}

  public static long head(Table table, String branch) {
    table.refresh();
    return table.refs().get(branch).snapshotId();
  }

  public static List<Record> rows(Table table, String branch) {
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table).useSnapshot(head(table, branch)).build()) {
      return ImmutableList.copyOf(records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Moves main to the branch. Iceberg's {@code fastForwardBranch} needs a main in 1.1.0. */
  public static void publish(Table table, String branch) {
    TableOperations ops = ((HasTableOperations) table).operations();
    TableMetadata base = ops.refresh();
    ops.commit(
        base,
        TableMetadata.buildFrom(base)
            .setBranchSnapshot(base.ref(branch).snapshotId(), "main")
            .build());
  }

  public static void drop(Table table, String branch) {
    table.refresh();
    table.manageSnapshots().removeBranch(branch).commit();
  }
}
