package io.icefloe.nifi.processors.put.group;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.FlowFileOrigin;
import io.icefloe.nifi.processors.put.FlowFileReader;
import io.icefloe.nifi.processors.put.PendingFlowFile;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutProperties.BatchBy;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.write.overwrite.LoadPiece;
import io.icefloe.nifi.write.staging.FragmentId;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessContext;

/** Decides which FlowFiles PutIceberg commits as groups, and where each belongs in its group. */
public final class Grouping {
  private final ProcessContext context;
  private final WriteMode mode;
  private final BatchBy batchBy;
  private final boolean declared;

  public Grouping(ProcessContext context) {
    this.context = context;
    this.mode = WriteMode.of(context);
    this.batchBy = PropertyValues.choice(context, PutProperties.BATCH_BY, BatchBy.class);
    this.declared = context.getProperty(PutProperties.GROUP_ID).isSet();
  }

  public static List<ValidationResult> validate(ValidationContext context) {
    boolean id = context.getProperty(PutProperties.GROUP_ID).isSet();
    boolean size = context.getProperty(PutProperties.GROUP_SIZE).isSet();
    String problem = null;
    if ((id || size)
        && BatchBy.QUEUE.name().equals(context.getProperty(PutProperties.BATCH_BY).getValue())) {
      problem =
          "Batch By is Queue, which forms no groups. Set it to Auto, or clear Group ID and Group Size.";
    } else if (id != size) {
      problem = "Group ID and Group Size describe a group together. Set both or neither.";
    }
    return problem == null
        ? ImmutableList.of()
        : ImmutableList.of(
            new ValidationResult.Builder()
                .subject(PutProperties.GROUP_ID.getDisplayName())
                .valid(false)
                .explanation(problem)
                .build());
  }

  /**
   * Whether groups are declared, which means that the Group ID and Group Size properties define
   * them instead of the fragment attributes.
   */
  boolean isDeclared() {
    return declared;
  }

  /**
   * Whether the FlowFile is taken from the queue alone, as part or all of a group. Otherwise it is
   * batched with its neighbours in the queue.
   */
  public boolean isFragment(FlowFile flowFile) {
    if (batchBy == BatchBy.QUEUE
        || (mode != WriteMode.OVERWRITE && FlowFileOrigin.isSetAside(flowFile))) {
      return false;
    }
    if (declared || batchBy == BatchBy.FRAGMENTS || mode == WriteMode.OVERWRITE) {
      return true;
    }
    // Once some of a scan's FlowFiles are merged, its group can no longer be counted, so they are
    // batched from the queue. Changelog FlowFiles are the exception: batching would apply their
    // changes out of order.
    boolean changes = mode == WriteMode.UPSERT && FlowFileOrigin.scanNumber(flowFile) != null;
    return FlowFileOrigin.isFromScan(flowFile)
        && (changes
            || flowFile.getAttribute(Attributes.MERGE_COUNT) == null
            || FlowFileOrigin.isWholeGroupMerged(flowFile));
  }

  /** Whether the FlowFile's attributes name a group for it to be written in. */
  public boolean namesGroup(FlowFile flowFile) {
    return isFragment(flowFile)
        && (declared || flowFile.getAttribute(Attributes.FRAGMENT_ID) != null);
  }

  /** Returns a test for whether another FlowFile is in the same declared group as this one. */
  Predicate<FlowFile> sameDeclaredGroup(FlowFile flowFile) {
    String id = PropertyValues.required(context, PutProperties.GROUP_ID, flowFile.getAttributes());
    return other -> {
      try {
        return isFragment(other)
            && id.equals(
                PropertyValues.evaluate(context, PutProperties.GROUP_ID, other.getAttributes()));
      } catch (RuntimeException e) {
        // The other FlowFile has no usable Group ID, and will fail when it is taken.
        return false;
      }
    };
  }

  /** Returns the FlowFile's place in its group, or null if it is a batch by itself. */
  public @Nullable FragmentId fragmentId(PendingFlowFile pending, FlowFileReader reader) {
    return declared ? declaredId(pending, reader) : numberedId(pending.flowFile());
  }

