package io.icefloe.nifi.write.staging;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.write.staging.GroupFlags.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/**
 * A group of fragments, as one of them sees it. Any number of tasks and nodes may work on a group
 * at once: each writes its own record before it looks for the others', so the last one sees all.
 */
public final class StagedGroup {
  private final Table table;
  private final GroupFolder folder;
  private final FragmentId fragmentId;
  private final String terms;
  private GroupFlags flags;

  StagedGroup(Table table, GroupFolder folder, FragmentId fragmentId, String terms) {
    this.table = table;
    this.folder = folder;
    this.fragmentId = fragmentId;
    this.terms = terms;
    this.flags = folder.flags();
  }

  /** Whether the group was completed earlier and had nothing to commit. */
  public boolean isFinished() {
    return flags.has(Kind.FINISHED);
  }

  /**
   * Throws if the group cannot take this fragment; else returns what is staged under its index.
   *
   * @param content the hash of the fragment's content, which decides between two such records
   */
  public @Nullable FragmentRecord admit(String content) {
    refuseIfDiscarded();
    Set<Long> rejected = flags.numbers(Kind.REJECTED).keySet();
    if (!rejected.isEmpty() && !rejected.contains(fragmentId.index)) {
      throw Fault.permanent(
          String.format(
              "%s was not written, because fragment %d took the group past its limit of bad"
                  + " records. Mend that fragment or raise the limit, and send it again first.",
              fragmentId, rejected.iterator().next()));
    }
    List<String> records = folder.recordsOnShelfOf(fragmentId);
    records.removeIf(
        record -> GroupFolder.indexOf(record) != fragmentId.index && hasSameTerms(record));
    List<FragmentRecord> staged = read(records);
    return Iterables.find(
        staged, fragment -> content.equals(fragment.content()), Iterables.getFirst(staged, null));
  }

  /**
   * The bad records of the other fragments that are staged. It can be too low when tasks race, so
   * it only stops a group early. The commit adds up the exact number.
   */
  public long invalidInOthers() {
    return flags.invalidSoFar();
  }

  public String newPayloadPath() {
    return folder.newPayloadPath(fragmentId, terms);
  }

  /** Holds the other fragments off until this one comes again with fewer bad records. */
  public void reject() {
    // In a declared group a mended FlowFile may have another index, and could never lift the flag.
    if (!fragmentId.declared) {
      folder.raise(Kind.REJECTED, fragmentId.index, 0);
    }
  }

  /** Records the fragment as staged. If this fails the record may exist, so keep the payload. */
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

  /** Takes the fragment out again, as its FlowFile goes to failure. */
  public void withdraw(FragmentRecord fragment) {
    folder.discard(ImmutableList.of(fragment));
    countInvalid(-fragment.tally().invalid());
  }

  /**
   * Keeps one flag with the running total, as a flag for each fragment would make listings
   * quadratic.
   */
  private void countInvalid(long more) {
    if (more != 0) {
      GroupFlags before = folder.flags();
      folder.raise(Kind.TOTAL, 0, Math.max(0, before.invalidSoFar() + more));
      Storage.discard(table.io(), before.invalidCounts());
    }
  }

