package io.icefloe.nifi.catalog.storage;

import com.google.common.collect.Iterables;
import com.google.common.graph.Traverser;
import io.icefloe.nifi.error.Fault;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * The {@link FileIO} of one catalog service. Every file operation runs as that service's user, on
 * any thread and for every file format.
 */
public final class DoAsFileIO implements FileIO, SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;

  private final transient FileSystemCache fileSystems;
  private final transient Map<String, FileSystem> byScheme = new ConcurrentHashMap<>();

  /** Connects to nothing until a file is used. */
  public DoAsFileIO(Configuration conf, HadoopUser user) {
    this.fileSystems = new FileSystemCache(conf, user);
    DoAsFileSystem.register(fileSystems);
  }

  /** The fault for a call that is made after its catalog service was disabled. */
  public static Fault disabled() {
    return Fault.temporary("the catalog service was disabled. Enable it to go on.");
  }

  /** Returns the Hadoop file system, for operations that {@link FileIO} lacks, such as rename. */
  public FileSystem fileSystem(Path path) {
    return byScheme.computeIfAbsent(
        fileSystems.root(path).getScheme(), scheme -> DoAsFileSystem.of(fileSystems, scheme));
  }

  @Override
  public InputFile newInputFile(String location) {
    return HadoopInputFile.fromLocation(location, fileSystem(new Path(location)));
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return length > 0
        ? HadoopInputFile.fromLocation(location, length, fileSystem(new Path(location)))
        : newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return HadoopOutputFile.fromLocation(location, fileSystem(new Path(location)));
  }

  /** Throws if the file is still there afterwards. A file that is already gone is no fault. */
  @Override
  public void deleteFile(String location) {
    delete(new Path(location), false);
  }

  @Override
  public void deletePrefix(String folder) {
    delete(new Path(folder), true);
  }

  private void delete(Path path, boolean recursive) {
    FileSystem fs = fileSystem(path);
    try {
      if (!fs.delete(path, recursive) && fs.exists(path)) {
        throw new IOException("The storage refused to delete " + path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to delete " + path, e);
    }
  }

  /** The files at any depth under a folder, listed as they are needed; none if it is missing. */
  @Override
  public Iterable<FileInfo> listPrefix(String folder) {
    Traverser<FileStatus> tree =
        Traverser.forTree(
            entry -> isSubfolder(entry) ? children(entry.getPath()) : Collections.emptyList());
    return Iterables.transform(
        Iterables.filter(tree.depthFirstPreOrder(children(new Path(folder))), FileStatus::isFile),
        file -> new FileInfo(file.getPath().toString(), file.getLen(), file.getModificationTime()));
  }

  /**
   * Whether a listing should descend into the entry. Hadoop reports a local symbolic link as a
   * folder, but its target may hold files that do not belong to the table.
   */
  private static boolean isSubfolder(FileStatus entry) {
    URI uri = entry.getPath().toUri();
    return entry.isDirectory()
        && !("file".equals(uri.getScheme()) && Files.isSymbolicLink(Paths.get(uri.getPath())));
  }

  private List<FileStatus> children(Path folder) {
    try {
      return Arrays.asList(fileSystem(folder).listStatus(folder));
    } catch (FileNotFoundException e) {
      return Collections.emptyList();
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to list " + folder, e);
    }
  }

  /** Does nothing: all tables share this object, and only its service may {@link #release} it. */
  @Override
  public void close() {}

  public void release() throws IOException {
    DoAsFileSystem.unregister(fileSystems);
    fileSystems.close();
  }
}
