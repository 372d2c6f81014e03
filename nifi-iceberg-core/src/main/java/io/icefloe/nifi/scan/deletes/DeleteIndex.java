package io.icefloe.nifi.scan.deletes;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.filter.pruning.Pruner;
import io.icefloe.nifi.io.ReadAhead;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.ManifestEntry;
import io.icefloe.nifi.table.ManifestLists;
import io.icefloe.nifi.table.Manifests;
import io.icefloe.nifi.table.Specs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/**
 * The delete files of one snapshot, arranged to answer which of them apply to a data file.
 *
 * <p>Iceberg's own index prunes delete files by the scan's filter (until 1.9.0) and by UUID bounds.
 * Either brings deleted rows back, as {@code DeletesTest} shows.
 */
public final class DeleteIndex {
  public static final DeleteIndex EMPTY = new DeleteIndex(Collections.emptyMap());

  private final Map<String, List<IndexedDelete>> byManifest;

  /** Grouped by {@link IndexedDelete#target}, and within a group by falling sequence number. */
  private final List<IndexedDelete> deletes = new ArrayList<>();

  private final List<DeleteFile> files = new ArrayList<>();
  private final Map<Object, Integer> targetStarts = new HashMap<>();
  private final BitSet targetEnds = new BitSet();

  /** The highest sequence number of a deletion vector, by the path of its data file. */
  private final Map<Object, Long> vectors = new HashMap<>();

  private DeleteIndex(Map<String, List<IndexedDelete>> byManifest) {
    this.byManifest = byManifest;
    Map<Object, List<IndexedDelete>> byTarget = new HashMap<>();
    for (IndexedDelete delete : Iterables.concat(byManifest.values())) {
      byTarget.computeIfAbsent(delete.target(), target -> new ArrayList<>()).add(delete);
      if (DeletionVector.is(delete.file())) {
        vectors.merge(delete.target(), delete.maxSequenceNumber(), Math::max);
      }
    }
    byTarget.forEach(
        (target, group) -> {
          group.sort(Comparator.comparingLong(IndexedDelete::maxSequenceNumber).reversed());
          targetStarts.put(target, deletes.size());
          deletes.addAll(group);
          targetEnds.set(deletes.size());
        });
    deletes.forEach(delete -> files.add(delete.file()));
  }

  /**
   * The index of another snapshot of the same table. Manifests already indexed are not read again.
   */
  public DeleteIndex at(Table table, Snapshot snapshot, Pruner pruner) {
    List<ManifestFile> kept =
        ManifestLists.deletes(table, snapshot).stream().filter(pruner::keeps).collect(toList());
    List<ManifestFile> unread =
        kept.stream()
            .filter(manifest -> !byManifest.containsKey(manifest.path()))
            .collect(toList());
    Iterator<List<IndexedDelete>> fetched =
        ReadAhead.of(
                unread,
                ManifestFile::length,
                manifest -> read(table, manifest, Specs.of(table, manifest.partitionSpecId())))
            .iterator();
    Map<String, List<IndexedDelete>> next = new LinkedHashMap<>();
    for (ManifestFile manifest : kept) {
      List<IndexedDelete> known = byManifest.get(manifest.path());
      next.put(manifest.path(), known != null ? known : fetched.next());
    }
    return next.keySet().equals(byManifest.keySet()) ? this : new DeleteIndex(next);
  }

  private static List<IndexedDelete> read(Table table, ManifestFile manifest, PartitionSpec spec) {
    List<IndexedDelete> deletes = new ArrayList<>();
    try (CloseableIterable<ManifestEntry<DeleteFile>> entries =
        Manifests.deletes(table, manifest)) {
      entries.forEach(entry -> deletes.add(new IndexedDelete(entry, spec, table.schema())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return deletes;
  }

  /** The delete files that can touch a data file, without their statistics. */
  public List<DeleteFile> applyingTo(ManifestEntry<DataFile> data, PartitionSpec spec) {
    if (deletes.isEmpty()) {
      return Collections.emptyList();
    }
    ListSubset<DeleteFile> found = new ListSubset<>(files);
    Map<Integer, KeyStats> dataStats = new HashMap<>();
    // A vector holds all of a file's deleted positions, so it supersedes any position delete files.
    boolean hasVector =
        vectors.getOrDefault(data.file().path().toString(), -1L) >= data.sequenceNumber();
    for (Object target : IndexedDelete.targetsOf(data.file(), spec)) {
      Integer start = targetStarts.get(target);
      if (start != null) {
        int end = targetEnds.nextSetBit(start + 1);
        for (int i = start;
            i < end && deletes.get(i).maxSequenceNumber() >= data.sequenceNumber();
            i++) {
          if (!(hasVector && deletes.get(i).isPositionFile())
              && deletes.get(i).mayTouch(data.file(), dataStats)) {
            found.select(i);
          }
        }
      }
    }
    return found;
  }
}
