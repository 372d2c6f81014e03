package io.icefloe.nifi.write.staging;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.ReadAhead;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.write.staging.GroupFlags.Kind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/**
 * The steps that one fragment takes to join its group and to find out whether the group is
 * complete. Any number of tasks and nodes may do so at once, without locks;
 * docs/contributing/staging.md explains why that is safe.
 */
public final class StagedGroup {
  private final Table table;
  private final GroupFolder folder;
  private final FragmentId fragmentId;
  private final String settingsHash;
  private GroupFlags flags;
  private boolean knownIncomplete;

  StagedGroup(Table table, GroupFolder folder, FragmentId fragmentId, String settingsHash) {
    this.table = table;
    this.folder = folder;
    this.fragmentId = fragmentId;
    this.settingsHash = settingsHash;
    this.flags = folder.flags();
  }

  /** Whether the group was completed earlier and had nothing to commit. */
  public boolean endedWithoutSnapshot() {
    return flags.has(Kind.FINISHED);
  }

  /**
   * Throws if the group cannot take this fragment. Otherwise returns the record that is already
   * staged under the fragment's index, or null if there is none.
   *
   * @param content the hash of the fragment's content. If the index has several records, the one
   *     with this hash is returned.
   */
  public @Nullable FragmentRecord checkAndFindStaged(String content) {
    refuseIfDiscarded();
    Set<Long> rejected = flags.numbers(Kind.REJECTED).keySet();
    if (!rejected.isEmpty() && !rejected.contains(fragmentId.index)) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          String.format(
              "%s was not written, because fragment %d took the group past its limit of bad"
                  + " records. Correct that fragment, or raise Max Invalid Records or Max Invalid"
                  + " Percent, and send it again before this one.",
              fragmentId, rejected.iterator().next()));
    }
    List<String> records = folder.recordsInShardOf(fragmentId);
    records.removeIf(
        record -> GroupFolder.indexOf(record) != fragmentId.index && hasSameSettings(record));
    List<FragmentRecord> staged = read(records);
    return Iterables.find(
        staged, fragment -> content.equals(fragment.content()), Iterables.getFirst(staged, null));
  }

  /**
   * The number of bad records in the other staged fragments. It can be too low when tasks race, so
   * it serves only to stop a group early. The commit adds up the exact number.
   */
  public long invalidInOthers() {
    return flags.invalidSoFar();
  }

  public String newPayloadPath() {
    return folder.newPayloadPath(fragmentId, settingsHash);
  }

  /**
   * Notes that this fragment exceeded the group's limit of bad records. The other fragments are
   * then refused until this one is staged successfully.
   */
  public void reject() {
    // In a declared group the corrected FlowFile may have another index, so it could never remove
    // the flag.
    if (!fragmentId.declared) {
      folder.raise(Kind.REJECTED, fragmentId.index, 0);
    }
  }

  /**
   * Writes the record that makes the fragment count as staged. If this throws, the record may still
   * have been written, so the caller must not delete the payload.
   */
  public FragmentRecord add(FragmentOrigin origin, Payload payload, RecordCounts counts) {
    if (fragmentId.isBeyondCount()) {
      folder.raise(Kind.SPARSE);
    }

    for (String flag : flags.files(Kind.REJECTED, fragmentId.index)) {
      table.io().deleteFile(flag);
    }
    FragmentRecord fragment =
        FragmentRecord.of(GroupFolder.recordOf(payload), fragmentId, origin, payload, counts);
    folder.write(fragment);
    countInvalid(counts.invalid());
    return fragment;
  }

  /** Removes a staged fragment whose FlowFile is going to failure. */
  public void withdraw(FragmentRecord fragment) {
    folder.discard(ImmutableList.of(fragment));
    countInvalid(-fragment.counts().invalid());
  }

  /**
   * Adds to the group's running total of bad records. The total is a single flag that is replaced,
   * because every fragment lists the flags, and one flag per fragment would take quadratic time.
   */
  private void countInvalid(long more) {
    if (more != 0) {
      GroupFlags before = folder.flags();
      folder.raise(Kind.TOTAL, 0, Math.max(0, before.invalidSoFar() + more));
      Storage.discard(table.io(), before.invalidCounts());
    }
  }

  /**
   * Returns all fragments in their order, or null while some are missing. Call it after this
   * fragment's record is written.
   *
   * @param moreToCome whether another FlowFile of a declared group is waiting in the queue.
   *     Counting is then left to that FlowFile, because it takes a listing of the whole group.
   */
  public @Nullable List<FragmentRecord> allFragments(boolean moreToCome) {
    boolean wholeGroup = fragmentId.declared && !moreToCome;
    List<String> listed = wholeGroup ? folder.records() : folder.recordsInShardOf(fragmentId);
    boolean indexMissing =
        fragmentId.declared
            ? moreToCome || distinctIndexes(listed) < fragmentId.count
            : !mayBeComplete(listed);
    // The flags are listed after the records. Whoever ends a group raises a flag before deleting
    // records, so if that is why an index is missing, this listing shows the flag.
    flags = folder.flags();
    refuseIfDiscarded();
    List<String> own = new ArrayList<>(listed);
    own.removeIf(record -> GroupFolder.indexOf(record) != fragmentId.index);
    if (own.size() > 1) {
      // Two tasks staged this index at once, and at least one of them sees both records here. This
      // call throws if their content differs.
      onePerIndex(own);
    }
    if (indexMissing && !flags.has(Kind.SPARSE)) {
      knownIncomplete = !endedWithoutSnapshot();
      return null;
    }
    List<String> records = wholeGroup ? listed : folder.records();
    if (distinctIndexes(records) < fragmentId.count) {
      return null;
    }
    List<FragmentRecord> fragments = onePerIndex(records);
    if (fragmentId.declared) {
      refuseIfOverfull(fragments.size());
      fragments.sort(FragmentRecord.BY_ARRIVAL);
    }
    return fragments.size() < fragmentId.count ? null : fragments;
  }

  /**
   * Whether {@link #allFragments} found an index missing, or still in the queue, and then no flag
   * that explains it. In that case no task can have completed the group without seeing this
   * fragment, and the caller need not list the flags again.
   */
  public boolean isKnownIncomplete() {
    return knownIncomplete;
  }

  /** Protects the fragments' files from being discarded, then checks that all are as written. */
  public void beginCommit(List<FragmentRecord> fragments) {
    folder.raise(Kind.COMMITTING);
    ReadAhead.forEach(fragments, fragment -> fragment.payload().length, this::requireIntact);
  }

  /** Ends a complete group that had nothing to commit, and deletes its fragments. */
  public void finishWithoutSnapshot() {
    folder.raise(Kind.FINISHED);
    folder.deleteFragments();
  }

  private void refuseIfDiscarded() {
    if (flags.has(Kind.DISCARDED)) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          fragmentId
              + " came after its group was discarded for being incomplete too long. Run the source"
              + " again, and raise Fragment Timeout if its fragments can be that far apart.");
    }
  }

  private void refuseIfOverfull(int staged) {
    if (staged > fragmentId.count) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          String.format(
              "group %s has %d FlowFiles, but its Group Size is %d, so it was not committed. Make"
                  + " Group Size count all of a run's FlowFiles, give each run its own Group ID, and"
                  + " run the source again.",
              fragmentId.identifier, staged, fragmentId.count));
    }
  }

  /**
   * Whether every shard of a numbered group is full. It stops listing at the first that is not. The
   * last and the first shard are listed before the others, because one of them fills last when
   * fragments arrive in ascending or descending order.
   */
  private boolean mayBeComplete(List<String> ownShard) {
    long own = fragmentId.index / GroupFolder.SHARD_SIZE;
    long last = fragmentId.count / GroupFolder.SHARD_SIZE;
    return isFull(own, ownShard)
        && LongStream.concat(LongStream.of(last), LongStream.range(0, last))
            .allMatch(shard -> shard == own || isFull(shard, folder.recordsInShard(shard)));
  }

  /**
   * Indexes start at 0 or at 1, so a complete group lacks exactly one of the indexes from 0 to its
   * count. A shard therefore counts as full when it lacks at most one.
   */
  private boolean isFull(long shard, List<String> records) {
    long places =
        Math.min(GroupFolder.SHARD_SIZE, fragmentId.count + 1L - shard * GroupFolder.SHARD_SIZE);
    return distinctIndexes(records) >= places - 1;
  }

  private static long distinctIndexes(List<String> records) {
    return records.stream().mapToLong(GroupFolder::indexOf).distinct().count();
  }

  /**
   * Reads the records and returns one for each index, in index order. Of two with the same content,
   * every node takes the first by name. Two with different content are a fault.
   */
  private List<FragmentRecord> onePerIndex(List<String> records) {
    SortedMap<Long, FragmentRecord> fragments = new TreeMap<>();
    for (FragmentRecord fragment : read(records)) {
      FragmentRecord first = fragments.putIfAbsent(fragment.id().index, fragment);
      if (first != null
          && first.content() != null
          && fragment.content() != null
          && !first.content().equals(fragment.content())) {
        throw Fault.permanent(ErrorCode.BAD_GROUP, fragment.id().otherContentIsStaged());
      }
    }
    return new ArrayList<>(fragments.values());
  }

  private List<FragmentRecord> read(List<String> records) {
    List<FragmentRecord> fragments = new ArrayList<>();
    Iterator<Optional<FragmentRecord>> fetched =
        ReadAhead.of(records, record -> 0, record -> Optional.ofNullable(folder.read(record)))
            .iterator();
    for (String record : records) {
      FragmentRecord fragment = fetched.next().orElse(null);
      if (fragment != null && !hasSameSettings(record)) {
        throw Fault.permanent(
            ErrorCode.BAD_GROUP,
            fragmentId.declared
                ? fragmentId
                    + " differs from an earlier one in its Group Size, Write Mode, Key Columns,"
                    + " Overwrite Filter or changelog scan. These must be the same for a whole group."
                : String.format(
                    "%s differs from the staged fragment %d in its fragment.count, Write Mode, Key"
                        + " Columns or Overwrite Filter. These must be the same for a whole group.",
                    fragmentId, GroupFolder.indexOf(record)));
      }
      if (fragment != null) {
        fragments.add(fragment);
      }
    }
    return fragments;
  }

  private boolean hasSameSettings(String record) {
    return GroupFolder.settingsHashOf(record).equals(settingsHash);
  }

  private void requireIntact(FragmentRecord fragment) {
    String path = fragment.path();
    try {
      table.io().newInputFile(path).getLength();
      path = fragment.payload().path;
      fragment.payload().verify(table.io());
      for (DataFile file : StagedFiles.read(table, fragment.payload())) {
        path = file.path().toString();
        new CheckedFile(table.io(), path, file.fileSizeInBytes()).getLength();
      }
    } catch (RuntimeException e) {
      if (CheckedFile.isDamage(e)) {
        throw Fault.permanent(
            ErrorCode.DAMAGED,
            String.format(
                "the staged file %s of %s is cut short or damaged, so the group was not committed."
                    + " Run the source again.",
                path, fragment.id()),
            e);
      }
      if (Storage.isMissing(e)) {
        throw Fault.permanent(
            ErrorCode.DAMAGED,
            String.format(
                "%s has lost its staged file %s, so the group was not committed. Run the source"
                    + " again, and have other tools' orphan removal spare files younger than"
                    + " Fragment Timeout.",
                fragment.id(), path));
      }
      throw e;
    }
  }
}
