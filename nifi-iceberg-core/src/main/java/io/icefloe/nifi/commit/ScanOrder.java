package io.icefloe.nifi.commit;

import io.icefloe.nifi.choice.Choice;

/**
 * What an upsert does with changelog scans that come out of order. Only {@link #WARN} suits every
 * flow: one may drop scans, and scans that share no key are right in any order.
 */
public enum ScanOrder implements Choice {
  @Means("Applies scans as they arrive, and warns if one arrives after a later one.")
  WARN,
  @Means(
      "Applies scans as they arrive, but routes a scan to failure if it arrives after"
          + " a later one.")
  FAIL,
  @Means(
      "Leaves a scan in its queue until the ones before it are applied. Choose this"
          + " for a copy of a table that receives every scan.")
  WAIT
}
