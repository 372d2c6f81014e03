package io.icefloe.nifi.processors.put.group;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Queues;
import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.FlowFileOrigin;
import io.icefloe.nifi.processors.put.PutProperties.OverwriteScope;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.put.queue.WaitingFlowFiles;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.write.overwrite.LoadPiece;
import io.icefloe.nifi.write.staging.FragmentId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;

/**
 * Keeps an overwrite from committing only one piece of a load, which the next piece would then
 * replace. A load is all the rows from one run of a source, such as one query or scan.
 *
 * <p>Some pieces can be recognised by their own attributes. Others look like a whole load until a
 * second piece of the same run is seen: in the queue, among those refused earlier, or in an earlier
 * snapshot. The commit makes that last check, using the {@link LoadPiece} that this class adds to
 * the snapshot's summary. Declared groups are not checked, because there the user has said which
 * FlowFiles belong together.
 */
public final class OverwriteGuard {
  private static final int REFUSALS_REMEMBERED = 1000;

  private final PutSettings settings;
  private final boolean active;

  /**
   * Recently refused pieces. Without them, the last piece of a refused load would find no other
   * piece in the queue, and would be committed.
   */
  private final Queue<Refusal> refusals =
      Queues.synchronizedQueue(EvictingQueue.create(REFUSALS_REMEMBERED));

  public OverwriteGuard(PutSettings settings, Grouping grouping) {
    this.settings = settings;
    this.active = settings.mode() == WriteMode.OVERWRITE && !grouping.isDeclared();
  }

