package io.icefloe.nifi.maintain.compact;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.write.files.TableWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;

/** Chooses the data files that are worth rewriting, in groups that are rewritten together. */
final class RewritePlanner {
  /** A file below this part of the target size is small. */
  private static final double SMALL = 0.75;

  /** A file of at most this size is so cheap to rewrite that any gain is worth it. */
  private static final long CHEAP_BYTES = 32L << 20;

  private static final double MANY_DELETED_ROWS = 0.1;
  private static final int TARGETS_PER_GROUP = 4;
  private static final long LEAST_GROUP_BYTES = 256L << 20;
  private static final int MOST_FILES_PER_GROUP = 10_000;

  /** Files of earlier specs form one pool, since their rows may go to any partition. */
  private static final Object EARLIER_SPECS = new Object();

  private final Table table;
  private final CompactionOptions options;
  private final Predicate<RewriteInput> required;
  private final long target;
  private final Multiset<String> filesPerDelete = HashMultiset.create();
  private boolean takesAnotherPass;

  /** A {@code required} file is chosen whether or not that pays. */
  RewritePlanner(Table table, CompactionOptions options, Predicate<RewriteInput> required) {
    this.table = table;
    this.options = options;
    this.required = required;
    this.target = TableWriter.targetFileSize(table, options.write);
  }

  /**
   * Returns the groups. The files of one group are all of one partition, or all of earlier specs.
   */
  List<List<RewriteInput>> choose() {
    Expression pruning = options.filter.apply(table.schema()).pruning();
    Map<Object, List<RewriteInput>> pools = new LinkedHashMap<>();
    Closing.forEach(
        FilePlanner.files(table, table.currentSnapshot(), table.schema(), pruning),
        task -> {
          RewriteInput input = new RewriteInput(task);
          if (isSmall(input) || input.hasDeletes() || required.test(input)) {
            Object pool = hasEarlierSpec(input) ? EARLIER_SPECS : input.part.partition();
            pools.computeIfAbsent(pool, key -> new ArrayList<>()).add(input);
            task.deletes().forEach(delete -> filesPerDelete.add(DeletionVector.identity(delete)));
          }
        });
    List<List<RewriteInput>> groups = new ArrayList<>();
    for (List<RewriteInput> pool : pools.values()) {
      List<RewriteInput> chosen = chooseAmong(pool);
      if (!chosen.isEmpty()) {
        List<List<RewriteInput>> cut = cut(chosen);
        takesAnotherPass |= cut.size() > 1 || hasEarlierSpec(chosen.get(0));
        groups.addAll(cut);
      }
    }
    return groups;
  }

  /** Whether several groups will each leave a small file in the same partition. */
  boolean takesAnotherPass() {
    return takesAnotherPass;
  }

  /** Whether rewriting a file gains something even if it leaves no fewer files. */
  boolean isOutOfShape(RewriteInput input) {
    return input.hasDeletes()
        || required.test(input)
        || hasEarlierSpec(input)
        || (table.sortOrder().isSorted()
            && !Objects.equals(input.file.sortOrderId(), table.sortOrder().orderId()));
  }

  private List<RewriteInput> chooseAmong(List<RewriteInput> pool) {
    List<RewriteInput> chosen = new ArrayList<>();
    List<RewriteInput> small = new ArrayList<>();
    for (RewriteInput input : pool) {
      if (required.test(input) || isBurdened(input)) {
        chosen.add(input);
      } else if (isSmall(input)) {
        small.add(input);
      }
    }
    boolean burdened = !chosen.isEmpty();

    // Copying a big file just to add a few small ones would make each run cost as much as the last.
    small.sort(Comparator.comparingLong(RewriteInput::size).reversed());
    long others = RewriteInput.bytes(chosen) + RewriteInput.bytes(small);
    for (RewriteInput input : small) {
      if (input.size() > CHEAP_BYTES && input.size() > 2 * (others - input.size())) {
        others -= input.size();
      } else {
        chosen.add(input);
      }
    }

    boolean packs = RewriteInput.bytes(chosen) / target + 1 < chosen.size();
    boolean enough = chosen.size() >= options.minInputFiles;
    if (!burdened && !(enough && (packs || chosen.stream().anyMatch(this::isOutOfShape)))) {
      chosen.clear();
    }
    // Rows keep their order of arrival, which usually keeps the bounds of time columns narrow.
    chosen.sort(Comparator.comparingLong(input -> input.part.sequenceNumber()));
    return chosen;
  }

  /** Whether a file's deletes are reason enough to rewrite it. */
  private boolean isBurdened(RewriteInput input) {
    List<DeleteFile> deletes = input.part.deletes();
    if (deletes.isEmpty()) {
      return false;
    }
    if (input.size() <= CHEAP_BYTES || deletes.size() >= options.minInputFiles) {
      return true;
    }
    double deletedRows = 0;
    for (DeleteFile delete : deletes) {
      deletedRows +=
          (double) delete.recordCount() / filesPerDelete.count(DeletionVector.identity(delete));
    }
    return deletedRows >= MANY_DELETED_ROWS * input.file.recordCount();
  }

  private List<List<RewriteInput>> cut(List<RewriteInput> inputs) {
    double limit = Math.max((double) TARGETS_PER_GROUP * target, (double) LEAST_GROUP_BYTES);
    List<List<RewriteInput>> groups = new ArrayList<>();
    List<RewriteInput> group = new ArrayList<>();
    long bytes = 0;
    for (RewriteInput input : inputs) {
      if (bytes >= limit || group.size() == MOST_FILES_PER_GROUP) {
        groups.add(group);
        group = new ArrayList<>();
        bytes = 0;
      }
      group.add(input);
      bytes += input.size();
    }
    groups.add(group);
    return groups;
  }

  private boolean isSmall(RewriteInput input) {
    return input.size() < SMALL * target;
  }

  private boolean hasEarlierSpec(RewriteInput input) {
    return input.file.specId() != table.spec().specId();
  }
}
