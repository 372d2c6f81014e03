package io.icefloe.nifi.maintain;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.ManifestEntry;
import io.icefloe.nifi.table.ManifestLists;
import io.icefloe.nifi.table.Manifests;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Counts a table's files for the report. Each manifest is read once, however often the count is
 * taken.
 */
final class TableStats {
  private final Map<String, LongSummaryStatistics> sizesByManifest = new HashMap<>();

  ObjectNode take(Table table) {
    Snapshot current = table.currentSnapshot();
    List<ManifestFile> manifests =
        current == null ? ImmutableList.of() : ManifestLists.all(table, current);
    LongSummaryStatistics data = new LongSummaryStatistics();
    LongSummaryStatistics deletes = new LongSummaryStatistics();
    for (ManifestFile manifest : manifests) {
      (manifest.content() == ManifestContent.DATA ? data : deletes)
          .combine(
              sizesByManifest.computeIfAbsent(manifest.path(), path -> sizes(table, manifest)));
    }
    return snapshots(table)
        .put("manifests", manifests.size())
        .put("dataFiles", data.getCount())
        .put("dataBytes", data.getSum())
        .put("deleteFiles", deletes.getCount())
        .put("deleteBytes", deletes.getSum());
  }

  /** The figures that need no manifest, and so can be given for a damaged table too. */
  static ObjectNode snapshots(Table table) {
    Snapshot current = table.currentSnapshot();
    // An id is text because many JSON readers would round a number of its size.
    return JsonNodeFactory.instance
        .objectNode()
        .put("snapshotId", current == null ? null : Long.toString(current.snapshotId()))
        .put("snapshots", Iterables.size(table.snapshots()));
  }

  private static LongSummaryStatistics sizes(Table table, ManifestFile manifest) {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    if (manifest.content() == ManifestContent.DELETES && FormatVersions.isFormat3(table)) {
      // Many vectors share a file, so each counts with its own length.
      for (ManifestEntry<DeleteFile> entry : Manifests.deletes(table, manifest)) {
        DeleteFile file = entry.file();
        sizes.accept(
            DeletionVector.is(file) ? DeletionVector.of(file).length : file.fileSizeInBytes());
      }
    } else {
      Manifests.forEachPath(table, manifest, (file, size) -> sizes.accept(size));
    }
    return sizes;
  }
}
