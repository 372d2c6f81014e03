package io.icefloe.nifi.processors.put;

import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.processors.put.input.ContentHash;
import io.icefloe.nifi.processors.support.Attributes;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;

/** What a FlowFile's attributes say about which it is, and which group and scan it is in. */
public final class FlowFileOrigin {

  private FlowFileOrigin() {}

  public static boolean isFromScan(FlowFile flowFile) {
    String scan = flowFile.getAttribute(Attributes.SCAN_ID);
    return scan != null && scan.equals(flowFile.getAttribute(Attributes.FRAGMENT_ID));
  }

  /**
   * A FlowFile keeps its uuid round a loop, so the content counts too. A scan's split gets a new
   * uuid when it is emitted again, so there its index counts instead.
   */
  static InputIdentity identity(ProcessSession session, FlowFile flowFile) {
    String index = flowFile.getAttribute(Attributes.FRAGMENT_INDEX);
    boolean split = isFromScan(flowFile) && index != null;
    String name =
        split
            ? flowFile.getAttribute(Attributes.SCAN_ID) + "/" + index
            : flowFile.getAttribute(CoreAttributes.UUID.key());
    HashCode[] content = new HashCode[1];
    session.read(
        flowFile, in -> content[0] = split ? ContentHash.ofRows(in) : ContentHash.ofBytes(in));
    return new InputIdentity(flowFile.getEntryDate(), "flowfile", name, content[0].toString());
  }

  /**
   * Whether the FlowFile descends from the {@code invalid} output of a PutIceberg. It has its
   * parent's attributes but other rows, so it does not take its parent's place in a group.
   */
  public static boolean isSetAside(FlowFile flowFile) {
    // A FlowFile that was set aside before the marking attribute existed has only its counts.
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

  /** Null for a FlowFile without a number that can be read. */
  public static @Nullable ScanNumber scanNumber(FlowFile flowFile) {
    return ScanNumber.tryParse(flowFile.getAttribute(Attributes.CHANGELOG_ORDER));
  }
}
