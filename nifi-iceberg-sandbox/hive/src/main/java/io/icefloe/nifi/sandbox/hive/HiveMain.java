package io.icefloe.nifi.sandbox.hive;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Hive's query engine, without a server or a cluster. Each row is printed after the word {@code
 * row}.
 */
public final class HiveMain {
  private HiveMain() {}

  /** Takes the metastore's URI, and then queries that need no more than a scan. */
  public static void main(String[] args) throws IOException {
    HiveConf conf = new HiveConf();
    conf.set("hive.metastore.uris", args[0]);
    conf.set("hive.exec.scratchdir", new File("scratch").getAbsolutePath());
    conf.set("hive.cbo.enable", "false");
    SessionState.start(conf);
    for (String query : Arrays.copyOfRange(args, 1, args.length)) {
      Driver driver = new Driver(conf);
      CommandProcessorResponse response = driver.run(query);
      if (response.getResponseCode() != 0) {
        throw new IOException(response.getErrorMessage(), response.getException());
      }
      List<String> rows = new ArrayList<>();
      while (driver.getResults(rows)) {
        rows.forEach(row -> System.out.println("row " + row));
        rows.clear();
      }
    }
    System.exit(0);
  }
}
