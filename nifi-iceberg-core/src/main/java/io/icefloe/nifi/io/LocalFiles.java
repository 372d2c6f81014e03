package io.icefloe.nifi.io;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import org.apache.commons.lang3.SystemUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * A Hadoop file system for the local disk, with the guarantees that Iceberg expects of HDFS:
 * creating and renaming never replace a file, even between processes, and a closed file survives a
 * power cut.
 *
 * <p>Hadoop's own class lets a rename replace an existing file, so two racing commits could both
 * succeed. {@code DoAsFileIOTest.exactlyOneOfTwoRacingRenamesWins} and {@code
 * FolderOperationsTest.writersThatShareOnlyTheDiskLoseNoCommit} run that race against this class.
 *
 * <p>Hadoop's class also forks {@code chmod} for each file and writes a checksum file beside it.
 * This one leaves permissions to the umask, and deletes other writers' stale checksum files.
 */
public final class LocalFiles extends RawLocalFileSystem {

  /** Makes {@code conf} use this class for {@code file:} paths. */
  public static void install(Configuration conf) {
    conf.set("fs.file.impl", LocalFiles.class.getName());
    conf.setBoolean("fs.file.impl.disable.cache", true);
  }

  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    File file = pathToFile(path);
    mkdirs(path.getParent());
    if (!overwrite) {
      try {
        Files.createFile(file.toPath());
      } catch (java.nio.file.FileAlreadyExistsException e) {
        throw new FileAlreadyExistsException("File already exists: " + path);
      }
    }
    dropChecksum(file);
    // Use a stream and not a FileChannel, because an interrupt would close a channel.
    return new FSDataOutputStream(
        new BufferedOutputStream(new DurableStream(file), bufferSize), null);
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    File folder = pathToFile(path);
    if (!folder.isDirectory()) {
      Files.createDirectories(folder.toPath());
    }
    return true;
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}

  /** Links and then unlinks, since a link is the one atomic step that refuses an existing name. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    File source = pathToFile(from);
    if (source.isDirectory()) {
      return super.rename(from, to);
    }
    try {
      Files.createLink(pathToFile(to).toPath(), source.toPath());
    } catch (java.nio.file.FileAlreadyExistsException e) {
      return false;
    }
    dropChecksum(pathToFile(to));
    delete(from, false);
    syncFolderOf(pathToFile(to));
    return true;
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    File file = pathToFile(path);
    if (file.isDirectory()) {
      // Hadoop looks into the folder and then deletes it recursively, with any file made meanwhile.
      return recursive
          ? super.delete(path, true)
          : !Files.isSymbolicLink(file.toPath()) && Files.deleteIfExists(file.toPath());
    }
    dropChecksum(file);
    return Files.deleteIfExists(file.toPath());
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    BasicFileAttributes found;
    try {
      found = Files.readAttributes(pathToFile(path).toPath(), BasicFileAttributes.class);
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException("File " + path + " does not exist");
    }
    return new FileStatus(
        found.size(),
        found.isDirectory(),
        1,
        getDefaultBlockSize(path),
        found.lastModifiedTime().toMillis(),
        makeQualified(path));
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    return Arrays.stream(super.listStatus(folder))
        .filter(entry -> !ChecksumFileSystem.isChecksumFile(entry.getPath()))
        .toArray(FileStatus[]::new);
  }

  /**
   * Deletes the file's Hadoop checksum file, if another writer left one. Hadoop's readers would
   * check the new content against it, and fail.
   */
  private static void dropChecksum(File file) throws IOException {
    File checksum = new File(file.getParentFile(), "." + file.getName() + ".crc");
    if (checksum.exists()) {
      Files.deleteIfExists(checksum.toPath());
    }
  }

  /**
   * Syncs the file's folder, because a new directory entry is not durable until then. Windows
   * cannot open a folder to sync it.
   */
  private static void syncFolderOf(File file) throws IOException {
    if (SystemUtils.IS_OS_WINDOWS) {
      return;
    }
    // Clear the interrupt flag during the sync. An interrupt would fail it, and a commit that has
    // already been applied would then be reported as unknown.
    boolean interrupted = Thread.interrupted();
    try (FileChannel folder = FileChannel.open(file.getParentFile().toPath())) {
      folder.force(true);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Syncs its file to the disk on close, so that a commit cannot refer to a file that a power cut
   * has lost.
   */
  private static final class DurableStream extends FileOutputStream {
    private final File file;
    private boolean closed;

    DurableStream(File file) throws IOException {
      super(file);
      this.file = file;
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      try {
        getFD().sync();
      } finally {
        super.close();
      }
      syncFolderOf(file);
    }
  }
}
