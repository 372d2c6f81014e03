package io.icefloe.nifi.write;

import static com.google.common.base.MoreObjects.firstNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.ManifestLists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;

/** The live data files that may hold the rows that a write replaces. */
public final class StoredFiles {

  /** One data file, with its deletes. */
  public static final class Stored {
    private final HashCode fingerprint;
    private final DataFile file;
    private final DataFileTask part;
    private final boolean whole;

    private Stored(PlannedFile task, boolean whole) {
      this.fingerprint = StoredFiles.fingerprint(task);
      this.file = task.file().copyWithoutStats();
      this.part = DataFileTask.of(task);
      this.whole = whole;
    }

    public DataFile file() {
      return file;
    }

    /** Differs when the file's live rows or their row ids do. */
    public HashCode fingerprint() {
      return fingerprint;
    }

    public DataFileTask part() {
      return part;
    }

    /** Whether every row is known to be replaced, without reading any. */
    public boolean isWhole() {
      return whole;
    }
  }

  private final List<Stored> files = new ArrayList<>();
  private final Set<HashCode> fingerprints = new HashSet<>();
  private final boolean planned;

  private StoredFiles(boolean planned) {
    this.planned = planned;
  }

  /** For a write that does not depend on the stored rows, and so plans no files. */
  public static StoredFiles unread() {
    return new StoredFiles(false);
  }

  public static StoredFiles plan(Table table, Expression pruning, Predicate<PlannedFile> whole) {
    StoredFiles stored = new StoredFiles(true);
    if (table.currentSnapshot() != null) {
      Closing.forEach(
          FilePlanner.files(table, table.currentSnapshot(), table.schema(), pruning),
          task -> {
            Stored file = new Stored(task, whole.test(task));
            stored.files.add(file);
            stored.fingerprints.add(file.fingerprint());
          });
    }
    return stored;
  }

  /** The specs of the table's live data files; none if it is empty. */
  public static Set<Integer> specsInUse(Table table) {
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot == null) {
      return Collections.emptySet();
    }
    return ManifestLists.data(table, snapshot).stream()
        .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
        .map(ManifestFile::partitionSpecId)
        .collect(toSet());
  }

  public List<Stored> files() {
    return files;
  }

  /**
   * Whether both hold the same live rows, in the same places and with the same row ids, so that a
   * look-up still stands.
   */
  public boolean sameAs(StoredFiles other) {
    return planned == other.planned && fingerprints.equals(other.fingerprints);
  }

  private static HashCode fingerprint(PlannedFile task) {
    Hasher hasher = Hashing.murmur3_128().newHasher().putUnencodedChars(task.file().path());
    hasher.putLong(firstNonNull(task.firstRowId(), -1L));
    task.deletes().stream()
        .map(DeletionVector::identity)
        .sorted()
        .forEach(hasher::putUnencodedChars);
    return hasher.hash();
  }
}
