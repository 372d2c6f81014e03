package io.icefloe.nifi.commit;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.icefloe.nifi.table.Branch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The table properties that say how far each branch has got with the changelog scans that one
 * writer takes from one source.
 *
 * <p>Main's position is under a plain key. Another branch's key ends with the id of a snapshot, and
 * holds for whatever descends from that snapshot. So the position reaches main when the branch is
 * published, and is void when the branch is dropped unpublished, whichever engine does either.
 */
public final class ScanPositions {
  private static final String PREFIX = "nifi.changelog.";
  private static final String AT = "@";

  private final String writer;
  private final String key;

  ScanPositions(String writer, String source) {
    this.writer = writer;
    this.key = PREFIX + writer + "." + source;
  }

  /**
   * Ties every position to the latest snapshot of its branch. An expiry calls this first, because
   * it may remove the snapshots that tell which branch has which scans.
   */
  public static void keepThroughExpiry(Table base) {
    Set<String> readable = new HashSet<>();
    Set<String> unreadable = new HashSet<>();
    base.properties()
        .forEach(
            (key, text) -> {
              if (key.startsWith(PREFIX)) {
                (ScanNumber.tryParse(text) == null ? unreadable : readable)
                    .add(StringUtils.substringBetween(key + AT, PREFIX, AT));
              }
            });
    for (String name : Sets.difference(readable, unreadable)) {
      ScanPositions positions =
          new ScanPositions(
              StringUtils.substringBeforeLast(name, "."),
              StringUtils.substringAfterLast(name, "."));
      positions.store(base, positions.ofEveryBranch(base));
    }
  }

  /** The last scan that the table's current rows include. The table may be a {@link Branch}. */
  @Nullable
  ScanNumber last(Table view) {
    return lastAt(Branch.wholeTable(view), view.currentSnapshot());
  }

  /** The position of each branch that has one, by the branch's name. */
  Map<String, ScanNumber> ofEveryBranch(Table view) {
    Table whole = Branch.wholeTable(view);
    Set<String> branches = Sets.newHashSet(SnapshotRef.MAIN_BRANCH);
    branches.addAll(Maps.filterValues(whole.refs(), SnapshotRef::isBranch).keySet());
    Map<String, ScanNumber> positions = new HashMap<>();
    for (String branch : branches) {
      ScanNumber last = lastAt(whole, head(whole, branch));
      if (last != null) {
        positions.put(branch, last);
      }
    }
    return positions;
  }

  /** Makes these the only stored positions, each as of its branch's latest snapshot. */
  void store(Table view, Map<String, ScanNumber> positions) {
    Table whole = Branch.wholeTable(view);
    Map<String, ScanNumber> byKey = new HashMap<>();
    positions.forEach(
        (branch, scan) -> {
          Snapshot head = head(whole, branch);
          byKey.merge(
              head == null || head.equals(whole.currentSnapshot())
                  ? key
                  : key + AT + head.snapshotId(),
              scan,
              ScanPositions::later);
        });
    Ancestry.replaceProperties(
        whole, stored(whole), new HashMap<>(Maps.transformValues(byKey, ScanNumber::toString)));
  }

  private @Nullable ScanNumber lastAt(Table whole, @Nullable Snapshot head) {
    ScanNumber last = null;
    for (Map.Entry<String, String> entry : stored(whole).entrySet()) {
      String name = entry.getKey();
      if (name.equals(key)
          ? hasScansOfMain(whole, head)
          : Ancestry.ids(whole, head).contains(StringUtils.substringAfterLast(name, AT))) {
        ScanNumber scan = ScanNumber.parse(entry.getValue(), "its property " + name);
        last = last == null ? scan : later(last, scan);
      }
    }
    return last;
  }

  /** Whether this writer has committed nothing to main since the branch left it. */
  private boolean hasScansOfMain(Table whole, @Nullable Snapshot head) {
    Snapshot main = whole.currentSnapshot();
    if (main == null || main.equals(head)) {
      return true;
    }
    Set<String> ancestry = Ancestry.ids(whole, head);
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(whole)) {
      if (ancestry.contains(Long.toString(snapshot.snapshotId()))) {
        return true;
      }
      if (BatchSummary.isBy(writer, snapshot)) {
        return false;
      }
    }
    return false;
  }

  private Map<String, String> stored(Table whole) {
    return Maps.filterKeys(
        whole.properties(), name -> name.equals(key) || name.startsWith(key + AT));
  }

  private static @Nullable Snapshot head(Table whole, String branch) {
    SnapshotRef ref = whole.refs().get(branch);
    return ref == null ? whole.currentSnapshot() : whole.snapshot(ref.snapshotId());
  }

  private static ScanNumber later(ScanNumber one, ScanNumber other) {
    return Comparators.max(one, other, ScanNumber.ORDER);
  }
}
