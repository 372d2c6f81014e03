package io.icefloe.nifi.maintain.compact;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.filter.pruning.Pruner;
import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.deletes.DeleteIndex;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.ManifestLists;
import io.icefloe.nifi.table.Specs;
import io.icefloe.nifi.write.files.DeleteWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.ManifestFileUtil;
import org.apache.iceberg.util.Pair;

/**
 * Puts rewritten files in the place of their inputs, in one snapshot, and keeps in force the
 * deletes that were committed meanwhile.
 *
 * <p>Position deletes name the old files, so they are carried over to the new ones. Equality
 * deletes apply to whatever is older, so it is enough to give the new files the sequence number at
 * which they were read. Where that would not hold, they are carried over as positions too.
 */
final class RewriteCommitter {
  private final List<FileGroupRewrite> rewrites;
  private final long readSequence;
  private final WriteOptions options;
  private final List<FileGroupRewrite> committed = new ArrayList<>();
  private DeleteIndex index = DeleteIndex.EMPTY;
  private @Nullable DeleteWriter carried;

  RewriteCommitter(List<FileGroupRewrite> rewrites, long readSequence, WriteOptions options) {
    this.rewrites = rewrites;
    this.readSequence = readSequence;
    this.options = options;
  }

  /**
   * Commits the rewrites whose inputs are still in the table, and returns them. Throws as {@link
   * Committer#commit} does.
   */
  List<FileGroupRewrite> commit(Committer committer) {
    try {
      try {
        committer.commit(base -> attempt(base, EqualityDeletes.STAY_IN_FORCE));
      } catch (WouldLapse lapse) {
        committer.commit(base -> attempt(base, EqualityDeletes.CARRIED_OVER));
      }
      return committed;
    } catch (CommitStateUnknownException unknown) {
      throw unknown;
    } catch (RuntimeException e) {
      discardCarried();
      throw e;
    }
  }

  private void attempt(Table base, EqualityDeletes handling) {
    discardCarried();
    committed.clear();
    Snapshot current = base.currentSnapshot();
    if (current == null) {
      return;
    }
    Map<String, DataFileTask> now = liveInputs(base, current);
    DeleteWriter writer = new DeleteWriter(base, options);
    carried = writer;
    Set<DataFile> removed = new LinkedHashSet<>();
    Set<DataFile> added = new LinkedHashSet<>();
    Set<String> inForce = new HashSet<>();
    for (FileGroupRewrite rewrite : rewrites) {
      ConcurrentDeletes concurrent = ConcurrentDeletes.of(rewrite, base, now);
      if (concurrent == null) {
        continue;
      }
      if (handling == EqualityDeletes.STAY_IN_FORCE) {
        inForce.addAll(concurrent.equalityDeletes());
        concurrent.carryOver(delete -> !ConcurrentDeletes.isEquality(delete), base, writer);
      } else {
        concurrent.carryOver(delete -> true, base, writer);
      }
      rewrite.inputs.forEach(input -> removed.add(input.file));
      added.addAll(rewrite.outputs());
      committed.add(rewrite);
    }
    if (!committed.isEmpty()) {
      replace(base, removed, added, ImmutableSet.copyOf(writer.finish()), inForce);
    }
  }

  private void replace(
      Table base,
      Set<DataFile> removed,
      Set<DataFile> added,
      Set<DeleteFile> addedDeletes,
      Set<String> inForce) {
    if (inForce.isEmpty() || added.isEmpty()) {
      IcebergLibrary.INSTANCE.replaceFiles(base, removed, added, addedDeletes, null);
      return;
    }
    // A delete is bound to a partition of one spec, so it would not follow rows into another.
    int spec = added.iterator().next().specId();
    if (removed.stream().anyMatch(file -> file.specId() != spec)) {
      throw new WouldLapse();
    }
    IcebergLibrary.INSTANCE.replaceFiles(base, removed, added, addedDeletes, readSequence);

    // Iceberg drops deletes older than every data file, and overlooks the files being added.
    Set<String> lapsed = new HashSet<>(inForce);
    Closing.forEach(
        FilePlanner.deleteFiles(base, base.currentSnapshot()),
        entry -> {
          if (entry.sequenceNumber() > readSequence) {
            lapsed.remove(entry.file().path().toString());
          }
        });
    if (!lapsed.isEmpty()) {
      throw new WouldLapse();
    }
  }

  /** Each input that is still live, with its present deletes, by its path. */
  private Map<String, DataFileTask> liveInputs(Table base, Snapshot current) {
    Set<String> paths = new HashSet<>();
    rewrites.forEach(rewrite -> rewrite.inputs.forEach(input -> paths.add(input.part.path())));
    Map<Object, Pair<Integer, StructLike>> partitions = new HashMap<>();
    for (RewriteInput input :
        Iterables.concat(Lists.transform(rewrites, rewrite -> rewrite.inputs))) {
      partitions.put(input.part.partition(), Pair.of(input.file.specId(), input.file.partition()));
    }
    List<ManifestFile> manifests = new ArrayList<>(ManifestLists.data(base, current));
    manifests.removeIf(
        manifest ->
            TrustedStats.hasWholeSummaries(manifest, Specs.of(base, manifest.partitionSpecId()))
                && !ManifestFileUtil.canContainAny(manifest, partitions.values(), base.specs()));
    Pruner all = new Pruner(base, base.schema(), Expressions.alwaysTrue());
    index = index.at(base, current, all);
    Map<String, DataFileTask> live = new HashMap<>();
    Closing.forEach(
        all.entries(manifests),
        entry -> {
          String path = entry.file().path().toString();
          if (paths.contains(path)) {
            live.put(
                path,
                DataFileTask.of(new PlannedFile(entry, all.spec(entry.file().specId()), index)));
          }
        });
    return live;
  }

  private void discardCarried() {
    if (carried != null) {
      carried.abort();
      carried = null;
    }
  }

  private enum EqualityDeletes {
    STAY_IN_FORCE,
    CARRIED_OVER
  }

  /**
   * Aborts a commit in which a concurrent equality delete would not apply to the new files. That
   * shows only once Iceberg has built the snapshot.
   */
  private static final class WouldLapse extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }
}
