package io.icefloe.nifi.catalog;

import org.apache.hadoop.conf.Configuration;

/**
 * Closing an HDFS file polls the NameNode until a DataNode has reported the last block. Hadoop's
 * first pause is 400 ms, and a commit closes five files or more.
 */
final class ClosePolling {
  static final String FIRST_PAUSE = "dfs.client.block.write.locateFollowingBlock.initial.delay.ms";
  static final String RETRIES = "dfs.client.block.write.locateFollowingBlock.retries";

  private ClosePolling() {}

  /** Pauses double, so this waits as long in all as Hadoop would, unless a user chose otherwise. */
  static void quicken(Configuration conf) {
    if (conf.get(FIRST_PAUSE) == null && conf.get(RETRIES) == null) {
      conf.setInt(FIRST_PAUSE, 25);
      conf.setInt(RETRIES, 9);
    }
  }
}
