package io.icefloe.nifi.table;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * The {@link FileIO} that Iceberg uses during a commit. A commit copies the current manifest list
 * and some of its manifests, and Iceberg does not notice if they are truncated, so it would drop
 * their files for good. This class checks each with {@link ManifestLists} and {@link Manifests}
 * first.
 */
public final class ManifestCheckingIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final transient Table base;
  private final FileIO io;
  private final transient Supplier<Map<String, ManifestFile>> manifests;

  /** Reads nothing yet, so that a rollback can get past a snapshot that is damaged. */
  public ManifestCheckingIO(Table base) {
    this.base = base;
    this.io = base.io();
    this.manifests = Suppliers.memoize(() -> byPath(base));
    Snapshot current = base.currentSnapshot();
    if (current != null && current.manifestListLocation() == null) {
      // A format version 1 snapshot without a manifest list caches its manifests with the first
      // FileIO that it is given. Load them now, so that it gets the real one.
      requireNonNull(manifests.get());
    }
  }

  private static Map<String, ManifestFile> byPath(Table base) {
    Map<String, ManifestFile> found = new HashMap<>();
    if (base.currentSnapshot() != null) {
      ManifestLists.all(base, base.currentSnapshot()).forEach(m -> found.put(m.path(), m));
    }
    return found;
  }

  @Override
  public InputFile newInputFile(String path) {
    ManifestFile manifest = manifests.get().get(path);
    return manifest == null ? io.newInputFile(path) : Manifests.verified(base, manifest);
  }

  /**
   * Checks the manifest list before any file is written. Iceberg may have cached the list, so
   * {@link #newInputFile} can miss it, but every new snapshot has to write a file.
   */
  @Override
  public OutputFile newOutputFile(String path) {
    requireNonNull(manifests.get());
    return io.newOutputFile(path);
  }

  @Override
  public void deleteFile(String path) {
    io.deleteFile(path);
  }
}
