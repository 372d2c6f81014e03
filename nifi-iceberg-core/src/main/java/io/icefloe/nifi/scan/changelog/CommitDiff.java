package io.icefloe.nifi.scan.changelog;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import io.icefloe.nifi.filter.pruning.Pruner;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.deletes.DeleteIndex;
import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.ManifestEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;

/**
 * What one commit did to the data files, found by comparing its manifests with its parent's. The
 * commit's own DELETED entries are not enough. Older writers leave out their sequence numbers,
 * without which rows that were deleted long ago would be reported again.
 */
final class CommitDiff {
  /** The removed data files, with the delete files that applied to them before the commit. */
  final List<DataFileTask> removed = new ArrayList<>();

  /** The added data files, with the delete files of the same commit. */
  final List<DataFileTask> added = new ArrayList<>();

  /** The kept data files as they were before the commit, each with its new delete files. */
  final Map<DataFileTask, List<DeleteFile>> gained = new LinkedHashMap<>();

  /** The kept data files as they are after the commit, each with the delete files it lost. */
  final Map<DataFileTask, List<DeleteFile>> lost = new LinkedHashMap<>();

  private final Pruner pruner;

  CommitDiff(
      Pruner pruner,
      List<ManifestFile> manifestsBefore,
      DeleteIndex deletesBefore,
      List<ManifestFile> manifestsAfter,
      DeleteIndex deletesAfter) {
    this.pruner = pruner;
    // Manifests are equal if their paths are.
    Set<ManifestFile> before = new LinkedHashSet<>(manifestsBefore);
    Set<ManifestFile> after = new LinkedHashSet<>(manifestsAfter);

    ListMultimap<String, DataFileTask> unmatched =
        MultimapBuilder.linkedHashKeys().arrayListValues(1).build();
    forEach(
        Sets.difference(before, after),
        entry -> unmatched.put(entry.file().path().toString(), task(entry, deletesBefore)));
    forEach(
        Sets.difference(after, before),
        entry -> {
          List<DataFileTask> earlier = unmatched.get(entry.file().path().toString());
          if (entry.status() == ManifestEntry.Status.ADDED || earlier.isEmpty()) {
            added.add(task(entry, deletesAfter));
          } else {
            compare(earlier.remove(0), task(entry, deletesAfter));
          }
        });
    removed.addAll(unmatched.values());

    if (!deletesBefore.equals(deletesAfter)) {
      forEach(
          Sets.intersection(after, before),
          entry -> compare(task(entry, deletesBefore), task(entry, deletesAfter)));
    }
  }

  private void compare(DataFileTask before, DataFileTask after) {
    putDifference(gained, before, after);
    putDifference(lost, after, before);
  }

  private static void putDifference(
      Map<DataFileTask, List<DeleteFile>> into, DataFileTask task, DataFileTask other) {
    Set<String> known = task.deletes().stream().map(DeletionVector::identity).collect(toSet());
    List<DeleteFile> further =
        other.deletes().stream()
            .filter(file -> !known.contains(DeletionVector.identity(file)))
            .collect(toList());
    if (!further.isEmpty()) {
      into.put(task, further);
    }
  }

  private DataFileTask task(ManifestEntry<DataFile> entry, DeleteIndex deletes) {
    return DataFileTask.of(new PlannedFile(entry, pruner.spec(entry.file().specId()), deletes));
  }

  private void forEach(Set<ManifestFile> manifests, Consumer<ManifestEntry<DataFile>> action) {
    Closing.forEach(pruner.entries(manifests), action);
  }
}
