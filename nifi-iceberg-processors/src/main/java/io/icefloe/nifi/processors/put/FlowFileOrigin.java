package io.icefloe.nifi.processors.put;

import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.processors.support.Attributes;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;

/** Reads from a FlowFile's attributes where it came from: a scan, a merge or an earlier put. */
public final class FlowFileOrigin {

  private FlowFileOrigin() {}

  public static boolean isFromScan(FlowFile flowFile) {
    String scan = flowFile.getAttribute(Attributes.SCAN_ID);
    return scan != null && scan.equals(flowFile.getAttribute(Attributes.FRAGMENT_ID));
  }

  /**
   * Whether the FlowFile descends from the {@code invalid} output of a PutIceberg. It has its
   * parent's attributes but other rows, so it does not take its parent's place in a group.
   */
  public static boolean isSetAside(FlowFile flowFile) {
    // Earlier releases did not write the set-aside attribute. Their FlowFiles of bad records are
    // recognised by having a count of invalid records but none of written records.
    String invalid = flowFile.getAttribute(PutRouter.INVALID_COUNT);
    return flowFile.getAttribute(Attributes.SET_ASIDE) != null
        || (invalid != null
            && !invalid.equals("0")
            && flowFile.getAttribute(PutRouter.RECORD_COUNT) == null
            && flowFile.getAttribute(Attributes.MERGE_COUNT) == null);
  }

  /** Whether MergeContent or MergeRecord has made this one FlowFile of all of a group. */
  public static boolean isWholeGroupMerged(FlowFile flowFile) {
    String merged = flowFile.getAttribute(Attributes.MERGE_COUNT);
    return merged != null && merged.equals(flowFile.getAttribute(Attributes.FRAGMENT_COUNT));
  }

  /** The number of the FlowFile's changelog scan, or null if it is missing or malformed. */
  public static @Nullable ScanNumber scanNumber(FlowFile flowFile) {
    return ScanNumber.tryParse(flowFile.getAttribute(Attributes.CHANGELOG_ORDER));
  }
}
