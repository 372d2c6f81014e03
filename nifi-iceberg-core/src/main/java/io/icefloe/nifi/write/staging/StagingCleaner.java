package io.icefloe.nifi.write.staging;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.AppliedScans;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.write.staging.GroupFlags.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;

/**
 * Warns of incomplete groups that are idle, discards them at the timeout, and deletes what ended
 * groups have left behind. See docs/contributing/staging.md.
 */
public final class StagingCleaner {
  /** How long the flags of an ended group stay, to tell a late fragment what became of it. */
  private static final Duration REMEMBERED = Duration.ofDays(30);

  private static final Duration LATEST_WARNING = Duration.ofHours(1);
  private static final int INDEXES_NAMED = 20;

  private final IdempotentCommitter committer;
  private final Duration timeout;
  private final Consumer<String> warnings;
  private final Consumer<String> errors;

  public StagingCleaner(
      IdempotentCommitter committer,
      Duration timeout,
      Consumer<String> warnings,
      Consumer<String> errors) {
    this.committer = committer;
    this.timeout = timeout;
    this.warnings = warnings;
    this.errors = errors;
  }

  public void run(StagingArea area) {
    Duration quiet = ObjectUtils.min(timeout.dividedBy(4), LATEST_WARNING);
    area.filesByGroup()
        .forEach(
            (group, files) -> {
              long latest = files.stream().mapToLong(FileInfo::createdAtMillis).max().orElse(0);
              Duration idle = Duration.ofMillis(System.currentTimeMillis() - latest);
              if (idle.compareTo(quiet) > 0) {
                visit(area, group, GroupFolder.locations(files), idle);
              }
            });
  }

  /** Deletes, without waiting, what a crash has left of one writer's committed groups. */
  public static void deleteCommitted(Table table, String writer) {
    IdempotentCommitter committer =
        new IdempotentCommitter(writer, new AppliedScans(writer, ScanOrder.WARN, warning -> {}));
    StagingArea area = new StagingArea(table, writer);
    area.filesByGroup()
        .forEach(
            (group, files) -> {
              GroupFolder folder = area.folder(group);
              GroupFolder.recordsAmong(GroupFolder.locations(files)).stream()
                  .map(folder::read)
                  .filter(Objects::nonNull)
                  .findFirst()
                  .filter(fragment -> isCommitted(committer, area, group, fragment.id()))
                  .ifPresent(fragment -> folder.delete());
            });
  }

  private static boolean isCommitted(
      IdempotentCommitter committer, StagingArea area, String group, FragmentId fragmentId) {
    return !committer
        .find(area.branchOf(group, fragmentId), ImmutableList.of(fragmentId.groupIdentity()))
        .isEmpty();
  }

  private void visit(StagingArea area, String group, List<String> files, Duration idle) {
    GroupFolder folder = area.folder(group);
    List<FragmentRecord> fragments =
        GroupFolder.recordsAmong(files).stream()
            .map(folder::read)
            .filter(Objects::nonNull)
            .collect(toList());
    if (fragments.isEmpty()) {
      if (idle.compareTo(ObjectUtils.max(timeout, REMEMBERED)) > 0) {
        folder.delete();
      }
      return;
    }
    FragmentId fragmentId = fragments.get(0).id();
    GroupFlags flags = new GroupFlags(files);
    if (isCommitted(committer, area, group, fragmentId)) {
      folder.delete();
    } else if (flags.has(Kind.FINISHED)) {
      folder.deleteFragments();
    } else if (flags.has(Kind.DISCARDED) || idle.compareTo(timeout) > 0) {
      folder.raise(Kind.DISCARDED);
      errors.accept(
          describe(fragments, idle)
              + " Its staged rows are discarded. Run the source again to write them.");
      folder.discard(fragments);
      folder.deleteFragments();
    } else {
      warnings.accept(
          describe(fragments, idle)
              + " Look for the rest upstream and in the failure queue; no row of the group is"
              + " in the table yet, and it is discarded at Fragment Timeout.");
    }
  }

  private static String describe(List<FragmentRecord> fragments, Duration idle) {
    FragmentId fragmentId = fragments.get(0).id();
    Set<Long> present = fragments.stream().map(f -> f.id().index).collect(toSet());
    String state =
        String.format(
            "group %s has been idle for %s with %d of its %d %s staged.",
            fragmentId.identifier,
            DurationFormatUtils.formatDurationWords(idle.toMillis(), true, true),
            present.size(),
            fragmentId.count,
            fragmentId.declared ? "FlowFiles" : "fragments");
    if (fragmentId.declared) {
      return state;
    }
    int first = present.contains((long) fragmentId.count) && !present.contains(0L) ? 1 : 0;
    int missing = fragmentId.count - present.size();
    String indexes =
        LongStream.range(0, fragmentId.count)
            .map(index -> index + first)
            .filter(index -> !present.contains(index))
            .limit(Math.max(0, Math.min(missing, INDEXES_NAMED)))
            .mapToObj(Long::toString)
            .collect(joining(", "));
    return String.format(
        "%s Missing indexes: %s%s.",
        state, indexes.isEmpty() ? "none" : indexes, missing > INDEXES_NAMED ? " and more" : "");
  }
}
