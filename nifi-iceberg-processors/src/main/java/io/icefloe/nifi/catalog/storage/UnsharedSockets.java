package io.icefloe.nifi.catalog.storage;

import org.apache.hadoop.net.StandardSocketFactory;

/**
 * Keeps each service's RPC settings its own. Hadoop shares one RPC client among all equal socket
 * factories, configured by whoever came first; these are equal only to themselves.
 */
public final class UnsharedSockets extends StandardSocketFactory {
  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
