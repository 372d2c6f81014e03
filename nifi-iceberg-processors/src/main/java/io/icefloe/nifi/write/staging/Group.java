package io.icefloe.nifi.write.staging;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.compat.Storage;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.staging.Flags.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;

/**
 * A group of fragments, as one of them sees it. Any number of tasks and nodes may work on a group
 * at once: each writes its own record before it looks for the others', so the last one sees all.
 */
public final class Group {
  private final Table table;
  private final GroupFolder folder;
  private final Slot slot;
  private final String terms;
  private Flags flags;

  Group(Table table, GroupFolder folder, Slot slot, String terms) {
    this.table = table;
    this.folder = folder;
    this.slot = slot;
    this.terms = terms;
    this.flags = folder.flags();
  }

  /** Whether the group was completed earlier and had nothing to commit. */
  public boolean isFinished() {
    return flags.has(Kind.FINISHED);
  }

  /** Throws if the group cannot take this fragment; else returns it if it is staged already. */
  public @Nullable Fragment admit() {
    refuseIfDiscarded();
    Set<Integer> rejected = flags.numbers(Kind.REJECTED).keySet();
    if (!rejected.isEmpty() && !rejected.contains(slot.index)) {
      throw Fault.permanent(
          String.format(
              "%s was not written, because fragment %d took the group past its limit of bad"
                  + " records. Mend that fragment or raise the limit, and send it again first.",
              slot, rejected.iterator().next()));
    }
    List<String> records = folder.recordsOnShelfOf(slot.index);
    records.removeIf(record -> GroupFolder.indexOf(record) != slot.index && hasSameTerms(record));
    return Iterables.getFirst(read(records).values(), null);
  }

  /** The bad records of the other fragments that are staged. */
  public long invalidInOthers() {
    Map<Integer, Long> counts = flags.numbers(Kind.INVALID);
    counts.remove(slot.index);
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  public String newPayloadPath() {
    return folder.newPayloadPath(slot.index, terms);
  }

  /** Holds the other fragments off until this one comes again with fewer bad records. */
  public void reject() {
    folder.raise(Kind.REJECTED, slot.index, 0);
  }

  /** Records the fragment as staged. If this fails the record may exist, so keep the payload. */
  public Fragment add(Payload payload, Tally tally) {
    if (slot.index > slot.count) {
      folder.raise(Kind.SPARSE);
    }
    if (tally.invalid() > 0) {
      folder.raise(Kind.INVALID, slot.index, tally.invalid());
    }
    for (String flag : flags.files(Kind.REJECTED, slot.index)) {
      table.io().deleteFile(flag);
    }
    Fragment fragment = Fragment.of(GroupFolder.recordOf(payload), slot, payload, tally);
    folder.write(fragment);
    return fragment;
  }

  /** Takes the fragment out again, as its FlowFile goes to failure. */
  public void withdraw(Fragment fragment) {
    folder.discard(ImmutableList.of(fragment));
    Storage.discard(table.io(), folder.flags().files(Kind.INVALID, slot.index));
  }

  /** Returns all fragments by index, or null while some are missing. */
  public @Nullable List<Fragment> allFragments() {
    flags = folder.flags();
    refuseIfDiscarded();
    if (!flags.has(Kind.SPARSE) && !isShelfFull()) {
      return null;
    }
    List<String> records = folder.records();
    if (distinctIndexes(records) < slot.count) {
      return null;
    }
    SortedMap<Integer, Fragment> fragments = read(records);
    return fragments.size() < slot.count ? null : new ArrayList<>(fragments.values());
  }

  /** Protects the fragments' files from being discarded, then checks that all are there. */
  public void beginCommit(List<Fragment> fragments) {
    folder.raise(Kind.COMMITTING);
    for (Fragment fragment : fragments) {
      requireFile(fragment, fragment.path());
      requireFile(fragment, fragment.payload().path);
      folder.dataFiles(fragment).forEach(file -> requireFile(fragment, file));
    }
  }

  /** Clears up after a complete group that had nothing to commit. */
  public void finished() {
    folder.raise(Kind.FINISHED);
    folder.deleteFragments();
  }

  private void refuseIfDiscarded() {
    if (flags.has(Kind.DISCARDED)) {
      throw Fault.permanent(
          slot
              + " came after its group was discarded for being incomplete too long. Run the source"
              + " again, and raise Fragment Timeout if its fragments can be that far apart.");
    }
  }

  /** Indexes start at 0 or at 1, so a complete group lacks just one of 0 to its count. */
  private boolean isShelfFull() {
    int first = slot.index - slot.index % GroupFolder.SHELF_SIZE;
    long places = Math.min(GroupFolder.SHELF_SIZE, slot.count + 1L - first);
    return distinctIndexes(folder.recordsOnShelfOf(slot.index)) >= places - 1;
  }

  private static long distinctIndexes(List<String> records) {
    return records.stream().mapToInt(GroupFolder::indexOf).distinct().count();
  }

  /** Of two records with one index, every node takes the same: the first by name. */
  private SortedMap<Integer, Fragment> read(List<String> records) {
    SortedMap<Integer, Fragment> fragments = new TreeMap<>();
    for (String record : records) {
      Fragment fragment = folder.read(record);
      if (fragment != null && !hasSameTerms(record)) {
        throw Fault.permanent(
            String.format(
                "%s differs from the staged fragment %d in its fragment.count, write mode, key or"
                    + " overwrite filter. These must be the same for a whole group.",
                slot, GroupFolder.indexOf(record)));
      }
      if (fragment != null) {
        fragments.putIfAbsent(GroupFolder.indexOf(record), fragment);
      }
    }
    return fragments;
  }

  private boolean hasSameTerms(String record) {
    return GroupFolder.termsOf(record).equals(terms);
  }

  private void requireFile(Fragment fragment, String path) {
    if (!table.io().newInputFile(path).exists()) {
      throw Fault.permanent(
          String.format(
              "%s has lost its staged file %s, so the group was not committed. Run the source"
                  + " again, and have other tools' orphan removal spare files younger than"
                  + " Fragment Timeout.",
              fragment.slot(), path));
    }
  }
}
