package io.icefloe.nifi.catalog.folder;

import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.table.MetadataPointer;
import io.icefloe.nifi.catalog.table.PointerOperations;
import io.icefloe.nifi.error.ErrorCode;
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
import org.apache.iceberg.io.FileIO;

/**
 * Commits by renaming a metadata file to the next version's name.
 *
 * <p>Iceberg's {@code HadoopTableOperations} is not used. It treats a rename that threw as one that
 * did not happen, after which the files of an applied commit are deleted: {@code
 * FolderOperationsTest.aRenameWhoseReplyIsLostBreaksTheTableOnlyForIcebergsOwnCatalog} shows that.
 * It also treats an unreachable folder as a missing table.
 */
final class FolderOperations extends PointerOperations {
  private final Path folder;
  private final FileSystem fs;
  private final VersionFiles versions;

  FolderOperations(DoAsFileIO storage, FileIO io, String location) {
    super(io);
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
          ErrorCode.BAD_SETTING,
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
  protected void updatePointer(
      @Nullable MetadataPointer from,
      @Nullable TableMetadata base,
      TableMetadata next,
      String file) {
    int version = from == null ? 1 : VersionFiles.number(from) + 1;
    try {
      // The rename detects a conflict only if a file of exactly that name exists. Another writer
      // may have committed this version with another compression suffix, or it may have been
      // committed and since deleted as an old version.
      if (versions.find(version) != null || !isStillThere(from)) {
        throw conflict(version);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + folder, e);
    }
    Path target = new Path(folder, "v" + version + extension(next));
    try {
      if (!publish(from, new Path(file), target)) {
        throw conflict(version);
      }
      versions.hint(version);
    } catch (Error e) {
      // A missing class would fail every retry too. If the rename did not happen, report a failure,
      // because an unknown outcome would be retried for ever.
      if (e instanceof LinkageError && !io().newInputFile(target.toString()).exists()) {
        throw e;
      }
      // Any other error, such as running out of memory, may have come before or after the rename.
      throw new CommitStateUnknownException(e);
    }
  }

  private boolean publish(@Nullable MetadataPointer from, Path file, Path target) {
    try {
      // The HDFS client may repeat a rename after a failover, and get false although the first try
      // succeeded. So the commit has lost only if the source file is still there.
      if (!fs.rename(file, target) && fs.exists(file)) {
        return false;
      }
      if (!fs.exists(target) || !isStillThere(from)) {
        throw new IOException("Versions around " + target + " were deleted during the commit");
      }
      return true;
    } catch (IOException | RuntimeException e) {
      // A local error leaves no request in flight, so a missing target proves that the commit was
      // not applied.
      if (e instanceof FileSystemException && !io().newInputFile(target.toString()).exists()) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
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

  private static CommitFailedException conflict(int version) {
    return new CommitFailedException("Another writer made version %d", version);
  }
}
