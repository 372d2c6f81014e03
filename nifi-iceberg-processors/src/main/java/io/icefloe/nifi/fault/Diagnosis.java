package io.icefloe.nifi.fault;

import com.google.common.base.Throwables;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.hive.RuntimeMetaException;
import org.apache.thrift.transport.TTransportException;

/** Tells from a library's exception whether a retry can cure it, and words it for the user. */
final class Diagnosis {
  private Diagnosis() {}

  static Fault of(Throwable thrown) {
    List<Throwable> chain = Throwables.getCausalChain(thrown);
    for (Throwable cause : chain) {
      if (cause instanceof Fault) {
        return (Fault) cause;
      }
    }
    String detail = Throwables.getRootCause(thrown).toString();
    if (chain.stream().anyMatch(Diagnosis::isOutage)) {
      return Fault.temporary("the metastore or storage did not answer (" + detail + ").", thrown);
    }
    if (thrown instanceof CommitFailedException) {
      return Fault.temporary("another writer committed first (" + detail + ").", thrown);
    }
    return Fault.permanent(detail + ". See the NiFi log for the details.", thrown);
  }

  private static boolean isOutage(Throwable cause) {
    return cause instanceof SocketException
        || cause instanceof InterruptedIOException
        || cause instanceof UnknownHostException
        || cause instanceof TTransportException
        || cause instanceof RuntimeMetaException;
  }
}
