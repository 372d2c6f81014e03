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
 * The storage that Iceberg's own code is given during a commit. That code copies the current
 * snapshot's manifest list, and some of its manifests, without noticing if they are damaged. So
 * each goes through our readers first.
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
      // An early snapshot keeps the first storage that it is given, to name its manifests with.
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

  /** Iceberg may have read the list earlier, but it cannot make a snapshot without writing one. */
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
