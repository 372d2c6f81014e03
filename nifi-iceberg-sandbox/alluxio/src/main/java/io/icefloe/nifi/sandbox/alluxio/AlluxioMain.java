package io.icefloe.nifi.sandbox.alluxio;

import alluxio.conf.Configuration;
import alluxio.conf.PropertyKey;
import alluxio.master.LocalAlluxioCluster;

/** An Alluxio master and worker that write every file through to a folder. */
public final class AlluxioMain {
  private AlluxioMain() {}

  /** Takes the master's port and that folder. Prints {@code ready} once the worker has joined. */
  public static void main(String[] args) throws Exception {
    LocalAlluxioCluster cluster = new LocalAlluxioCluster(1, false);
    cluster.initConfiguration("sandbox");
    Configuration.set(PropertyKey.MASTER_RPC_PORT, Integer.parseInt(args[0]));
    Configuration.set(PropertyKey.MASTER_MOUNT_TABLE_ROOT_UFS, args[1]);
    Configuration.set(PropertyKey.MASTER_UPDATE_CHECK_ENABLED, false);
    cluster.start();
    System.out.println("ready");
    Thread.currentThread().join();
  }
}
