package io.icefloe.nifi.processors.put.group;

import com.google.common.collect.ImmutableSet;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.write.staging.FragmentId;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Decides whether a FlowFile whose group is already committed is a replay of one of its members.
 * Matching attributes do not prove that, because a FlowFile inherits them from its parent, so the
 * content is compared too.
 */
public final class GroupReplays {
  private GroupReplays() {}

  /** Throws unless the snapshot that committed the fragment's group includes this content. */
  public static void requireMember(
      IdempotentCommitter committer,
      Table table,
      long snapshotId,
      FragmentId fragmentId,
      String contentHash,
      Consumer<String> warnings) {
    Snapshot snapshot = table.snapshot(snapshotId);
    if (IdempotentCommitter.listsMembers(snapshot)) {
      Set<HashCode> names =
          ImmutableSet.of(fragmentId.member(contentHash), fragmentId.member(null));
      if (committer.hasMember(table, snapshot, names)) {
        return;
      }
    } else if (!fragmentId.isBeyondCount()) {
      warnings.accept(
          String.format(
              "%s is taken for a replay (a FlowFile that was already written) by its"
                  + " attributes alone, because the release that committed its group in snapshot %d"
                  + " kept no record of the content.",
              fragmentId, snapshotId));
      return;
    }
    throw Fault.permanent(
        ErrorCode.BAD_GROUP,
        String.format(
            "%s was not written. Snapshot %d has committed that group without this content, so the"
                + " table lacks this FlowFile's rows unless only their form has changed. %s",
            fragmentId, snapshotId, fragmentId.adviceForOtherContent()));
  }
}
