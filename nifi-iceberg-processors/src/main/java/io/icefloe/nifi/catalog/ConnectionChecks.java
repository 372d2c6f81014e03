package io.icefloe.nifi.catalog;

import io.icefloe.nifi.catalog.s3.S3Store;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.verify.Checklist;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.catalog.Namespace;

/** The steps of Verify that several catalog services have. None of them changes anything. */
final class ConnectionChecks {
  private static final int NAMESPACES_SHOWN = 20;
  static final int TIMEOUT_MILLIS = 10_000;

  private ConnectionChecks() {}

  /** Shortens the HDFS timeouts and retries, because a user is waiting for Verify to finish. */
  static void shortenTimeouts(Configuration conf) {
    for (String key : new String[] {"ipc.client.rpc-timeout.ms", "ipc.client.connect.timeout"}) {
      int millis = conf.getInt(key, 0);
      conf.setInt(key, millis > 0 ? Math.min(millis, TIMEOUT_MILLIS) : TIMEOUT_MILLIS);
    }
    conf.setInt("ipc.client.connect.max.retries", 0);
    conf.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    conf.setInt("dfs.client.failover.max.attempts", 4);
    conf.setInt("dfs.client.failover.sleep.max.millis", 200);
  }

  static boolean login(CatalogConnection connection, Checklist checklist) {
    return checklist.step(
        "Login",
        () -> {
          String name = connection.hadoopUser().user().getUserName();
          return HadoopSettings.usesKerberos(connection.conf())
              ? "Logged in to Kerberos as " + name + "."
              : "Acting as " + name + ", without Kerberos.";
        });
  }

  static String warehouse(CatalogConnection connection, String location) throws IOException {
    S3Store s3 = connection.s3();
    if (s3 != null && S3Store.serves(location)) {
      return s3.checkFolder(location);
    }
    Path path = new Path(location);
    try {
      if (!connection.hadoop().fileSystem(path).getFileStatus(path).isDirectory()) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING, "the warehouse " + location + " is a file. Name a folder.");
      }
      return "The folder " + location + " exists.";
    } catch (FileNotFoundException e) {
      return "The storage answers, but "
          + location
          + " does not exist. The first table creates it.";
    }
  }

  static String namespaces(List<Namespace> found) {
    if (found.isEmpty()) {
      return "There are no namespaces yet.";
    }
    return found.stream()
        .map(Namespace::toString)
        .sorted()
        .limit(NAMESPACES_SHOWN)
        .collect(
            Collectors.joining(
                ", ",
                "Found " + found.size() + ": ",
                found.size() > NAMESPACES_SHOWN ? ", and more." : "."));
  }
}
