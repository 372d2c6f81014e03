package io.icefloe.nifi.write.staging;

import com.google.common.base.Strings;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.InputIdentity;
import javax.annotation.Nullable;

/**
 * Identifies a FlowFile within its group. In a numbered group the index is its fragment.index. The
 * FlowFiles of a declared group, which Group ID and Group Size define, have no numbers, so each
 * one's index is a hash of its identity.
 */
public final class FragmentId {
  final String identifier;
  final long index;
  final int count;
  final long entryDate;
  final boolean declared;

  FragmentId(String identifier, long index, int count, long entryDate, boolean declared) {
    this.identifier = identifier;
    this.index = index;
    this.count = count;
    this.entryDate = entryDate;
    this.declared = declared;
  }

  public static FragmentId ofFragment(String identifier, int index, int count, long entryDate) {
    return new FragmentId(identifier, index, count, entryDate, false);
  }

  public static FragmentId inDeclaredGroup(String id, HashCode flowFile, int size, long entryDate) {
    return new FragmentId(id, flowFile.asLong() & Long.MAX_VALUE, size, entryDate, true);
  }

  /** The identity of the whole group, which is committed all at once or not at all. */
  public InputIdentity groupIdentity() {
    return new InputIdentity(
        entryDate, declared ? "declared group" : "group", identifier, Integer.toString(count));
  }

  /**
   * The id under which the group's snapshot lists this fragment, so that a replay can be
   * recognised.
   *
   * @param content the hash of its content, or null for a fragment that was staged without one
   */
  public HashCode member(@Nullable String content) {
    return new InputIdentity(0, "member", Long.toString(index), Strings.nullToEmpty(content)).id();
  }

  public long index() {
    return index;
  }

  public boolean isDeclared() {
    return declared;
  }

  public boolean isWholeGroup() {
    return count == 1;
  }

  /**
   * Whether the index is above the count. That never happens when indexes run consecutively from 0
   * or from 1.
   */
  public boolean isBeyondCount() {
    return !declared && index > count;
  }

  /** The error message for a FlowFile whose index is already staged with different content. */
  public String otherContentIsStaged() {
    return this
        + " is already staged with other content, so this FlowFile is not a repeat of it"
        + " and was not written. "
        + adviceForOtherContent();
  }

  /** Advice for a user whose flow sends different content under the same group and index. */
  public String adviceForOtherContent() {
    return declared
        ? "Give each run its own Group ID, and make Group Size count all of its FlowFiles."
        : "Give each run its own fragment.identifier, and each FlowFile of a group its own"
            + " fragment.index. If the flow makes several FlowFiles of one fragment, as QueryRecord"
            + " with two routes or ExecuteSQL with Output Batch Size does, set Batch By to Queue for"
            + " an append or upsert, or set Group ID and Group Size.";
  }

  @Override
  public String toString() {
    return (declared ? "a FlowFile" : "fragment " + index) + " of group " + identifier;
  }
}
