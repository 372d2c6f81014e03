package io.icefloe.nifi.table;

import static java.util.stream.Collectors.toList;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.table.ManifestEntry.Status;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Reads and checks the manifest list of a snapshot.
 *
 * <p>Iceberg's own reader is not used, because it treats a truncated list as a shorter one, and the
 * next commit then drops the missing manifests for good. {@code
 * DamagedFilesTest.manifestListThatIsCutShortStopsEveryReadAndCommit} covers that.
 */
public final class ManifestLists {
  /**
   * The table property that turns off {@link #requireTotals}, for a table in which another writer
   * has recorded wrong totals.
   */
  private static final String CHECK_TOTALS = "nifi.check-snapshot-totals";

  /**
   * One commit or plan asks for the same list several times. The keys are compared by identity, so
   * a table that is loaded again is checked again.
   */
  private static final Cache<Snapshot, List<ManifestFile>> RECENT =
      CacheBuilder.newBuilder().weakKeys().maximumSize(16).build();

  private ManifestLists() {}

  public static List<ManifestFile> all(Table table, Snapshot snapshot) {
    List<ManifestFile> manifests = RECENT.getIfPresent(snapshot);
    if (manifests == null) {
      manifests = read(table, snapshot);
      requireTotals(table, snapshot, manifests);
      RECENT.put(snapshot, manifests);
    }
    return manifests;
  }

  public static List<ManifestFile> data(Table table, Snapshot snapshot) {
    return only(ManifestContent.DATA, all(table, snapshot));
  }

  public static List<ManifestFile> deletes(Table table, Snapshot snapshot) {
    return only(ManifestContent.DELETES, all(table, snapshot));
  }

  private static List<ManifestFile> only(ManifestContent content, List<ManifestFile> manifests) {
    return manifests.stream().filter(manifest -> manifest.content() == content).collect(toList());
  }

  private static ManifestAvro open(FileIO io, Snapshot snapshot) {
    return new ManifestAvro(
        new CheckedFile(io, snapshot.manifestListLocation(), CheckedFile.UNKNOWN_LENGTH));
  }

  private static List<ManifestFile> read(Table table, Snapshot snapshot) {
    if (snapshot.manifestListLocation() == null) {
      List<ManifestFile> named = snapshot.dataManifests(table.io());
      named.forEach(manifest -> describe(table, manifest));
      return named;
    }
    return ImmutableList.copyOf(
        open(table.io(), snapshot)
            .requireFieldIds(ManifestFile.schema().asStruct())
            .records(
                ManifestObjects::manifestListReader,
                (ManifestFile manifest) -> manifest,
                () -> {}));
  }

  /**
   * Fills in the spec, snapshot id and counts of a manifest by reading it. A format version 1
   * snapshot may have no manifest list, and give only the paths of its manifests. Iceberg's own
   * object is changed in place, because Iceberg cannot commit on top of that snapshot without these
   * fields.
   */
  private static void describe(Table table, ManifestFile manifest) {
    ManifestAvro file = Manifests.open(table, manifest);
    ManifestCounts counts = new ManifestCounts();
    Long[] writtenBy = {null};
    Manifests.sizes(file, manifest)
        .forEachRemaining(
            entry -> {
              counts.add(entry);
              if (writtenBy[0] == null || entry.status() != Status.EXISTING) {
                writtenBy[0] = entry.snapshotId();
              }
            });
    ManifestObjects.set(
        manifest, ManifestFile.SPEC_ID, NumberUtils.toInt(file.header("partition-spec-id")));
    ManifestObjects.set(
        manifest, ManifestFile.SNAPSHOT_ID, writtenBy[0] == null ? 0L : writtenBy[0]);
    ManifestObjects.set(manifest, ManifestFile.ADDED_FILES_COUNT, counts.files(Status.ADDED));
    ManifestObjects.set(manifest, ManifestFile.EXISTING_FILES_COUNT, counts.files(Status.EXISTING));
    ManifestObjects.set(manifest, ManifestFile.DELETED_FILES_COUNT, counts.files(Status.DELETED));
    ManifestObjects.set(manifest, ManifestFile.ADDED_ROWS_COUNT, counts.rows(Status.ADDED));
    ManifestObjects.set(manifest, ManifestFile.EXISTING_ROWS_COUNT, counts.rows(Status.EXISTING));
    ManifestObjects.set(manifest, ManifestFile.DELETED_ROWS_COUNT, counts.rows(Status.DELETED));
  }

  /**
   * Throws if the list has fewer files than the snapshot's summary states. This catches a list that
   * was truncated exactly between two blocks, and so is still a valid Avro file.
   */
  private static void requireTotals(Table table, Snapshot snapshot, List<ManifestFile> manifests) {
    if (snapshot.summary() == null
        || snapshot.manifestListLocation() == null
        || !PropertyUtil.propertyAsBoolean(table.properties(), CHECK_TOTALS, true)) {
      return;
    }
    for (Total total : Total.values()) {
      long listed = total.liveFiles(manifests);
      long stated = NumberUtils.toLong(snapshot.summary().get(total.all));
      if (listed < stated && !isMisstated(table, snapshot, manifests, total)) {
        throw CheckedFile.damaged(
            String.valueOf(snapshot.manifestListLocation()),
            String.format(
                "lists %d files, where %s of snapshot %d is %d, so it seems to be cut short (if"
                    + " that total is wrong, set the table property %s to false)",
                listed, total.all, snapshot.snapshotId(), stated, CHECK_TOTALS));
      }
    }
  }

  /**
   * Whether the summary's total is wrong, as opposed to the list being truncated. Each commit
   * derives its totals from an earlier commit's, so one wrong total is inherited for good. For
   * example, Iceberg 1.1.0 gives a branch the totals of main.
   */
  private static boolean isMisstated(
      Table table, Snapshot snapshot, List<ManifestFile> manifests, Total total) {
    Snapshot parent = snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId());
    if (parent == null && snapshot.parentId() != null) {
      return !open(table.io(), snapshot).mayHaveHadMoreBlocks();
    }
    long before = parent == null ? 0 : total.liveFiles(read(table, parent));
    long added = NumberUtils.toLong(snapshot.summary().get(total.added));
    long removed = NumberUtils.toLong(snapshot.summary().get(total.removed));
    return total.liveFiles(manifests) >= before + added - removed;
  }

  /** The keys under which a snapshot's summary counts one kind of file. */
  private enum Total {
    DATA(ManifestContent.DATA, "total-data-files", "added-data-files", "deleted-data-files"),
    DELETES(
        ManifestContent.DELETES,
        "total-delete-files",
        "added-delete-files",
        "removed-delete-files");

    private final ManifestContent content;
    private final String all;
    private final String added;
    private final String removed;

    Total(ManifestContent content, String all, String added, String removed) {
      this.content = content;
      this.all = all;
      this.added = added;
      this.removed = removed;
    }

    /**
     * Counts the live files. Format version 1 may omit the counts, and then this returns a number
     * so high that any total passes.
     */
    long liveFiles(List<ManifestFile> manifests) {
      long files = 0;
      for (ManifestFile manifest : only(content, manifests)) {
        if (manifest.addedFilesCount() == null || manifest.existingFilesCount() == null) {
          return Integer.MAX_VALUE;
        }
        files += manifest.addedFilesCount() + manifest.existingFilesCount();
      }
      return files;
    }
  }
}
