package io.icefloe.nifi.io;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.error.Fault;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Helpers to read, write, list and delete whole files through any {@link FileIO}. */
public final class Storage {
  private static final Logger LOG = LoggerFactory.getLogger(Storage.class);
  private static final int LISTING_TRIES = 5;

  private Storage() {}

  /**
   * The folder for this bundle's own files under a table. Hive's and Spark's clean-ups skip names
   * that start with an underscore.
   */
  public static String ownFolder(Table table) {
    return LocationUtil.stripTrailingSlash(table.location()) + "/_nifi";
  }

  public static byte[] read(FileIO io, String path) {
    try (InputStream in = io.newInputFile(path).newStream()) {
      return ByteStreams.toByteArray(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void write(FileIO io, String path, byte[] content) {
    try (OutputStream out = io.newOutputFile(path).create()) {
      out.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Lists all files under a folder, or none if it is missing. The listing starts again if a
   * subfolder is deleted while it runs.
   */
  public static List<FileInfo> list(FileIO io, String folder) {
    for (int tries = 1; ; tries++) {
      try {
        return ImmutableList.copyOf(((SupportsPrefixOperations) io).listPrefix(folder + "/"));
      } catch (RuntimeException e) {
        if (!isMissing(e)) {
          throw e;
        }
        if (!io.newInputFile(folder).exists()) {
          return ImmutableList.of();
        }
        if (tries == LISTING_TRIES) {
          throw Fault.temporary(folder + " kept changing while it was being listed.", e);
        }
      }
    }
  }

  /**
   * Deletes files that nothing refers to. Failures are logged and not thrown, because a file that
   * is left behind is only an orphan.
   */
  public static void discard(FileIO io, Iterable<String> paths) {
    if (deleteInBulk(io, paths)) {
      return;
    }
    for (String path : paths) {
      try {
        io.deleteFile(path);
      } catch (RuntimeException e) {
        if (!isMissing(e)) {
          LOG.warn("Left {} for orphan removal: {}", path, e.toString());
        }
      }
    }
  }

  /**
   * Deletes the files with few requests, if the storage can. Returns false if it cannot or if any
   * is left; a bulk failure does not say which or why, so the caller goes on one file at a time.
   */
  public static boolean deleteInBulk(FileIO io, Iterable<String> paths) {
    if (!(io instanceof SupportsBulkOperations) || Iterables.isEmpty(paths)) {
      return false;
    }
    try {
      ((SupportsBulkOperations) io).deleteFiles(paths);
      return true;
    } catch (RuntimeException e) {
      LOG.debug("A bulk delete failed", e);
      return false;
    }
  }

  public static boolean isMissing(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .anyMatch(e -> e instanceof FileNotFoundException || e instanceof NotFoundException);
  }
}
