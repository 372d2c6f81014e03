package io.icefloe.nifi.convert;

import com.google.common.base.Throwables;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;

/** Tells an outage from the other failures of a Record Reader or Writer, which no retry cures. */
public final class SchemaRegistries {
  private SchemaRegistries() {}

  /**
   * The only server that a reader or writer calls is its schema registry, so any network failure is
   * that.
   */
  public static boolean didNotAnswer(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .anyMatch(
            cause ->
                cause instanceof SocketException
                    || cause instanceof InterruptedIOException
                    || cause instanceof UnknownHostException);
  }
}