  /**
   * Refuses to overwrite a table with the bad records that an earlier write to it set aside. They
   * are a small piece of a load whose other rows are already committed.
   */
  public void refuseIfSetAside(FlowFile flowFile, TableIdentifier name) {
    if (settings.mode() == WriteMode.OVERWRITE
        && FlowFileOrigin.isSetAside(flowFile)
        && name.name().equalsIgnoreCase(flowFile.getAttribute(Attributes.TABLE))
        && name.namespace()
            .toString()
            .equalsIgnoreCase(flowFile.getAttribute(Attributes.NAMESPACE))) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          "this FlowFile holds records that an earlier write to this table set aside as invalid, and"
              + " an overwrite with them would remove the other rows. Once that write has gone to success, send it to"
              + " a PutIceberg whose Write Mode is Append.");
    }
  }

  /**
   * Checks a fragment before it is staged, so that every fragment of a refused load goes to
   * failure. A check at the commit alone would fail only the last one.
   */
  void checkBeforeStaging(
      Table table, FlowFile fragment, FragmentId fragmentId, WaitingFlowFiles waiting) {
    if (active) {
      // Only a group's first fragment searches the queue, since a search for every fragment would
      // take quadratic time. Indexes start at 0 or at 1.
      boolean first = fragmentId.index() <= 1 && !replacesOnlyOwnPartitions(table);
      refuseIfAnyIsMissing(
          table,
          ImmutableList.of(LoadPart.ofFragment(fragment)),
          test -> first ? waiting.matching(test) : ImmutableList.of());
    }
  }

  /**
   * Checks what is about to be committed, and returns what to add to the snapshot's summary.
   *
   * @param failed the FlowFiles of the same batch that could not be written
   */
  public Map<String, String> checkBeforeCommit(
      Table table, Supplier<List<LoadPart>> load, WaitingFlowFiles waiting, List<FlowFile> failed) {
    if (!active) {
      return ImmutableMap.of();
    }
    List<LoadPart> parts = load.get();
    List<LoadPart> suspects = new ArrayList<>();
    long settle = 0;
    for (LoadPart part : parts) {
      refuseByAttributes(table, part);
      if ((part.identifier != null || part.piece.namesItsRun())
          && (!replacesOnlyOwnPartitions(table)
              || QueryAttributes.isWholeQueryFlowFile(part.sample, part.records))) {
        suspects.add(part);
        settle =
            Math.max(settle, part.onePage ? QueryAttributes.millisUntilSettled(part.sample) : 0);
      }
    }
    if (!suspects.isEmpty()) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(settle));
      refuseIfAnyIsMissing(
          table,
          suspects,
          test -> Iterables.concat(waiting.matching(test), Iterables.filter(failed, test::test)));
    }
    LoadPart named = Iterables.find(parts, part -> part.piece.namesItsRun(), parts.get(0));
    return ImmutableMap.of(LoadPiece.SUMMARY_KEY, named.piece.toString());
  }

  /**
   * Returns the fault for a refused fragment. In an overwrite it also remembers the refusal, so
   * that the rest of the group cannot replace the table without that fragment.
   */
  Fault refuseGroup(Table table, FlowFile fragment, String message) {
    return active
        ? refuse(table, LoadPart.ofFragment(fragment), message)
        : Fault.permanent(ErrorCode.BAD_GROUP, message);
  }

  /**
   * Whether each commit replaces only the partitions that it writes. Pieces with different
   * partitions, as PartitionRecord makes them, can then be committed separately.
   */
  private boolean replacesOnlyOwnPartitions(Table table) {
    return settings.overwriteScope() == OverwriteScope.PARTITIONS && table.spec().isPartitioned();
  }

  private void refuseByAttributes(Table table, LoadPart part) {
    if (part.incomplete && part.sample.getAttribute(Attributes.FRAGMENT_COUNT) == null) {
      throw Grouping.uncountable(part.sample);
    }
    if (part.incomplete && QueryAttributes.isCutBySource(part.sample)) {
      throw refuse(table, part, inBatches(part));
    }
    if (part.onePage && QueryAttributes.mayHaveOtherPages(part.sample, part.records)) {
      throw refuse(
          table,
          part,
          "this group holds one page of GenerateTableFetch, and there may be other pages,"
              + " which would each replace the one before. Pages arrive separately like this"
              + " when ExecuteSQL has Max Rows Per Flow File set, or its output is split again."
              + " If the page is the only one, raise GenerateTableFetch's Partition Size. "
              + LoadPiece.ADVICE);
    }
  }

  private void refuseIfAnyIsMissing(
      Table table, List<LoadPart> parts, Function<Predicate<FlowFile>, Iterable<FlowFile>> others) {
    String target = target(table, parts.get(0).sample);
    Refusal[] earlier = refusals.toArray(new Refusal[0]);
    for (LoadPart part : parts) {
      for (Refusal refusal : earlier) {
        if (refusal.target.equals(target) && refusal.covers(part)) {
          throw refuse(table, part, refusal.message);
        }
      }
    }
    for (FlowFile other : others.apply(f -> parts.stream().anyMatch(part -> part.isMissing(f)))) {
      if (hasTarget(table, other, target)) {
        LoadPart part = Iterables.find(parts, candidate -> candidate.isMissing(other));
        throw refuse(table, part, part.incomplete ? inBatches(part) : regrouped());
      }
    }
  }

  private static String inBatches(LoadPart part) {
    return "this batch has only some of the FlowFiles of group "
        + part.identifier
        + ", and each batch would replace the one before. Set Batch By to Auto, or set Group ID and"
        + " Group Size, so that the whole load is one commit.";
  }

  private static String regrouped() {
    return "this FlowFile is one piece of a load whose pieces are no longer counted as one group, so"
        + " each would replace the one before. That happens when the output of a query with Max Rows"
        + " Per Flow File is split or merged again, when Output Batch Size is set, or when"
        + " several routes of a QueryRecord lead here. "
        + LoadPiece.ADVICE;
  }

  private Fault refuse(Table table, LoadPart part, String message) {
    refusals.add(new Refusal(target(table, part.sample), part, message));
    return Fault.permanent(ErrorCode.BAD_GROUP, message);
  }

  private String target(Table table, FlowFile flowFile) {
    return String.join(
        " ",
        table.location(),
        Branch.nameOf(table),
        settings.operation(table, flowFile.getAttributes()).signature());
  }

  private boolean hasTarget(Table table, FlowFile flowFile, String target) {
    try {
      return target(table, flowFile).equals(target);
    } catch (Fault noFilter) {
      // The other FlowFile's overwrite filter cannot be evaluated, so it will fail when it is
      // taken.
      return false;
    }
  }

  /** A piece that was refused. Its target names the branch and rows that it would have replaced. */
  private static final class Refusal {
    final String target;
    final @Nullable String group;
    final boolean incomplete;
    final LoadPiece piece;
    final String message;

    Refusal(String target, LoadPart part, String message) {
      this.target = target;
      this.group = part.identifier;
      this.incomplete = part.incomplete;
      this.piece = part.piece;
      this.message = message;
    }

    /**
     * Whether this refusal applies to the part too. A group that was refused for being incomplete
     * is accepted when it is sent again complete.
     */
    boolean covers(LoadPart part) {
      boolean sameGroup = group != null && group.equals(part.identifier);
      return sameGroup ? !incomplete || part.incomplete : piece.isOfSameRunAs(part.piece);
    }
  }
}
