package io.icefloe.nifi.maintain.clean;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.icefloe.nifi.commit.Ancestry;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.ScanPositions;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.FrozenTable;
import io.icefloe.nifi.table.ManifestLists;
import io.icefloe.nifi.table.Manifests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;

/**
 * Expires snapshots, and then deletes what only they could reach. Iceberg chooses the snapshots.
 * Its own clean-up is not used: before 1.10.0 it can delete files that are still needed.
 */
public final class SnapshotExpiry {
  private final Table table;
  private final @Nullable Duration maxAge;
  private final @Nullable Integer minSnapshots;
  private final List<Snapshot> expired = new ArrayList<>();
  private final Set<String> staleStatistics = new HashSet<>();

  /**
   * The files to delete, by path. They are collected from the expired snapshots, and then those
   * that a retained snapshot needs are taken out.
   */
  private final Map<String, FileInfo> contentFiles = new HashMap<>();

  private final Map<String, FileInfo> metadataFiles = new HashMap<>();

  /**
   * A limit that is null is taken from the table's properties. A branch or tag with its own
   * retention always keeps that.
   */
  public SnapshotExpiry(Table table, @Nullable Duration maxAge, @Nullable Integer minSnapshots) {
    this.table = table;
    this.maxAge = maxAge;
    this.minSnapshots = minSnapshots;
  }

  /** Reports what {@link #run} would do. */
  public ObjectNode preview() {
    findGarbage(new Committer(table).dryRun(this::expire));
    return report();
  }

  /**
   * Expires and deletes. It cannot be stopped after the commit, as no later expiry would find these
   * snapshots' files.
   */
  public ObjectNode run() {
    new Committer(table).commit(this::expire);
    findGarbage(FrozenTable.latest(table));
    FileDeletion.delete(
        table.io(), Iterables.concat(contentFiles.values(), metadataFiles.values()), () -> {});
    FileDeletion.deleteEmptiedFolders(table.io(), contentFiles.values());
    return report();
  }

  private void expire(Table base) {
    ReachableFiles.checkMayDelete(base);
    ScanPositions.keepThroughExpiry(base);
    Iterable<Snapshot> before = base.snapshots();
    Set<String> statisticsBefore = ReachableFiles.statistics(base);
    ExpireSnapshots expiry = base.expireSnapshots().cleanExpiredFiles(false);
    if (maxAge != null) {
      expiry.expireOlderThan(System.currentTimeMillis() - maxAge.toMillis());
    }
    if (minSnapshots != null) {
      expiry.retainLast(minSnapshots);
    }
    Ancestry.keepThrough(base, expiry::commit);

    expired.clear();
    Iterables.addAll(expired, Iterables.filter(before, s -> base.snapshot(s.snapshotId()) == null));
    // Not every release drops the statistics of an expired snapshot by itself.
    for (StatisticsFile statistics : base.statisticsFiles()) {
      if (base.snapshot(statistics.snapshotId()) == null) {
        base.updateStatistics().removeStatistics(statistics.snapshotId()).commit();
      }
    }
    staleStatistics.clear();
    staleStatistics.addAll(Sets.difference(statisticsBefore, ReachableFiles.statistics(base)));
  }

  private void findGarbage(Table retained) {
    if (expired.isEmpty() && staleStatistics.isEmpty()) {
      return;
    }
    staleStatistics.forEach(statistics -> add(metadataFiles, statistics, 0));
    String ownFolder = ReachableFiles.path(Storage.ownFolder(retained)) + "/";
    Set<ManifestFile> manifests = new HashSet<>();
    for (Snapshot snapshot : expired) {
      if (snapshot.manifestListLocation() != null) {
        add(metadataFiles, snapshot.manifestListLocation(), 0);
      }
      // The summaries of a copied table still name the batch records of the original.
      IdempotentCommitter.files(snapshot).stream()
          .filter(file -> ReachableFiles.path(file).startsWith(ownFolder))
          .forEach(file -> add(metadataFiles, file, 0));
      unlessLost(() -> manifests.addAll(ManifestLists.all(retained, snapshot)));
    }
    Set<ManifestFile> needed =
        ReachableFiles.visitSnapshots(
            retained, file -> metadataFiles.remove(ReachableFiles.path(file)), () -> {});
    manifests.removeAll(needed);
    for (ManifestFile manifest : manifests) {
      add(metadataFiles, manifest.path(), 0);
      unlessLost(
          () -> Manifests.forEachPath(table, manifest, (f, size) -> add(contentFiles, f, size)));
    }
    for (ManifestFile manifest : needed) {
      metadataFiles.remove(ReachableFiles.path(manifest.path()));
      if (!contentFiles.isEmpty()) {
        Manifests.forEachPath(
            table, manifest, (f, size) -> contentFiles.remove(ReachableFiles.path(f)));
      }
    }
  }

  private static void add(Map<String, FileInfo> files, String location, long size) {
    files.put(ReachableFiles.path(location), new FileInfo(location, size, 0));
  }

  /**
   * Reads the files of an expired snapshot. If one is gone or damaged, less is deleted, which does
   * no harm.
   */
  private static void unlessLost(Runnable reading) {
    try {
      reading.run();
    } catch (RuntimeException e) {
      if (!Storage.isMissing(e) && !CheckedFile.isDamage(e)) {
        throw e;
      }
    }
  }

  private ObjectNode report() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("snapshotsExpired", expired.size())
        .put("filesDeleted", contentFiles.size())
        .put("bytesDeleted", FileDeletion.bytes(contentFiles.values()))
        .put("metadataFilesDeleted", metadataFiles.size());
  }
}
