package io.icefloe.nifi.processors;

import com.google.common.hash.HashCode;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.staging.Slot;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;

/** What a FlowFile's attributes say about which it is, and which group and scan it is in. */
final class Lineage {

  private Lineage() {}

  static boolean isFromScan(FlowFile flowFile) {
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

  /** Returns the FlowFile's place in its group, or null if it has no fragment attributes. */
  static @Nullable Slot slot(FlowFile flowFile, WriteMode mode) {
    String identifier = flowFile.getAttribute(Attributes.FRAGMENT_ID);
    String index = flowFile.getAttribute(Attributes.FRAGMENT_INDEX);
    String count = flowFile.getAttribute(Attributes.FRAGMENT_COUNT);
    if (mode == WriteMode.OVERWRITE
        && flowFile.getAttribute(Attributes.SCAN_ID) != null
        && !isFromScan(flowFile)) {
      throw Fault.permanent(
          "this FlowFile is part of a scan but has been split or regrouped, as its"
              + " fragment.identifier is not its iceberg.scan.id. Overwriting with it would lose"
              + " the scan's other rows. Send the scan's FlowFiles here as they are.");
    }
    if (identifier == null && index == null && count == null) {
      return null;
    }
    Integer place = Ints.tryParse(StringUtils.trimToEmpty(index));
    Integer size = Ints.tryParse(StringUtils.trimToEmpty(count));
    if (StringUtils.isBlank(identifier) || place == null || size == null || place < 0 || size < 1) {
      throw Fault.permanent(
          String.format(
              "there is no telling when this FlowFile's group is complete: fragment.identifier is"
                  + " %s, fragment.index is %s and fragment.count is %s. Set all three, or remove"
                  + " them if it is a batch by itself.",
              quoted(identifier), quoted(index), quoted(count)));
    }
    return new Slot(identifier, place, size, flowFile.getEntryDate());
  }

  /** Null for a FlowFile without a number that can be read. */
  static @Nullable ScanNumber scanNumber(FlowFile flowFile) {
    return ScanNumber.tryParse(flowFile.getAttribute(Attributes.CHANGELOG_ORDER));
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "missing" : "\"" + value + "\"";
  }
}
