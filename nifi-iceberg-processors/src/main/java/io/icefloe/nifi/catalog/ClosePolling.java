package io.icefloe.nifi.catalog;

import org.apache.hadoop.conf.Configuration;

/**
 * Shortens the wait for HDFS to close a file. The client polls the NameNode until a DataNode has
 * reported the last block. Hadoop's first pause is 400 ms, and a commit closes five files or more.
 */
final class ClosePolling {
  static final String FIRST_PAUSE = "dfs.client.block.write.locateFollowingBlock.initial.delay.ms";
  static final String RETRIES = "dfs.client.block.write.locateFollowingBlock.retries";

  private ClosePolling() {}

  /**
   * Starts with a shorter pause and allows more retries, unless the user has set either. The pauses
   * double, so the total wait is about the same as Hadoop's.
   */
  static void quicken(Configuration conf) {
    if (conf.get(FIRST_PAUSE) == null && conf.get(RETRIES) == null) {
      conf.setInt(FIRST_PAUSE, 25);
      conf.setInt(RETRIES, 9);
    }
  }
}
