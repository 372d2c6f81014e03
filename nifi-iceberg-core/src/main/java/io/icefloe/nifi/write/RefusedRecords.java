package io.icefloe.nifi.write;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Map;

/**
 * The cause of a fault for records that only the stored rows show to be unusable. It names their
 * FlowFiles, so that the rest of the batch can be written without them.
 */
public final class RefusedRecords extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ImmutableSortedMap<Integer, String> reasons;

  private RefusedRecords(Map<Integer, String> reasons) {
    super(null, null, false, false);
    this.reasons = ImmutableSortedMap.copyOf(reasons);
  }

  /** The fault of a batch, from the reasons by each FlowFile's place in it. */
  public static Fault fault(Map<Integer, String> reasons) {
    RefusedRecords cause = new RefusedRecords(reasons);
    return Fault.permanent(ErrorCode.BAD_RECORDS, Iterables.get(cause.reasons.values(), 0), cause);
  }

  /** The fault of each refused FlowFile by its place. It is empty for a fault of another kind. */
  public static Map<Integer, Fault> byPlace(Fault ofBatch) {
    Throwable cause = ofBatch.getCause();
    return cause instanceof RefusedRecords
        ? Maps.transformValues(
            ((RefusedRecords) cause).reasons,
            reason -> Fault.permanent(ErrorCode.BAD_RECORDS, reason))
        : ImmutableMap.of();
  }
}
