package io.icefloe.nifi.processors;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.commit.Identity;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.staging.Slot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;

/** What a FlowFile's attributes say about which it is, which group it is in, and its turn. */
final class Lineage {
  private static final String CDC_SEQUENCE = "cdc.sequence.id";

  private Lineage() {}

  static boolean isFromScan(FlowFile flowFile) {
    String scan = flowFile.getAttribute(Attributes.SCAN_ID);
    return scan != null && scan.equals(flowFile.getAttribute(Attributes.FRAGMENT_ID));
  }

  /**
   * A FlowFile keeps its uuid round a loop, so the content counts too. A scan's split gets a new
   * uuid when it is emitted again, so there its index counts instead.
   */
  static Identity identity(ProcessSession session, FlowFile flowFile) {
    String index = flowFile.getAttribute(Attributes.FRAGMENT_INDEX);
    boolean split = isFromScan(flowFile) && index != null;
    String name =
        split
            ? flowFile.getAttribute(Attributes.SCAN_ID) + "/" + index
            : flowFile.getAttribute(CoreAttributes.UUID.key());
    HashCode[] content = new HashCode[1];
    session.read(
        flowFile, in -> content[0] = split ? ContentHash.ofRows(in) : ContentHash.ofBytes(in));
    return new Identity(flowFile.getEntryDate(), "flowfile", name, content[0].toString());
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

  /** Sorts by arrival; then those with a cdc.sequence.id trade places to be in its order. */
  static List<FlowFile> inOrder(List<FlowFile> flowFiles) {
    List<FlowFile> ordered = new ArrayList<>(flowFiles);
    ordered.sort(
        Comparator.comparing(FlowFile::getLastQueueDate)
            .thenComparingLong(FlowFile::getQueueDateIndex)
            .thenComparingLong(FlowFile::getId));
    Iterator<FlowFile> events =
        new ArrayList<>(ordered)
            .stream()
                .filter(flowFile -> cdcSequence(flowFile) != null)
                .sorted(Comparator.comparingLong(event -> requireNonNull(cdcSequence(event))))
                .iterator();
    ordered.replaceAll(flowFile -> cdcSequence(flowFile) == null ? flowFile : events.next());
    return ordered;
  }

  private static @Nullable Long cdcSequence(FlowFile flowFile) {
    return Longs.tryParse(StringUtils.trimToEmpty(flowFile.getAttribute(CDC_SEQUENCE)));
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "missing" : "\"" + value + "\"";
  }
}
