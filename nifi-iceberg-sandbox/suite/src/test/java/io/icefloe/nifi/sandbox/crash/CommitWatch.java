package io.icefloe.nifi.sandbox.crash;

import java.time.Duration;
import java.time.Instant;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.TException;

/** Sees a catalog's commits as soon as they are made. */
interface CommitWatch extends AutoCloseable {
  Duration PATIENCE = Duration.ofMinutes(5);

  String metadataLocation(TableIdentifier table) throws TException;

  /** Each commit writes a metadata file whose name starts with the next number. */
  default int version(TableIdentifier table) throws TException {
    return Integer.parseInt(metadataLocation(table).replaceFirst(".*/(\\d+)-[^/]*", "$1"));
  }

  /** Polls without a pause: NiFi records its side of a commit within milliseconds. */
  default void awaitVersion(TableIdentifier table, int version) throws TException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (version(table) < version) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException(table + " never reached version " + version);
      }
    }
  }

  default boolean holdsLock() throws TException {
    return false;
  }

  @Override
  default void close() {}
}
