package io.icefloe.nifi.catalog.storage;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Passes each call to one service's file systems, as that service's user.
 *
 * <p>Iceberg's ORC code uses the file system that it is handed, but its Parquet code looks one up
 * again from a configuration, on whatever thread it runs. So the only configuration that leaves
 * this package is a small one, without secrets, in which the scheme resolves to this class.
 */
public final class DoAsFileSystem extends FileSystem {
  private static final String OWNER = "io.icefloe.storage";
  private static final Map<String, FileSystemCache> OWNERS = new ConcurrentHashMap<>();

  private URI uri = URI.create("file:///");

  static void register(FileSystemCache fileSystems) {
    OWNERS.put(fileSystems.id(), fileSystems);
  }

  static void unregister(FileSystemCache fileSystems) {
    OWNERS.remove(fileSystems.id());
  }

  static DoAsFileSystem of(FileSystemCache fileSystems, String scheme) {
    Configuration conf = new Configuration(false);
    conf.setClassLoader(DoAsFileSystem.class.getClassLoader());
    conf.set(OWNER, fileSystems.id());
    conf.set(FS_DEFAULT_NAME_KEY, scheme + ":///");
    conf.set("fs." + scheme + ".impl", DoAsFileSystem.class.getName());
    conf.setBoolean("fs." + scheme + ".impl.disable.cache", true);
    conf.setInt("io.file.buffer.size", 64 * 1024);
    DoAsFileSystem fs = new DoAsFileSystem();
    fs.initialize(getDefaultUri(conf), conf);
    return fs;
  }

  @Override
  public void initialize(URI name, Configuration conf) {
    setConf(conf);
    uri = getDefaultUri(conf);
  }

  private FileSystemCache fileSystems() {
    FileSystemCache fileSystems = OWNERS.get(getConf().get(OWNER));
    if (fileSystems == null) {
      throw DoAsFileIO.disabled();
    }
    return fileSystems;
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  public String getScheme() {
    return uri.getScheme();
  }

  @Override
  public Path makeQualified(Path path) {
    return path;
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return fileSystems().doAs(path, fs -> fs.open(path, bufferSize));
  }

  @Override
  public FSDataOutputStream create(
      Path path, boolean overwrite, int buffer, short copies, long block, Progressable progress)
      throws IOException {
    return fileSystems()
        .doAs(path, fs -> fs.create(path, overwrite, buffer, copies, block, progress));
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short copies,
      long block,
      Progressable progress)
      throws IOException {
    return fileSystems()
        .doAs(path, fs -> fs.create(path, permission, overwrite, buffer, copies, block, progress));
  }

  @Override
  public FSDataOutputStream append(Path path, int buffer, Progressable progress) {
    throw new UnsupportedOperationException("Iceberg's files never change");
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return fileSystems().doAs(from, fs -> fs.rename(from, to));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return fileSystems().doAs(path, fs -> fs.delete(path, recursive));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return fileSystems().doAs(path, fs -> fs.listStatus(path));
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return fileSystems().doAs(path, fs -> fs.getFileStatus(path));
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    return fileSystems().doAs(path, fs -> fs.mkdirs(path));
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    return fileSystems().doAs(path, fs -> fs.mkdirs(path, permission));
  }

  @Override
  public long getDefaultBlockSize(Path path) {
    return fileSystems().of(path).getDefaultBlockSize(path);
  }

  @Override
  public short getDefaultReplication(Path path) {
    return fileSystems().of(path).getDefaultReplication(path);
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(uri);
  }

  @Override
  public void setWorkingDirectory(Path path) {
    throw new UnsupportedOperationException("Iceberg's paths are absolute");
  }
}
