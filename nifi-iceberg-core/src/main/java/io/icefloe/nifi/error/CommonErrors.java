package io.icefloe.nifi.error;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.util.List;

/** The failures that any catalog or storage can have. */
final class CommonErrors implements ErrorRules {
  @Override
  public List<ErrorRule> specific() {
    return ImmutableList.of(
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "AccessControlException|AccessDeniedException|AuthorizationException",
            "Permission denied|Read-only file system",
            "permission was denied (%s). Grant it to the catalog service's user, or change that user"
                + " with Kerberos User Service or Hadoop User Name."),
        ErrorRule.temporary(
            "\\w*QuotaExceededException",
            "No space left on device|Disk quota exceeded",
            "the storage is full (%s). Free some space or raise the quota."),
        ErrorRule.temporary(
            "UnknownHostException|UnresolvedAddressException",
            "",
            "a host name does not resolve (%s). Check its spelling in the catalog service, and DNS or"
                + " /etc/hosts on the NiFi nodes."),
        ErrorRule.temporary(
            "ServiceUnavailableException|ServiceFailureException|SocketException|SocketTimeoutException|ConnectException|ConnectTimeoutException",
            "Connection reset|Broken pipe",
            "the catalog or storage did not answer (%s). Check that it is up and that NiFi can reach it."),
        ErrorRule.temporary(
            "InterruptedException|InterruptedIOException|ClosedByInterruptException",
            "Filesystem closed",
            "the work was interrupted (%s). It starts again with the processor."),
        ErrorRule.temporary(
            "CommitFailedException",
            "",
            "another writer committed first (%s), so the work is tried again. If this"
                + " lasts, have the table's writers commit less often, as PutIceberg does with a"
                + " longer Max Batch Wait."),
        ErrorRule.permanent(
            ErrorCode.NOT_FOUND,
            "NoSuchTableException|NoSuchNamespaceException",
            "",
            "%s. Check the name."),
        ErrorRule.permanent(
            ErrorCode.DAMAGED,
            "NotFoundException|FileNotFoundException|NoSuchFileException",
            "",
            "a file is missing (%s). If its snapshot (table version) expired while it was"
                + " being read, raise Max Snapshot Age in MaintainIceberg. Otherwise restore the"
                + " file, or roll the table back with MaintainIceberg."),
        ErrorRule.permanent(
            ErrorCode.BAD_SETTING,
            "FileAlreadyExistsException|NotDirectoryException",
            "File name too long|Not a directory|Is a directory",
            "a path cannot be used (%s). Check the table's location and name."));
  }

  @Override
  public boolean isIoFailure(Throwable cause) {
    return cause instanceof IOException;
  }
}
