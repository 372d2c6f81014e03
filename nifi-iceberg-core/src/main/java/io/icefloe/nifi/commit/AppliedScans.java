package io.icefloe.nifi.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.icefloe.nifi.error.Fault;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/**
 * The last changelog scan of each source that one writer has applied to a table. It is a table
 * property, since a snapshot's summary expires, and a scan without rows makes no snapshot.
 */
public final class AppliedScans {
  private static final String PREFIX = "nifi.changelog.";
  private static final String REBUILD =
      "empty the table and clear the state of the processor that scans, with Start From set to"
          + " Current Contents.";
  private static final String KEEP_ORDER =
      "To have scans applied in order, set Changelog Order to Wait.";
  private static final String OVERTAKEN =
      "is being applied after a later scan of its source. A key that both changed is left with the"
          + " older row. To mend that, "
          + REBUILD
          + " "
          + KEEP_ORDER;
  private static final String IN_PARTS =
      "is being applied in more than one commit. A key that is in two of them can be left with an"
          + " older row or none. To have each scan committed whole, set Batch By to Auto and do not"
          + " split the scan's FlowFiles again.";

  /** A scan has come before the one that it follows. */
  public static final class Gap extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String source;
    private final transient @Nullable ScanNumber last;

    private Gap(ScanNumber scan, @Nullable ScanNumber last) {
      super(
          String.format(
              "changelog scan %d waits for the scans before it, of which this processor has applied"
                  + " %s. Look for them upstream and in the failure queue. If they will never come,"
                  + " set Changelog Order to Fail until a scan with rows is applied.",
              scan.number(),
              last != null && last.isOfSameCount(scan) ? "those up to " + last.number() : "none"));
      this.source = scan.source();
      this.last = last;
    }

    /** Whether this scan has to wait too. */
    public boolean holdsUp(ScanNumber scan) {
      return scan.source().equals(source) && scan.isEarlyAfter(last);
    }

    /** The same for all scans that wait, until one of their source is applied. */
    public String id() {
      return source + " " + last;
    }
  }

  private final String writer;
  private final ScanOrder order;
  private final Consumer<String> warnings;

  /** A commit may be tried many times, and a scan may have many parts. */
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
   * Whether a commit is to note a scan. For one without rows that pays only if the next scan waits
   * for it; and noted ahead of its turn, it would make the scans before it look overtaken.
   */
  public boolean notes(Table table, ScanNumber scan, long records) {
    if (records > 0) {
      return true;
    }
    ScanNumber last = last(table, scan);
    return waits() && !scan.isEarlyAfter(last) && compare(scan, last) > 0;
  }

  /** The last scan itself is not overtaken: it may come in parts, or come again. */
  public void refuseIfOvertaken(Table table, ScanNumber scan) {
    if (order != ScanOrder.WARN && compare(scan, last(table, scan)) < 0) {
      throw Fault.permanent(
          String.format(
              "changelog scan %d has come after a later scan of its source was applied, and could"
                  + " put older rows in the place of newer. If the table lacks its changes, %s To"
                  + " apply it all the same, set Changelog Order to Warn.%s",
              scan.number(), REBUILD, waits() ? "" : " " + KEEP_ORDER));
    }
  }

  /**
   * Within a commit, notes these scans, which are in order. It warns before the swap, since after a
   * crash the same scan is a replay, of which nothing is said.
   */
  void record(Table base, List<ScanNumber> scans) {
    Map<String, String> noted = new HashMap<>();
    for (ScanNumber scan : scans) {
      int turn = compare(scan, last(base, scan));
      if (turn > 0) {
        noted.put(key(scan), scan.toString());
      } else if (turn == 0) {
        warn(base, scan, IN_PARTS);
      } else if (order == ScanOrder.WARN) {
        warn(base, scan, OVERTAKEN);
      } else {
        throw Fault.temporary(
            "a later changelog scan was applied during the write, which will start again.");
      }
    }
    if (!noted.isEmpty()) {
      // Unlike updateProperties, this has no objection to the table's other properties.
      TableOperations ops = ((HasTableOperations) base).operations();
      ops.commit(
          ops.current(), TableMetadata.buildFrom(ops.current()).setProperties(noted).build());
    }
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
    String text = table.properties().get(key(scan));
    return text == null ? null : ScanNumber.parse(text, "its property " + key(scan));
  }

  private String key(ScanNumber scan) {
    return PREFIX + writer + "." + scan.source();
  }
}
