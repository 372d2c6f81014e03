package io.icefloe.nifi.commit;

import io.icefloe.nifi.choice.Choice;

/**
 * What an upsert does with changelog scans that come out of order. Only {@link #WARN} suits every
 * flow: one may drop scans, and scans that share no key are right in any order.
 */
public enum ScanOrder implements Choice {
  @Means("Applies scans as they come, with a warning for one that comes after a later one.")
  WARN,
  @Means("Applies scans as they come, but routes one that comes after a later one to failure.")
  FAIL,
  @Means(
      "Leaves a scan in its queue until the ones before it are applied. Choose this for a replica"
          + " that receives every scan.")
  WAIT
}
