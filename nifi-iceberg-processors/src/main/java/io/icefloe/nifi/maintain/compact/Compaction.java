package io.icefloe.nifi.maintain.compact;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.compat.BinaryPartitions;
import io.icefloe.nifi.compat.FrozenTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * One run of compaction: {@link FileChooser} picks groups, a {@link RewriteBatch} rewrites some of
 * them, {@link Swap} commits it, and last {@link SpentDeletes} go.
 */
public final class Compaction {
  private static final int MOST_PASSES = 3;

  /** The most that is rewritten while this NiFi's writers wait. */
  private static final long EXCLUSIVE_BYTES = 256L << 20;

  private final Table table;
  private final CompactionOptions options;
  private final Runnable checkpoint;
  private final Committer committer;
  private final List<Input> overtaken = new ArrayList<>();
  private boolean untidy;
  private long groups;
  private long filesRewritten;
  private long bytesRewritten;
  private long filesAdded;
  private long bytesAdded;

  /** {@code checkpoint} is run often, from any thread, and throws to stop the compaction. */
  public Compaction(Table table, CompactionOptions options, Runnable checkpoint) {
    this.table = table;
    this.options = options;
    this.checkpoint = checkpoint;
    this.committer = new Committer(table);
  }

  /** Reports what {@link #run} would rewrite. */
  public ObjectNode preview() {
    BinaryPartitions.checkRewritable(table);
    Table seen = FrozenTable.latest(table);
    Set<String> leaving = new HashSet<>();
    for (List<Input> group : new FileChooser(seen, options).choose()) {
      count(group);
      group.forEach(input -> leaving.add(input.part.path()));
    }
    return report().put("deleteFilesSpent", SpentDeletes.find(seen, leaving).size());
  }

  public ObjectNode run() {
    BinaryPartitions.checkRewritable(table);
    pass();
    for (int pass = 1; pass < MOST_PASSES && (untidy || !overtaken.isEmpty()); pass++) {
      if (!overtaken.isEmpty() && Input.bytes(overtaken) <= EXCLUSIVE_BYTES) {
        // A writer that keeps replacing files would win every race, so take the table's turn.
        committer.commit(unused -> pass());
      } else {
        pass();
      }
    }
    checkpoint.run();
    SpentDeletes.drop(table, committer);
    return report()
        .put("filesAdded", filesAdded)
        .put("bytesAdded", bytesAdded)
        .put("filesLeftToOtherWriters", overtaken.size());
  }

  private void pass() {
    overtaken.clear();
    Table seen = FrozenTable.latest(table);
    FileChooser chooser = new FileChooser(seen, options);
    List<List<Input>> left = chooser.choose();
    long before = groups;
    while (!left.isEmpty()) {
      int size = RewriteBatch.sizeOfNext(left, options.threads);
      land(new RewriteBatch(seen, left.subList(0, size), options, checkpoint), seen, chooser);
      left = left.subList(size, left.size());
    }
    untidy = chooser.takesAnotherPass() && groups > before;
  }

  private void land(RewriteBatch batch, Table seen, FileChooser chooser) {
    Set<Rewrite> kept = new HashSet<>();
    try {
      batch.run();
      List<Rewrite> useful =
          batch.rewrites.stream()
              .filter(r -> r.outputs().size() < r.inputs.size() || isOutOfShape(r, chooser))
              .collect(toList());
      if (!useful.isEmpty()) {
        // From here the files may be in the table, unless the commit says that they are not.
        kept.addAll(useful);
        kept.retainAll(commit(useful, seen, kept));
      }
      for (Rewrite rewrite : useful) {
        if (kept.contains(rewrite)) {
          count(rewrite.inputs);
          filesAdded += rewrite.outputs().size();
          bytesAdded += rewrite.outputs().stream().mapToLong(DataFile::fileSizeInBytes).sum();
        } else {
          overtaken.addAll(rewrite.inputs);
        }
      }
    } finally {
      for (Rewrite rewrite : batch.rewrites) {
        rewrite.origins.close();
        if (!kept.contains(rewrite)) {
          rewrite.discard();
        }
      }
    }
  }

  private List<Rewrite> commit(List<Rewrite> rewrites, Table seen, Set<Rewrite> kept) {
    try {
      return new Swap(rewrites, seen.currentSnapshot().sequenceNumber(), options.write)
          .commit(committer);
    } catch (CommitStateUnknownException unknown) {
      throw unknown;
    } catch (RuntimeException notCommitted) {
      kept.clear();
      throw notCommitted;
    }
  }

  private static boolean isOutOfShape(Rewrite rewrite, FileChooser chooser) {
    return rewrite.inputs.stream().anyMatch(chooser::isOutOfShape);
  }

  private void count(List<Input> group) {
    groups++;
    filesRewritten += group.size();
    bytesRewritten += Input.bytes(group);
  }

  private ObjectNode report() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("groups", groups)
        .put("filesRewritten", filesRewritten)
        .put("bytesRewritten", bytesRewritten);
  }
}
