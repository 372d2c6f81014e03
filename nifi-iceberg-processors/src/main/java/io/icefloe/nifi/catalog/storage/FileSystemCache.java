package io.icefloe.nifi.catalog.storage;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.iceberg.io.CloseableGroup;

/** The file systems that one service has opened, which no other service shares. */
final class FileSystemCache implements Closeable {

  /** Something done with a file system. */
  interface Call<T> {
    T on(FileSystem fs) throws IOException;
  }

  /** Hadoop has drivers for these, but they need libraries that the bundle leaves out. */
  private static final ImmutableSet<String> INCOMPLETE_DRIVERS =
      ImmutableSet.of("webhdfs", "swebhdfs", "sftp");

  private final String id = UUID.randomUUID().toString();
  private final Configuration conf;
  private final HadoopUser user;
  private final URI defaultRoot;
  private final Map<URI, FileSystem> open = new HashMap<>();
  private boolean closed;

  FileSystemCache(Configuration conf, HadoopUser user) {
    this.conf = conf;
    this.user = user;
    this.defaultRoot = FileSystem.getDefaultUri(conf).resolve("/");
  }

  String id() {
    return id;
  }

  <T> T doAs(Path path, Call<T> call) throws IOException {
    FileSystem fs = of(path);
    return fs instanceof LocalFiles ? call.on(fs) : act(() -> call.on(fs));
  }

  /**
   * Drivers from Additional Libraries look for their own parts through the thread's class loader.
   */
  private <T> T act(PrivilegedExceptionAction<T> action) throws IOException {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(conf.getClassLoader());
    try {
      return user.act(action);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** The scheme and authority of {@code path}, which may leave out the default ones. */
  URI root(Path path) {
    URI uri = path.toUri();
    boolean isDefault =
        uri.getScheme() == null
            || (uri.getAuthority() == null && uri.getScheme().equals(defaultRoot.getScheme()));
    return isDefault ? defaultRoot : uri.resolve("/");
  }

  synchronized FileSystem of(Path path) {
    if (closed) {
      throw DoAsFileIO.disabled();
    }
    return open.computeIfAbsent(root(path), this::newFileSystem);
  }

  private FileSystem newFileSystem(URI root) {
    if (INCOMPLETE_DRIVERS.contains(root.getScheme())) {
      throw explain(root, new UnsupportedFileSystemException("its client library is not bundled"));
    }
    try {
      return act(() -> FileSystem.newInstance(root, conf));
    } catch (IOException | RuntimeException e) {
      throw explain(root, e);
    } catch (LinkageError e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the driver for %s:// storage lacks a class or does not suit this Java (%s). Check the jars in Additional Libraries.",
              root.getScheme(), Fault.describe(e)),
          e);
    }
  }

  private Fault explain(URI root, Exception e) {
    Throwable cause = Throwables.getRootCause(e);
    if (cause instanceof UnsupportedFileSystemException
        || cause instanceof ClassNotFoundException) {
      return Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "there is no driver for %s:// storage (%s). This bundle reads and writes hdfs:// and local files, S3 if the catalog service has a Storage Service, and other storage whose driver is in its Additional Libraries.",
              root.getScheme(), cause.getMessage()),
          e);
    }
    // A name with a port or a domain is a host, which DNS may resolve later. A bare name is more
    // likely an HDFS nameservice that has not been configured.
    if (cause instanceof UnknownHostException
        && root.getAuthority() != null
        && root.getAuthority().matches("[^.:]+")
        && !conf.getTrimmedStringCollection("dfs.nameservices").contains(root.getAuthority())) {
      return Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "\"%1$s\" is neither a host nor a nameservice that the catalog service knows. Set HDFS"
                  + " Nameservice to %1$s and list its HDFS NameNodes, or add hdfs-site.xml to"
                  + " Hadoop Configuration Resources.",
              root.getAuthority()),
          e);
    }
    return Fault.of(e);
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    CloseableGroup all = new CloseableGroup();
    all.setSuppressCloseFailure(true);
    open.values().forEach(all::addCloseable);
    open.clear();
    all.close();
  }
}
