package io.icefloe.nifi.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.client.impl.DfsClientConf;
import org.junit.jupiter.api.Test;

class ClosePollingTest {
  private final Configuration conf = new Configuration(false);

  @Test
  void asksSoonerThanHadoopAndGivesUpNoEarlier() {
    DfsClientConf hadoop = new DfsClientConf(conf);

    ClosePolling.quicken(conf);

    DfsClientConf ours = new DfsClientConf(conf);
    assertThat(firstPause(ours)).isLessThan(firstPause(hadoop));
    assertThat(allPauses(ours)).isGreaterThanOrEqualTo(allPauses(hadoop));
  }

  @Test
  void leavesAClustersOwnPatienceAlone() {
    conf.setInt(ClosePolling.RETRIES, 7);
    long patience = allPauses(new DfsClientConf(conf));

    ClosePolling.quicken(conf);

    assertThat(allPauses(new DfsClientConf(conf))).isEqualTo(patience);
  }

  private static long firstPause(DfsClientConf client) {
    return client.getBlockWriteLocateFollowingInitialDelayMs();
  }

  private static long allPauses(DfsClientConf client) {
    return firstPause(client) * ((1L << client.getNumBlockWriteLocateFollowingRetry()) - 1);
  }
}
