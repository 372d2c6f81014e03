package io.icefloe.nifi.table;

import io.icefloe.nifi.io.CheckedFile;
import io.icefloe.nifi.table.ManifestEntry.Status;
import javax.annotation.Nullable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;

/** The files and rows in one manifest, by status, to compare with what its manifest list says. */
final class ManifestCounts {
  private final int[] files = new int[Status.values().length];
  private final long[] rows = new long[Status.values().length];

  @SuppressWarnings("EnumOrdinal")
  void add(ManifestEntry<? extends ContentFile<?>> entry) {
    files[entry.status().ordinal()]++;
    rows[entry.status().ordinal()] += entry.file().recordCount();
  }

  @SuppressWarnings("EnumOrdinal")
  int files(Status status) {
    return files[status.ordinal()];
  }

  @SuppressWarnings("EnumOrdinal")
  long rows(Status status) {
    return rows[status.ordinal()];
  }

  /** Only live entries count, because writers differ in what they state about deleted ones. */
  void requireAsListed(ManifestFile manifest) {
    require(manifest, "added files", files(Status.ADDED), manifest.addedFilesCount());
    require(manifest, "existing files", files(Status.EXISTING), manifest.existingFilesCount());
    require(manifest, "added rows", rows(Status.ADDED), manifest.addedRowsCount());
    require(manifest, "existing rows", rows(Status.EXISTING), manifest.existingRowsCount());
  }

  private static void require(
      ManifestFile manifest, String what, long found, @Nullable Number listed) {
    if (listed != null && listed.longValue() != found) {
      throw CheckedFile.damaged(
          manifest.path(),
          String.format("has %d %s, where its manifest list says %s", found, what, listed));
    }
  }
}
