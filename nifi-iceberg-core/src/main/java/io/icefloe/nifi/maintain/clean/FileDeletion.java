package io.icefloe.nifi.maintain.clean;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import java.util.Collection;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports and deletes files that nothing needs. */
final class FileDeletion {
  private static final Logger LOG = LoggerFactory.getLogger(FileDeletion.class);
  private static final int MOST_LISTED = 1000;

  private FileDeletion() {}

  static long bytes(Collection<FileInfo> files) {
    return files.stream().mapToLong(FileInfo::size).sum();
  }

  static void list(Collection<FileInfo> files, ObjectNode report) {
    ArrayNode paths = report.putArray("paths");
    files.stream().map(FileInfo::location).sorted().limit(MOST_LISTED).forEach(paths::add);
  }

  /**
   * Deletes the partition folders that these deleted files have left empty, as their names hold
   * values of rows. {@code deleteFile} is not recursive, so it fails on a folder that is in use,
   * even if a writer has only just put a file there.
   */
  static void deleteEmptiedFolders(FileIO io, Collection<FileInfo> deleted) {
    // In reverse order, a folder comes before the one that it is in.
    Set<String> folders = new TreeSet<>(Comparator.reverseOrder());
    for (FileInfo file : deleted) {
      String folder = StringUtils.substringBeforeLast(file.location(), "/");
      while (StringUtils.substringAfterLast(folder, "/").contains("=") && folders.add(folder)) {
        folder = StringUtils.substringBeforeLast(folder, "/");
      }
    }
    if (Storage.deleteInBulk(io, folders)) {
      return;
    }
    for (String folder : folders) {
      try {
        io.deleteFile(folder);
      } catch (RuntimeException e) {
        LOG.debug("Left the folder {}", folder, e);
      }
    }
  }

  /** Tries every file unless the storage is down, and then throws if any is left. */
  static void delete(FileIO io, Iterable<FileInfo> files, Runnable cancelCheck) {
    cancelCheck.run();
    if (Storage.deleteInBulk(io, Iterables.transform(files, FileInfo::location))) {
      return;
    }
    Fault first = null;

    int left = 0;
    for (FileInfo file : files) {
      cancelCheck.run();
      try {
        io.deleteFile(file.location());
      } catch (RuntimeException e) {
        Fault fault = Fault.of(e);
        if (Storage.isMissing(e)) {
          continue;
        } else if (fault.isTemporary()) {
          throw fault;
        }
        first = first == null ? fault : first;
        left++;
      }
    }
    if (first != null) {
      throw Fault.permanent(
          ErrorCode.ACCESS_DENIED,
          String.format(
              "%d unneeded files could not be deleted; the table is unharmed, and"
                  + " MaintainIceberg's operation Remove orphans will try them again. The first"
                  + " cause: %s",
              left, first.getMessage()),
          first);
    }
  }
}
