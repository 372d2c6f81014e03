package io.icefloe.nifi.catalog.folder;

import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.table.MetadataPointer;
import io.icefloe.nifi.catalog.table.PointerOperations;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * Commits by renaming a metadata file to the next version's name.
 *
 * <p>Iceberg's own class takes a rename that threw for one that failed, and an unreachable folder
 * for a missing table. This one does neither.
 */
final class FolderOperations extends PointerOperations {
  private final Path folder;
  private final FileSystem fs;
  private final VersionFiles versions;

  FolderOperations(DoAsFileIO storage, String location) {
    super(storage);
    this.folder = new Path(location, "metadata");
    this.fs = storage.fileSystem(folder);
    this.versions = new VersionFiles(fs, folder);
  }

  @Override
  protected @Nullable MetadataPointer locate() {
    try {
      return versions.latest();
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + folder, e);
    }
  }

  @Override
  protected void checkCommit(@Nullable TableMetadata base, TableMetadata next) {
    if ((base != null && !base.location().equals(next.location()))
        || next.properties().containsKey(TableProperties.WRITE_METADATA_LOCATION)) {
      throw Fault.permanent(
          "a table of a Hadoop catalog is found by its folder, so neither its location nor "
              + TableProperties.WRITE_METADATA_LOCATION
              + " can be set.");
    }
  }

  @Override
  protected String newFileLocation(@Nullable MetadataPointer from, TableMetadata next) {
    return new Path(folder, UUID.randomUUID() + extension(next)).toString();
  }

  @Override
  protected void swap(
      @Nullable MetadataPointer from,
      @Nullable TableMetadata base,
      TableMetadata next,
      String file) {
    int version = from == null ? 1 : VersionFiles.number(from) + 1;
    try {
      // The rename alone would miss a version that is compressed otherwise, or deleted since.
      if (versions.find(version) != null || !isStillThere(from)) {
        throw lost(version);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + folder, e);
    }
    Path target = new Path(folder, "v" + version + extension(next));
    try {
      if (!publish(from, new Path(file), target)) {
        throw lost(version);
      }
      versions.hint(version);
    } catch (Error e) {
      // A missing class would stop every later try too, so it must not pass for a lost reply.
      if (e instanceof LinkageError && !io().newInputFile(target.toString()).exists()) {
        throw e;
      }
      // Running out of memory, say, can strike on either side of the rename.
      throw new CommitStateUnknownException(e);
    }
  }

  private boolean publish(@Nullable MetadataPointer from, Path file, Path target) {
    try {
      // A rename that the client repeated after a failover may deny its own success.
      if (!fs.rename(file, target) && fs.exists(file)) {
        return false;
      }
      if (!fs.exists(target) || !isStillThere(from)) {
        throw new IOException("Versions around " + target + " were deleted during the commit");
      }
      return true;
    } catch (IOException | RuntimeException e) {
      // The local disk answers at once, so what it did is there to see.
      if (e instanceof FileSystemException && !io().newInputFile(target.toString()).exists()) {
        throw Fault.permanent(
            "the commit could not link its metadata file ("
                + Fault.describe(e)
                + "). Keep the warehouse on a disk that has room and supports hard links.",
            e);
      }
      throw new CommitStateUnknownException(e);
    }
  }

  private boolean isStillThere(@Nullable MetadataPointer from) throws IOException {
    return from == null || from.equals(versions.find(VersionFiles.number(from)));
  }

  private static CommitFailedException lost(int version) {
    return new CommitFailedException("Another writer made version %d", version);
  }
}
