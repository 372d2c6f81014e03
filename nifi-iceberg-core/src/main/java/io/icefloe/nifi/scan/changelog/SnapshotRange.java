package io.icefloe.nifi.scan.changelog;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Finds the commits that follow the last snapshot read, or explains why reading cannot go on. */
public final class SnapshotRange {
  static final String HOW_TO_GO_ON =
      " To go on, clear the processor's state and set Start From. Current contents"
          + " reads all of the table's rows again, while Now or Snapshot leaves out what"
          + " came before.";

  private SnapshotRange() {}

  /**
   * The commits that lead from snapshot {@code after} to {@code head}, oldest first. Null stands
   * for the empty table. {@code after} may have expired, as long as nothing later has.
   */
  public static List<Snapshot> between(Table table, @Nullable Long after, @Nullable Snapshot head) {
    List<Snapshot> commits = new ArrayList<>();
    Long id = head == null ? null : head.snapshotId();
    while (!Objects.equals(id, after)) {
      Snapshot commit = id == null ? null : table.snapshot(id);
      if (commit == null) {
        throw unreachable(table, after, id == null ? null : Iterables.getLast(commits));
      }
      commits.add(commit);
      id = commit.parentId();
    }
    return Lists.reverse(commits);
  }

  /**
   * Throws unless Start Snapshot ID is {@code head} or an ancestor of it. This has its own message,
   * because a typed id is more likely a mistake than a rollback, and there is no state to clear.
   */
  public static void requireStart(Table table, long start, @Nullable Snapshot head) {
    Snapshot commit = head;
    while (commit != null
        && commit.snapshotId() != start
        && !Objects.equals(commit.parentId(), start)) {
      commit = commit.parentId() == null ? null : table.snapshot(commit.parentId());
    }
    if (commit == null) {
      throw Fault.permanent(
          ErrorCode.TABLE_CHANGED,
          "snapshot "
              + start
              + " is not in the retained history of the branch that is read. Change Start"
              + " Snapshot ID or Start From. To see the snapshots, add $snapshots to the"
              + " table's name and scan that.");
    }
  }

  /**
   * The fault for a history that does not lead back to {@code after}. {@code oldest} is the head's
   * oldest retained ancestor if that snapshot's parent has expired, and otherwise null.
   */
  private static Fault unreachable(Table table, @Nullable Long after, @Nullable Snapshot oldest) {
    if (after == null) {
      return expired("the table's first commits have expired before they were read.");
    }
    Snapshot position = table.snapshot(after);
    // The last snapshot read may still exist because of a tag, while later commits have expired.
    if (oldest != null
        && (position == null || position.timestampMillis() < oldest.timestampMillis())) {
      return expired(
          "the history after snapshot "
              + after
              + ", where reading stopped, has expired, so its changes cannot be read.");
    }
    return Fault.permanent(
        ErrorCode.TABLE_CHANGED,
        "snapshot "
            + after
            + ", where reading stopped, is no longer in the table's history: the table was rolled"
            + " back or replaced, and rows already read may no longer be in it."
            + HOW_TO_GO_ON);
  }

  static Fault expired(String what) {
    return Fault.permanent(
        ErrorCode.TABLE_CHANGED,
        what
            + HOW_TO_GO_ON
            + " To prevent this, keep snapshots for longer than the flow may be stopped (Max"
            + " Snapshot Age in MaintainIceberg).");
  }

  /**
   * The table's UUID, which tells it from a dropped table of the same name; empty if it has none.
   */
  public static String uuid(Table table) {
    // Format v1 need not have a UUID.
    return StringUtils.defaultString(((HasTableOperations) table).operations().current().uuid());
  }

  public static void requireSameTable(Table table, String savedUuid) {
    if (!savedUuid.isEmpty() && !savedUuid.equals(uuid(table))) {
      throw Fault.permanent(
          ErrorCode.TABLE_CHANGED,
          "the table was dropped and created again since it was last read, so the saved"
              + " position is not in its history."
              + HOW_TO_GO_ON);
    }
  }
}
