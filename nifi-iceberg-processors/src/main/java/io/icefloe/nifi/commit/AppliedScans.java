package io.icefloe.nifi.commit;

import io.icefloe.nifi.fault.Fault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
                  + " set Missing Changelog Scans to Skip.",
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

  AppliedScans(String writer) {
    this.writer = writer;
  }

  /** Throws a {@link Gap} unless the scan before this one is applied. */
  public void requirePredecessor(Table table, ScanNumber scan) {
    ScanNumber last = last(table, scan);
    if (scan.isEarlyAfter(last)) {
      throw new Gap(scan, last);
    }
  }

  /** The last scan itself is not overtaken: it may come in parts, or come again. */
  public boolean isOvertaken(Table table, ScanNumber scan) {
    ScanNumber last = last(table, scan);
    return last != null && ScanNumber.ORDER.compare(scan, last) < 0;
  }

  public void refuseIfOvertaken(Table table, ScanNumber scan) {
    if (isOvertaken(table, scan)) {
      throw Fault.permanent(
          String.format(
              "changelog scan %d has come after a later scan of its source was applied, and would"
                  + " put older rows in the place of newer. If the table lacks its changes, empty"
                  + " the table and clear the state of the processor that scans, with Start From"
                  + " set to Current Contents.",
              scan.number()));
    }
  }

  /** Within a commit, notes these scans, which are in order. */
  void record(Table base, List<ScanNumber> scans) {
    Map<String, String> noted = new HashMap<>();
    for (ScanNumber scan : scans) {
      if (isOvertaken(base, scan)) {
        throw Fault.temporary(
            "a later changelog scan was applied during the write, which will start again.");
      }
      noted.put(key(scan), scan.toString());
    }
    if (!base.properties().entrySet().containsAll(noted.entrySet())) {
      // Unlike updateProperties, this has no objection to the table's other properties.
      TableOperations ops = ((HasTableOperations) base).operations();
      ops.commit(
          ops.current(), TableMetadata.buildFrom(ops.current()).setProperties(noted).build());
    }
  }

  private @Nullable ScanNumber last(Table table, ScanNumber scan) {
    String text = table.properties().get(key(scan));
    return text == null ? null : ScanNumber.parse(text, "its property " + key(scan));
  }

  private String key(ScanNumber scan) {
    return PREFIX + writer + "." + scan.source();
  }
}
