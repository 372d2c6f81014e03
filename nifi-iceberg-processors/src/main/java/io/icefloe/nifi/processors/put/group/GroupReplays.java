package io.icefloe.nifi.processors.put.group;

import com.google.common.collect.ImmutableSet;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PendingFlowFile;
import io.icefloe.nifi.write.staging.FragmentId;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Tells whether a FlowFile whose group is already committed is one of that group's, coming again.
 * Familiar attributes do not prove it, since a FlowFile that is made from another inherits them.
 */
public final class GroupReplays {
  private final IdempotentCommitter committer;
  private final Table table;
  private final Consumer<String> warnings;

  public GroupReplays(IdempotentCommitter committer, Table table, Consumer<String> warnings) {
    this.committer = committer;
    this.table = table;
    this.warnings = warnings;
  }

  /**
   * Throws unless the snapshot, which holds the slot's group, holds this FlowFile's content too.
   */
  public void requireMember(PendingFlowFile pending, FragmentId fragmentId, long snapshotId) {
    Snapshot snapshot = table.snapshot(snapshotId);
    if (IdempotentCommitter.listsMembers(snapshot)) {
      Set<HashCode> names =
          ImmutableSet.of(fragmentId.member(pending.content()), fragmentId.member(null));
      if (committer.hasMember(table, snapshot, names)) {
        return;
      }
    } else if (!fragmentId.isBeyondCount()) {
      warnings.accept(
          String.format(
              "%s is taken for a replay by its attributes alone, because the release that committed"
                  + " its group in snapshot %d kept no record of the content.",
              fragmentId, snapshotId));
      return;
    }
    throw Fault.permanent(
        String.format(
            "%s was not written. Snapshot %d has committed that group without this content, so the"
                + " table lacks this FlowFile's rows unless only their form has changed. %s",
            fragmentId, snapshotId, fragmentId.adviceForOtherContent()));
  }
}
