package io.icefloe.nifi.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Branch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;

/**
 * Records the last changelog scan of each source that one PutIceberg has applied to a table, so
 * that scans which arrive out of order can be noticed. The record is in the table's properties,
 * because a snapshot's summary expires and a scan without rows makes no snapshot. {@link
 * ScanPositions} keeps it for each branch.
 */
public final class AppliedScans {
  private static final String REBUILD =
      "empty this table, set Start From to Current contents on the processor that"
          + " scans, and clear that processor's state.";
  private static final String KEEP_ORDER =
      "To have scans applied in order, set Changelog Order to Wait.";
  private static final String OVERTAKEN =
      "is being applied after a later scan of its source. A row that both scans"
          + " changed is left with its older values. To repair the table, "
          + REBUILD
          + " "
          + KEEP_ORDER;
  private static final String IN_PARTS =
      "is being applied in more than one commit. A key that is in two of them can be left with an"
          + " older row or none. To have each scan committed whole, set Batch By to Auto and do not"
          + " split the scan's FlowFiles again.";

  /** Thrown when a scan has arrived before the one that it follows, and has to wait for it. */
  public static final class Gap extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String source;
    private final transient @Nullable ScanNumber last;

    private Gap(ScanNumber scan, @Nullable ScanNumber last) {
      super(
          String.format(
              "changelog scan %d waits for the scans before it, of which this processor has"
                  + " applied %s. Look for them upstream and in the failure queue. If they will"
                  + " never come, set Changelog Order to Fail until the next scan with rows has"
                  + " been written, and then back to Wait.",
              scan.number(),
              last != null && last.isOfSameCount(scan) ? "those up to " + last.number() : "none"));
      this.source = scan.source();
      this.last = last;
    }

    /** Whether this scan has to wait too. */
    public boolean holdsUp(ScanNumber scan) {
      return scan.source().equals(source) && scan.isEarlyAfter(last);
    }

    /** Identifies this gap in the log. It stays the same until a scan of the source is applied. */
    public String id() {
      return source + " " + last;
    }
  }

  private final String writer;
  private final ScanOrder order;
  private final Consumer<String> warnings;

  /**
   * The warnings of the last minute. One scan can cause the same warning at each retry and for each
   * of its FlowFiles.
   */
  private final Cache<String, Boolean> told =
      CacheBuilder.newBuilder().maximumSize(1000).expireAfterWrite(Duration.ofMinutes(1)).build();

  public AppliedScans(String writer, ScanOrder order, Consumer<String> warnings) {
    this.writer = writer;
    this.order = order;
    this.warnings = warnings;
  }

  public boolean waits() {
    return order == ScanOrder.WAIT;
  }

  /** Throws a {@link Gap} unless the scan before this one is applied. */
  public void requirePredecessor(Table table, ScanNumber scan) {
    ScanNumber last = last(table, scan);
    if (scan.isEarlyAfter(last)) {
      throw new Gap(scan, last);
    }
  }

  /**
   * Whether a commit should record this scan as applied. A scan with rows always is. An empty one
   * is recorded only if later scans wait for it, and only in its turn: recorded early, it would
   * make the scans before it look overtaken.
   */
  public boolean shouldRecordAsApplied(Table table, ScanNumber scan, long records) {
    if (records > 0) {
      return true;
    }
    ScanNumber last = last(table, scan);
    return waits() && !scan.isEarlyAfter(last) && compare(scan, last) > 0;
  }

  /**
   * Refuses a scan that is older than the last one applied. The last one itself may come again, in
   * parts or as a replay.
   */
  public void refuseIfOvertaken(Table table, ScanNumber scan) {
    if (order != ScanOrder.WARN && compare(scan, last(table, scan)) < 0) {
      throw Fault.permanent(
          ErrorCode.OUT_OF_ORDER,
          String.format(
              "changelog scan %d has come after a later scan of its source was applied, and could"
                  + " put older rows in the place of newer. If the table lacks its changes, %s To"
                  + " apply it all the same, set Changelog Order to Warn.%s",
              scan.number(), REBUILD, waits() ? "" : " " + KEEP_ORDER));
    }
  }

  /**
   * Runs the change of a commit, and records these scans, which are in order, with it. Any warning
   * is given before the commit is published, because after a crash the scan would come back as a
   * replay and get no warning.
   */
  void record(Table base, List<ScanNumber> scans, Runnable change) {
    // The other branches' positions are read first, as the change can hide what they have.
    Map<String, Map<String, ScanNumber>> bySource = new HashMap<>();
    for (ScanNumber scan : scans) {
      int turn = compare(scan, last(base, scan));
      if (turn > 0) {
        bySource
            .computeIfAbsent(scan.source(), source -> positions(source).ofEveryBranch(base))
            .put(Branch.nameOf(base), scan);
      } else if (turn == 0) {
        warn(base, scan, IN_PARTS);
      } else if (order == ScanOrder.WARN) {
        warn(base, scan, OVERTAKEN);
      } else {
        throw Fault.temporary(
            "a later changelog scan was applied while this one was being written, so the"
                + " write starts again.");
      }
    }
    change.run();
    bySource.forEach((source, branches) -> positions(source).store(base, branches));
  }

  private void warn(Table table, ScanNumber scan, String what) {
    String warning = table.name() + ": changelog scan " + scan.number() + " " + what;
    if (told.asMap().putIfAbsent(scan + warning, true) == null) {
      warnings.accept(warning);
    }
  }

  private static int compare(ScanNumber scan, @Nullable ScanNumber last) {
    return last == null ? 1 : ScanNumber.ORDER.compare(scan, last);
  }

  private @Nullable ScanNumber last(Table table, ScanNumber scan) {
    return positions(scan.source()).last(table);
  }

  private ScanPositions positions(String source) {
    return new ScanPositions(writer, source);
  }
}
