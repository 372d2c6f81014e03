package io.icefloe.nifi.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import javax.security.sasl.SaslException;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.apache.hadoop.hdfs.protocol.DSQuotaExceededException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The common rules, together with those that HDFS and the metastore bring. */
class ErrorRulesTest {
  static List<Arguments> temporary() {
    return List.of(
        arguments(new ConnectException("Connection refused"), "did not answer"),
        arguments(new EOFException("End of File Exception between local host"), "did not answer"),
        arguments(remote("ipc.StandbyException", "READ is not supported"), "no NameNode is active"),
        arguments(remote("hdfs.server.namenode.SafeModeException", "Cannot create"), "safe mode"),
        arguments(new BlockMissingException("f", "Could not obtain block", 0), "DataNodes"),
        arguments(new DSQuotaExceededException(1, 2), "storage is full"),
        arguments(new IOException("No space left on device"), "storage is full"),
        arguments(new SaslException("GSS initiate failed"), "expired ticket"),
        arguments(new AccessControlException("Client cannot authenticate via:[KERBEROS]"), "KDC"),
        arguments(
            new MetaException("Got exception: java.net.ConnectException x"), "did not answer"),
        arguments(new MetaException("javax.jdo.JDODataStoreException: x"), "metastore's database"),
        arguments(
            new IOException("503 Slow Down"), "storage or catalog failed (Failed to read f: 503"),
        arguments(new IOException("503", new RuntimeException("Slow Down")), "tried again"),
        arguments(new ServiceUnavailableException("503"), "did not answer"),
        arguments(new InterruptedException(), "interrupted"),
        arguments(new CommitFailedException("stale"), "another writer committed first"),
        arguments(
            new CommitStateUnknownException(Fault.permanent(ErrorCode.BAD_SETTING, "no")),
            "not yet known"));
  }

  static List<Arguments> permanent() {
    return List.of(
        arguments(new AccessControlException("Permission denied: user=bob"), "user=bob"),
        arguments(new AccessDeniedException("/data"), "permission was denied"),
        arguments(new FileNotFoundException("/data (Permission denied)"), "permission was denied"),
        arguments(
            new AccessControlException("SIMPLE authentication is not enabled"),
            "Set Kerberos User Service"),
        arguments(new NotFoundException("No such file: /t/a.parquet"), "/t/a.parquet"),
        arguments(new EOFException(), "Failed to read f: the data ends too early"),
        arguments(new OutOfMemoryError("Java heap space"), "ran out of memory (Java heap space)"),
        arguments(new NoClassDefFoundError("org/example/Codec"), "a library that this work needs"),
        arguments(new ExceptionInInitializerError(new ConnectException()), "a library"),
        arguments(
            new IOException("Bad row", new IllegalStateException("defect")), "See the NiFi log"),
        arguments(new UnsupportedFileSystemException("No FileSystem for scheme"), "cannot be used"),
        arguments(new IOException("Incomplete HDFS URI, no host: hdfs:///w"), "cannot be used"),
        arguments(new ChecksumException("at 512", 512), "fails its checksum"),
        arguments(new StackOverflowError(), "internal error stopped the work (stack overflow)"),
        arguments(new NullPointerException("\"java.util.Map.get()\" is null"), "(null pointer)"),
        arguments(new IllegalArgumentException("a row says Connection reset"), "See the NiFi log"));
  }

  private static RemoteException remote(String type, String message) {
    return new RemoteException("org.apache.hadoop." + type, message);
  }

  private static Fault diagnose(Throwable cause) {
    return Fault.of(new RuntimeException("Failed to read f", cause));
  }

  @ParameterizedTest
  @MethodSource("temporary")
  void waitsOutWhatARetryCanCure(Throwable cause, String words) {
    assertThat(diagnose(cause)).hasMessageContaining(words).matches(Fault::isTemporary);
  }

  @ParameterizedTest
  @MethodSource("permanent")
  void givesUpOnTheRest(Throwable cause, String words) {
    assertThat(diagnose(cause)).hasMessageContaining(words).matches(fault -> !fault.isTemporary());
  }

  @ParameterizedTest
  @MethodSource({"temporary", "permanent"})
  void namesNoClass(Throwable cause) {
    for (Throwable thrown : List.of(cause, new RuntimeException(cause))) {
      assertThat(Fault.of(thrown).getMessage())
          .doesNotContainPattern("\\w(Exception|Error)\\b|java[x.]|org[./]");
    }
  }

  @Test
  void leavesOutAServersStackTrace() {
    var denied = new AccessControlException("Permission denied: user=bob\n\tat Server.run(S.java)");

    assertThat(diagnose(denied)).hasMessageContaining("user=bob). Grant it");
  }
}