  /**
   * Returns all fragments in their order, or null while some are missing.
   *
   * @param moreToCome whether another FlowFile of a declared group is known to be on its way. The
   *     count is then left to that one, as it takes a listing of the whole group.
   */
  public @Nullable List<FragmentRecord> allFragments(boolean moreToCome) {
    flags = folder.flags();
    refuseIfDiscarded();
    List<String> shelf = folder.recordsOnShelfOf(fragmentId);
    List<String> own = new ArrayList<>(shelf);
    own.removeIf(record -> GroupFolder.indexOf(record) != fragmentId.index);
    if (own.size() > 1) {
      // Two tasks staged this index at once. At least one of them sees the other's record here.
      onePerIndex(own);
    }
    if (fragmentId.declared ? moreToCome : !flags.has(Kind.SPARSE) && !mayBeComplete(shelf)) {
      return null;
    }
    List<String> records = folder.records();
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

  /** Protects the fragments' files from being discarded, then checks that all are as written. */
  public void beginCommit(List<FragmentRecord> fragments) {
    folder.raise(Kind.COMMITTING);
    fragments.forEach(this::requireIntact);
  }

  /** Clears up after a complete group that had nothing to commit. */
  public void finished() {
    folder.raise(Kind.FINISHED);
    folder.deleteFragments();
  }

  private void refuseIfDiscarded() {
    if (flags.has(Kind.DISCARDED)) {
      throw Fault.permanent(
          fragmentId
              + " came after its group was discarded for being incomplete too long. Run the source"
              + " again, and raise Fragment Timeout if its fragments can be that far apart.");
    }
  }

  private void refuseIfOverfull(int staged) {
    if (staged > fragmentId.count) {
      throw Fault.permanent(
          String.format(
              "group %s has %d FlowFiles, but its Group Size is %d, so it was not committed. Make"
                  + " Group Size count all of a run's FlowFiles, give each run its own Group ID, and"
                  + " run the source again.",
              fragmentId.identifier, staged, fragmentId.count));
    }
  }

  /**
   * Looks at one shelf after another, and stops at the first with a gap. The two ends come first,
   * since one of them is the last to fill when fragments come in either order.
   */
  private boolean mayBeComplete(List<String> ownShelf) {
    long own = fragmentId.index / GroupFolder.SHELF_SIZE;
    long last = fragmentId.count / GroupFolder.SHELF_SIZE;
    return isFull(own, ownShelf)
        && LongStream.concat(LongStream.of(last), LongStream.range(0, last))
            .allMatch(shelf -> shelf == own || isFull(shelf, folder.recordsOnShelf(shelf)));
  }

  /** Indexes start at 0 or at 1, so a complete group lacks just one of 0 to its count. */
  private boolean isFull(long shelf, List<String> records) {
    long places =
        Math.min(GroupFolder.SHELF_SIZE, fragmentId.count + 1L - shelf * GroupFolder.SHELF_SIZE);
    return distinctIndexes(records) >= places - 1;
  }

  private static long distinctIndexes(List<String> records) {
    return records.stream().mapToLong(GroupFolder::indexOf).distinct().count();
  }

  /**
   * Sorts fragments by index. Of two records for the same content, every node takes the same one:
   * the first by name.
   */
  private List<FragmentRecord> onePerIndex(List<String> records) {
    SortedMap<Long, FragmentRecord> fragments = new TreeMap<>();
    for (FragmentRecord fragment : read(records)) {
      FragmentRecord first = fragments.putIfAbsent(fragment.slot().index, fragment);
      if (first != null
          && first.content() != null
          && fragment.content() != null
          && !first.content().equals(fragment.content())) {
        throw Fault.permanent(fragment.slot().otherContentIsStaged());
      }
    }
    return new ArrayList<>(fragments.values());
  }

  private List<FragmentRecord> read(List<String> records) {
    List<FragmentRecord> fragments = new ArrayList<>();
    for (String record : records) {
      FragmentRecord fragment = folder.read(record);
      if (fragment != null && !hasSameTerms(record)) {
        throw Fault.permanent(
            fragmentId.declared
                ? fragmentId
                    + " differs from a staged one in its Group Size, write mode, key, overwrite"
                    + " filter or changelog scan. These must be the same for a whole group."
                : String.format(
                    "%s differs from the staged fragment %d in its fragment.count, write mode, key"
                        + " or overwrite filter. These must be the same for a whole group.",
                    fragmentId, GroupFolder.indexOf(record)));
      }
      if (fragment != null) {
        fragments.add(fragment);
      }
    }
    return fragments;
  }

  private boolean hasSameTerms(String record) {
    return GroupFolder.termsOf(record).equals(terms);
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
            String.format(
                "the staged file %s of %s is cut short or damaged, so the group was not committed."
                    + " Run the source again.",
                path, fragment.slot()),
            e);
      }
      if (Storage.isMissing(e)) {
        throw Fault.permanent(
            String.format(
                "%s has lost its staged file %s, so the group was not committed. Run the source"
                    + " again, and have other tools' orphan removal spare files younger than"
                    + " Fragment Timeout.",
                fragment.slot(), path));
      }
      throw e;
    }
  }
}
