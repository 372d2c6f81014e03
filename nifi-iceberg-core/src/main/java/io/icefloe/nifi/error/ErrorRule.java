package io.icefloe.nifi.error;

import com.google.common.base.Strings;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.thrift.TException;

/**
 * The failures of storage, metastore and Kerberos that are worth telling apart, the most specific
 * first.
 *
 * <p>Types are matched by name, since a server's exception arrives as text. Phrases are looked for
 * only in I/O and Thrift exceptions, where no user's row is quoted.
 */
enum ErrorRule {
  KERBEROS_REQUIRED(
      false,
      "",
      "SIMPLE authentication is not enabled",
      "the cluster demands Kerberos (%s). Set Kerberos User Service on the catalog service."),
  KERBEROS_ABSENT(
      false,
      "",
      "Server asks us to fall back to SIMPLE",
      "HDFS does not use Kerberos (%s). Clear Kerberos User Service, or add the property"
          + " ipc.client.fallback-to-simple-auth-allowed=true to the catalog service."),
  KERBEROS_PRINCIPAL(
      false,
      "",
      "Failed to specify server's Kerberos principal|Server has invalid Kerberos principal",
      "the NameNode's principal is not the expected one (%s). Add the cluster's hdfs-site.xml to"
          + " the catalog service, or set dfs.namenode.kerberos.principal on it."),
  KERBEROS_FAILED(
      true,
      "GSSException|SaslException|LoginException|KerberosLoginException|InvalidToken",
      "Client cannot authenticate via|GSS initiate failed",
      "Kerberos authentication failed (%s). An expired ticket is renewed by itself; if this lasts,"
          + " check the KDC, the clocks and the servers' principals."),
  DENIED(
      false,
      "AccessControlException|AccessDeniedException|AuthorizationException",
      "Permission denied|Read-only file system",
      "permission was denied (%s). Grant it to the catalog service's user, or change that user"
          + " with Kerberos User Service or Hadoop User Name."),
  FULL(
      true,
      "QuotaExceededException|[DN]SQuotaExceededException",
      "No space left on device|Disk quota exceeded",
      "the storage is full (%s). Free some space or raise the quota."),
  STANDBY(
      true,
      "StandbyException",
      "",
      "no NameNode is active (%s). Wait for the failover, and check that the catalog service knows"
          + " every NameNode of the nameservice."),
  SAFE_MODE(
      true,
      "SafeModeException|RetriableException",
      "Name node is in safe mode",
      "the NameNode is starting or in safe mode (%s). Wait, or see hdfs dfsadmin -safemode get."),
  DATANODES(
      true,
      "BlockMissingException|LeaseExpiredException|NotReplicatedYetException",
      "could only be (written|replicated) to|All datanodes .* are bad|Unable to close file"
          + "|Failed to replace a bad datanode|Unable to create new block"
          + "|Could not get block locations|Cannot obtain block length",
      "the DataNodes could not serve a block (%s). Check that they are up and that NiFi can reach"
          + " their data port."),
  UNKNOWN_HOST(
      true,
      "UnknownHostException|UnresolvedAddressException",
      "",
      "a host name does not resolve (%s). Check its spelling in the catalog service, and DNS or"
          + " /etc/hosts on the NiFi nodes."),
  UNREACHABLE(
      true,
      "SocketException|ConnectException|SocketTimeoutException|ConnectTimeoutException"
          + "|TTransportException|RuntimeMetaException",
      "End of File Exception between|Failed on local exception|Connection reset|Broken pipe",
      "the metastore or storage did not answer (%s). Check that it is up and that NiFi can reach"
          + " it."),
  METASTORE_DATABASE(
      true,
      "JDO\\w*Exception|SQL\\w*Exception|NucleusDataStoreException",
      "Unable to (update|select from|connect to) transaction database",
      "the metastore's database failed (%s). See the metastore's log."),
  INTERRUPTED(
      true,
      "InterruptedException|InterruptedIOException|ClosedByInterruptException",
      "Filesystem closed",
      "the work was interrupted (%s). It starts again with the processor."),
  CONTENTION(
      true,
      "CommitFailedException",
      "",
      "another writer committed first (%s). If this lasts, commit less often or in larger batches."),
  COLUMN_TYPES(
      false,
      "",
      "have types incompatible with the existing columns",
      "the metastore refused the new columns (%s). Set"
          + " hive.metastore.disallow.incompatible.col.type.changes=false on the metastore."),
  MISSING_FILE(
      false,
      "NotFoundException|FileNotFoundException|NoSuchFileException",
      "",
      "a file is missing (%s). If its snapshot expired while it was being read, keep snapshots"
          + " longer; otherwise restore the file, or roll the table back.");

  private final boolean temporary;
  private final Pattern types;
  private final Pattern phrases;
  private final String wording;

  ErrorRule(boolean temporary, String types, String phrases, String wording) {
    this.temporary = temporary;
    this.types = anyOf(types, "\\b(%s)\\b");
    this.phrases = anyOf(phrases, "%s");
    this.wording = wording;
  }

  private static Pattern anyOf(String alternatives, String frame) {
    return Pattern.compile(alternatives.isEmpty() ? "(?!)" : frame.replace("%s", alternatives));
  }

  boolean showsIn(Throwable cause) {
    for (Class<?> type = cause.getClass(); type != null; type = type.getSuperclass()) {
      if (types.matcher(type.getSimpleName()).matches()) {
        return true;
      }
    }
    String message = Strings.nullToEmpty(cause.getMessage());
    if (cause instanceof RemoteException
        && types.matcher(((RemoteException) cause).getClassName()).find()) {
      return true;
    }
    if (cause instanceof MetaException && types.matcher(message).find()) {
      return true;
    }
    return (cause instanceof IOException || cause instanceof TException)
        && phrases.matcher(message).find();
  }

  Fault fault(String detail, Throwable thrown) {
    String message = wording.replace("%s", detail);
    return temporary ? Fault.temporary(message, thrown) : Fault.permanent(message, thrown);
  }
}