  /** Reads a value of Group Size. */
  public static int size(String text) {
    Integer size = Ints.tryParse(text.trim());
    if (size == null || size < 1) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          "Group Size is \"" + text + "\", but must be the number of FlowFiles in the group.");
    }
    return size;
  }

  private FragmentId declaredId(PendingFlowFile pending, FlowFileReader reader) {
    FlowFile flowFile = pending.flowFile();
    Map<String, String> attributes = flowFile.getAttributes();
    String id = PropertyValues.required(context, PutProperties.GROUP_ID, attributes);
    int size = size(PropertyValues.required(context, PutProperties.GROUP_SIZE, attributes));
    refuseEarlyPortCount(flowFile);
    // A split that a scan emits again after a crash has a new uuid, and must not count twice.
    boolean split =
        FlowFileOrigin.isFromScan(flowFile) && !"0".equals(attributes.get(Attributes.RECORD_COUNT));
    InputIdentity name =
        split
            ? reader.identity(pending)
            : new InputIdentity(0, flowFile.getAttribute(CoreAttributes.UUID.key()));
    return FragmentId.inDeclaredGroup(id, name.id(), size, flowFile.getEntryDate());
  }

  /**
   * Refuses a Group Size that an output port may have counted too early. With Output Batch Size
   * set, ExecuteSQL removes its incoming FlowFile when it sends its first batch. Its process group
   * can then look finished, so the port counts and releases only part of the results.
   */
  private void refuseEarlyPortCount(FlowFile flowFile) {
    if (StringUtils.contains(context.getProperties().get(PutProperties.GROUP_SIZE), "batch.output.")
        && flowFile.getAttribute(Attributes.FRAGMENT_INDEX) != null
        && flowFile.getAttribute(Attributes.FRAGMENT_COUNT) == null) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          "Group Size is the count of an output port, but this FlowFile comes from a query with"
              + " Output Batch Size, so the port may have counted while the query was still running."
              + " Set Output Batch Size to 0, or let the query give the count for Group ID and Group Size, as PutIceberg's"
              + " usage page shows.");
    }
  }

  private @Nullable FragmentId numberedId(FlowFile flowFile) {
    String identifier = flowFile.getAttribute(Attributes.FRAGMENT_ID);
    String index = flowFile.getAttribute(Attributes.FRAGMENT_INDEX);
    String count = flowFile.getAttribute(Attributes.FRAGMENT_COUNT);
    if (mode == WriteMode.OVERWRITE
        && flowFile.getAttribute(Attributes.SCAN_ID) != null
        && !FlowFileOrigin.isFromScan(flowFile)) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          "this FlowFile is part of a scan but has been split or regrouped, as its"
              + " fragment.identifier is not its iceberg.scan.id. Overwriting with it would lose"
              + " the scan's other rows. "
              + LoadPiece.ADVICE);
    }
    if (index == null
        && (identifier == null ? count == null : FlowFileOrigin.isWholeGroupMerged(flowFile))) {
      return null;
    }
    Integer place = Ints.tryParse(StringUtils.trimToEmpty(index));
    Integer size = Ints.tryParse(StringUtils.trimToEmpty(count));
    if (StringUtils.isBlank(identifier) || place == null || size == null || place < 0 || size < 1) {
      throw uncountable(flowFile);
    }
    return FragmentId.ofFragment(identifier, place, size, flowFile.getEntryDate());
  }

  /** The fault for a FlowFile whose fragment attributes do not give the size of its group. */
  static Fault uncountable(FlowFile flowFile) {
    String index = flowFile.getAttribute(Attributes.FRAGMENT_INDEX);
    String count = flowFile.getAttribute(Attributes.FRAGMENT_COUNT);
    String advice = "Set all three";
    if (index != null && count == null) {
      advice =
          "ExecuteSQL and QueryDatabaseTable leave the count out when Output Batch Size is set. Set"
              + " that to 0";
    } else if (index == null && flowFile.getAttribute(Attributes.MERGE_COUNT) != null) {
      advice = "It was merged from only part of its group. Merge with the strategy Defragment";
    }
    return Fault.permanent(
        ErrorCode.BAD_GROUP,
        String.format(
            "there is no telling when this FlowFile's group is complete: fragment.identifier is %s,"
                + " fragment.index is %s and fragment.count is %s. %s, or set Group ID and Group"
                + " Size as PutIceberg's usage page shows.",
            quoted(flowFile.getAttribute(Attributes.FRAGMENT_ID)),
            quoted(index),
            quoted(count),
            advice));
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "missing" : "\"" + value + "\"";
  }
}
