package io.icefloe.nifi.sandbox.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NNConf;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NSConf;
import org.apache.hadoop.hdfs.server.namenode.EditLogFileOutputStream;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The nameservice mycluster: two NameNodes and a DataNode, set up by server-site.xml in the working
 * folder. It takes one command for each connection to its control port, and answers when done.
 */
public final class HdfsMain {
  private final MiniDFSCluster cluster;
  private int active;

  private HdfsMain(MiniDFSCluster cluster) {
    this.cluster = cluster;
  }

  /** Takes the control port, then the two NameNodes' ports. */
  public static void main(String[] args) throws IOException {
    Configuration conf = new HdfsConfiguration();
    conf.addResource(new Path(new File("server-site.xml").getAbsolutePath()));
    UserGroupInformation.setConfiguration(conf);
    EditLogFileOutputStream.setShouldSkipFsyncForTesting(true);
    NSConf nameservice =
        new NSConf("mycluster")
            .addNN(new NNConf("nn1").setIpcPort(Integer.parseInt(args[1])))
            .addNN(new NNConf("nn2").setIpcPort(Integer.parseInt(args[2])));
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, new File("dfs").getAbsoluteFile())
            .nnTopology(new MiniDFSNNTopology().addNameservice(nameservice))
            .build();
    cluster.transitionToActive(0);
    Path warehouse = new Path("/warehouse");
    cluster.getFileSystem(0).mkdirs(warehouse);
    cluster.getFileSystem(0).setPermission(warehouse, FsPermission.getDirDefault());
    new HdfsMain(cluster).obey(Integer.parseInt(args[0]));
  }

  private void obey(int port) throws IOException {
    try (ServerSocket control = new ServerSocket(port, 0, InetAddress.getLoopbackAddress())) {
      while (true) {
        try (Socket caller = control.accept()) {
          String command = new String(caller.getInputStream().readAllBytes(), UTF_8);
          if (!command.isEmpty()) {
            run(command);
            caller.getOutputStream().write(1);
          }
        }
      }
    }
  }

  private void run(String command) throws IOException {
    switch (command) {
      case "stop-active" -> cluster.shutdownNameNode(active);
      case "promote-standby" -> {
        active = 1 - active;
        cluster.transitionToActive(active);
      }
      case "restart-standby" -> cluster.restartNameNode(1 - active, true);
      default -> throw new IllegalArgumentException(command);
    }
  }
}
