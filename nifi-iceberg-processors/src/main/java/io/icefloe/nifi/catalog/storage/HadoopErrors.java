package io.icefloe.nifi.catalog.storage;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.ErrorRule;
import io.icefloe.nifi.error.ErrorRules;
import java.util.List;
import org.apache.hadoop.ipc.RemoteException;

/** The failures of HDFS, of Kerberos, and of Hadoop's other file systems. */
public final class HadoopErrors implements ErrorRules {
  @Override
  public List<ErrorRule> specific() {
    return ImmutableList.of(
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "",
            "SIMPLE authentication is not enabled",
            "the cluster demands Kerberos (%s). Set Kerberos User Service on the catalog service."),
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "",
            "Server asks us to fall back to SIMPLE",
            "HDFS does not use Kerberos (%s). Clear Kerberos User Service, or add the property"
                + " ipc.client.fallback-to-simple-auth-allowed=true to the catalog service."),
        ErrorRule.permanent(
            ErrorCode.ACCESS_DENIED,
            "",
            "Failed to specify server's Kerberos principal|Server has invalid Kerberos principal",
            "the NameNode's principal is not the expected one (%s). Add the cluster's hdfs-site.xml to"
                + " the catalog service, or set dfs.namenode.kerberos.principal on it."),
        ErrorRule.temporary(
            "GSSException|SaslException|LoginException|KerberosLoginException|InvalidToken",
            "Client cannot authenticate via|GSS initiate failed",
            "Kerberos authentication failed (%s). An expired ticket is renewed by itself; if this lasts,"
                + " check the KDC, the clocks and the servers' principals."),
        ErrorRule.temporary(
            "StandbyException",
            "",
            "no NameNode is active (%s). Wait for the failover, and check that the catalog service knows"
                + " every NameNode of the nameservice."),
        ErrorRule.temporary(
            "SafeModeException|RetriableException",
            "Name node is in safe mode",
            "the NameNode is starting or in safe mode (%s). Wait, or see hdfs dfsadmin -safemode get."),
        ErrorRule.temporary(
            "BlockMissingException|LeaseExpiredException|NotReplicatedYetException",
            "could only be (written|replicated) to|All datanodes .* are bad|Unable to close file"
                + "|Failed to replace a bad datanode|Unable to create new block"
                + "|Could not get block locations|Cannot obtain block length",
            "the DataNodes could not serve a block (%s). Check that they are up and that NiFi can reach"
                + " their data port."));
  }

  @Override
  public List<ErrorRule> general() {
    return ImmutableList.of(
        ErrorRule.temporary(
            "",
            "End of File Exception between|Failed on local exception",
            "the storage did not answer (%s). Check that it is up and that NiFi can reach it."),
        ErrorRule.permanent(
            ErrorCode.DAMAGED,
            "ChecksumException",
            "",
            "a file fails its checksum (%s). Restore it, or roll the table back."),
        ErrorRule.permanent(
            ErrorCode.BAD_SETTING,
            "UnsupportedFileSystemException|ParentNotDirectoryException|PathComponentTooLongException|InvalidPathException",
            "Mkdirs failed|Incomplete HDFS URI",
            "a path cannot be used (%s). Check the table's location and name."));
  }

  @Override
  public String remoteType(Throwable cause) {
    return cause instanceof RemoteException ? ((RemoteException) cause).getClassName() : "";
  }
}
