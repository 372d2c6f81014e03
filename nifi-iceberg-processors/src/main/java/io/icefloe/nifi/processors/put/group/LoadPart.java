package io.icefloe.nifi.processors.put.group;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.processors.put.PendingFlowFile;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.write.overwrite.LoadPiece;
import io.icefloe.nifi.write.staging.FragmentRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.nifi.flowfile.FlowFile;

/**
 * A part of what an overwrite is about to commit: the FlowFiles that share a fragment.identifier,
 * or one FlowFile that has none. {@link OverwriteGuard} checks each part for signs that the rest of
 * its load is elsewhere.
 */
public final class LoadPart {
  /** QueryRecord gives each of its routes a FlowFile with the same fragment attributes. */
  private static final String QUERY_ROUTE = "QueryRecord.Route";

  /** Any one of the FlowFiles. */
  final FlowFile sample;

  final @Nullable String identifier;
  final long records;

  /** Whether all of them are from the same page of GenerateTableFetch, or from none. */
  final boolean onePage;

  /** Whether their attributes say that the group has other fragments too. */
  final boolean incomplete;

  final LoadPiece piece;
  private final Predicate<String> hasIndex;

  private LoadPart(
      FlowFile sample,
      Predicate<String> hasIndex,
      long records,
      boolean onePage,
      boolean incomplete) {
    this.sample = sample;
    this.identifier = sample.getAttribute(Attributes.FRAGMENT_ID);
    this.hasIndex = hasIndex;
    this.records = records;
    this.onePage = onePage;
    this.incomplete = incomplete;
    this.piece = QueryAttributes.piece(sample, onePage);
    if (incomplete && identifier != null) {
      piece.partOfGroup(identifier, index(sample));
    }
  }

  /**
   * The group of a fragment that is about to be staged. Its other fragments are unknown, so any
   * index counts as present.
   */
  static LoadPart ofFragment(FlowFile fragment) {
    return new LoadPart(fragment, index -> true, 0, false, false);
  }

  /** A complete group, of which {@code last} is the FlowFile at hand. */
  static LoadPart ofGroup(FlowFile last, List<FragmentRecord> fragments) {
    Set<Long> indexes = fragments.stream().map(f -> f.id().index()).collect(toSet());
    long records = fragments.stream().mapToLong(f -> f.counts().all()).sum();
    String page = QueryAttributes.page(last);
    boolean onePage = fragments.stream().allMatch(fragment -> page.equals(fragment.page()));
    return new LoadPart(
        last, index -> indexes.contains(Longs.tryParse(index)), records, onePage, false);
  }

  /** The groups that the FlowFiles of a batch belong to. */
  public static List<LoadPart> ofBatch(List<PendingFlowFile> flowFiles) {
    Map<Object, List<PendingFlowFile>> groups = new LinkedHashMap<>();
    for (PendingFlowFile pending : flowFiles) {
      String identifier = pending.flowFile().getAttribute(Attributes.FRAGMENT_ID);
      groups
          .computeIfAbsent(identifier == null ? pending : identifier, key -> new ArrayList<>())
          .add(pending);
    }
    return groups.values().stream().map(LoadPart::ofSameGroup).collect(toList());
  }

  /**
   * Whether {@code other} belongs to the same run of the source but is not included in this part. A
   * replay of an included FlowFile is not missing.
   */
  boolean isMissing(FlowFile other) {
    if (identifier != null && identifier.equals(other.getAttribute(Attributes.FRAGMENT_ID))) {
      return !hasIndex.test(index(other))
          || !Objects.equals(sample.getAttribute(QUERY_ROUTE), other.getAttribute(QUERY_ROUTE));
    }
    return piece.isOfSameRunAs(QueryAttributes.piece(other, true));
  }

  private static LoadPart ofSameGroup(List<PendingFlowFile> flowFiles) {
    FlowFile first = flowFiles.get(0).flowFile();
    Set<String> indexes = new HashSet<>();
    Set<String> pages = new HashSet<>();
    long fragments = 0;
    long records = 0;
    for (PendingFlowFile pending : flowFiles) {
      FlowFile flowFile = pending.flowFile();
      boolean fresh = indexes.add(index(flowFile));
      if (index(flowFile).isEmpty()) {
        fragments += NumberUtils.toInt(flowFile.getAttribute(Attributes.MERGE_COUNT), 1);
      } else if (fresh) {
        fragments++;
      }
      pages.add(QueryAttributes.page(flowFile));
      records += pending.counts().all();
    }
    // With an index but no count, the size of the group is unknown, so it counts as incomplete.
    int unknown = index(first).isEmpty() ? 0 : Integer.MAX_VALUE;
    String count = StringUtils.trim(first.getAttribute(Attributes.FRAGMENT_COUNT));
    boolean incomplete =
        first.getAttribute(Attributes.FRAGMENT_ID) != null
            && fragments < NumberUtils.toInt(count, unknown);
    return new LoadPart(first, indexes::contains, records, pages.size() == 1, incomplete);
  }

  private static String index(FlowFile flowFile) {
    return StringUtils.trimToEmpty(flowFile.getAttribute(Attributes.FRAGMENT_INDEX));
  }
}
