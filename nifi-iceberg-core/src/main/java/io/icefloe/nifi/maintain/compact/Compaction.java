package io.icefloe.nifi.maintain.compact;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.maintain.clean.ErasureMark;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.table.FrozenTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * One run of compaction. {@link RewritePlanner} picks groups of files, a {@link RewriteBatch}
 * rewrites some of the groups, and {@link RewriteCommitter} commits them. At the end, {@link
 * DanglingDeletes} drops the delete files that apply to nothing any more.
 */
public final class Compaction {
  private static final int MOST_PASSES = 3;

  /** The most bytes that are rewritten while this NiFi's writers are kept waiting. */
  private static final long EXCLUSIVE_BYTES = 256L << 20;

  private final Table table;
  private final CompactionOptions options;
  private final Runnable cancelCheck;
  private final Committer committer;
  private final List<RewriteInput> overtaken = new ArrayList<>();

  /** The paths of this run's new files, which a later pass need not rewrite again. */
  private final Set<String> written = new HashSet<>();

  private boolean leftSmallFiles;
  private long groups;
  private long filesRewritten;
  private long bytesRewritten;
  private long filesAdded;
  private long bytesAdded;

  /** {@code cancelCheck} is run often, from any thread, and throws to stop the compaction. */
  public Compaction(Table table, CompactionOptions options, Runnable cancelCheck) {
    this.table = table;
    this.options = options;
    this.cancelCheck = cancelCheck;
    this.committer = new Committer(table);
  }

  /** Reports what {@link #run} would rewrite. */
  public ObjectNode preview() {
    BinaryPartitions.checkRewritable(table);
    Table planned = FrozenTable.latest(table);
    Set<String> leaving = new HashSet<>();
    for (List<RewriteInput> group :
        new RewritePlanner(planned, options, this::isRequired).choose()) {
      count(group);
      group.forEach(input -> leaving.add(input.part.path()));
    }
    return report().put("deleteFilesSpent", DanglingDeletes.find(planned, leaving).size());
  }

  public ObjectNode run() {
    BinaryPartitions.checkRewritable(table);
    Set<String> deletesBefore =
        options.files.erases()
            ? DanglingDeletes.live(FrozenTable.latest(table)).keySet()
            : Collections.emptySet();
    pass();
    for (int pass = 1; pass < MOST_PASSES && (leftSmallFiles || !overtaken.isEmpty()); pass++) {
      if (!overtaken.isEmpty() && RewriteInput.bytes(overtaken) <= EXCLUSIVE_BYTES) {
        // A writer that keeps replacing files would win every race, so it has to wait for this
        // pass.
        committer.exclusively(this::pass);
      } else {
        pass();
      }
    }
    cancelCheck.run();
    DanglingDeletes.drop(table, committer);
    if (options.files.erases()) {
      committer.commit(
          base ->
              ErasureMark.commit(
                  base,
                  Sets.intersection(deletesBefore, DanglingDeletes.live(base).keySet()).size()
                      + overtaken.stream().filter(RewriteInput::hasDeletes).count()));
    }
    return report()
        .put("filesAdded", filesAdded)
        .put("bytesAdded", bytesAdded)
        .put("filesLeftToOtherWriters", overtaken.size());
  }

  private void pass() {
    overtaken.clear();
    Table planned = FrozenTable.latest(table);
    RewritePlanner planner = new RewritePlanner(planned, options, this::isRequired);
    List<List<RewriteInput>> left = planner.choose();
    long before = groups;
    while (!left.isEmpty()) {
      int size = RewriteBatch.sizeOfNext(left, options.threads);
      rewriteAndCommit(
          new RewriteBatch(planned, left.subList(0, size), options, cancelCheck), planned, planner);
      left = left.subList(size, left.size());
    }
    leftSmallFiles = planner.takesAnotherPass() && groups > before;
  }

  private boolean isRequired(RewriteInput input) {
    return (options.files.erases() && input.hasDeletes())
        || (options.files == CompactFiles.ALL && !written.contains(input.part.path()));
  }

  private void rewriteAndCommit(RewriteBatch batch, Table planned, RewritePlanner planner) {
    Set<FileGroupRewrite> kept = new HashSet<>();
    try {
      batch.run();
      List<FileGroupRewrite> useful =
          batch.rewrites.stream()
              .filter(r -> r.outputs().size() < r.inputs.size() || isOutOfShape(r, planner))
              .collect(toList());
      if (!useful.isEmpty()) {
        // From here the files may be in the table, unless the commit says that they are not.
        kept.addAll(useful);
        kept.retainAll(commit(useful, planned, kept));
      }
      for (FileGroupRewrite rewrite : useful) {
        if (kept.contains(rewrite)) {
          count(rewrite.inputs);
          rewrite.outputs().forEach(file -> written.add(file.path().toString()));
          filesAdded += rewrite.outputs().size();
          bytesAdded += rewrite.outputs().stream().mapToLong(DataFile::fileSizeInBytes).sum();
        } else {
          overtaken.addAll(rewrite.inputs);
        }
      }
    } finally {
      for (FileGroupRewrite rewrite : batch.rewrites) {
        rewrite.origins.close();
        if (!kept.contains(rewrite)) {
          rewrite.discard();
        }
      }
    }
  }

  private List<FileGroupRewrite> commit(
      List<FileGroupRewrite> rewrites, Table planned, Set<FileGroupRewrite> kept) {
    try {
      return new RewriteCommitter(
              rewrites, planned.currentSnapshot().sequenceNumber(), options.write)
          .commit(committer);
    } catch (CommitStateUnknownException unknown) {
      throw unknown;
    } catch (RuntimeException notCommitted) {
      kept.clear();
      throw notCommitted;
    }
  }

  private static boolean isOutOfShape(FileGroupRewrite rewrite, RewritePlanner planner) {
    return rewrite.inputs.stream().anyMatch(planner::isOutOfShape);
  }

  private void count(List<RewriteInput> group) {
    groups++;
    filesRewritten += group.size();
    bytesRewritten += RewriteInput.bytes(group);
  }

  private ObjectNode report() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("groups", groups)
        .put("filesRewritten", filesRewritten)
        .put("bytesRewritten", bytesRewritten);
  }
}
