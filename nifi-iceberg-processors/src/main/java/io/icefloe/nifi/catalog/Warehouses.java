package io.icefloe.nifi.catalog;

import io.icefloe.nifi.error.Fault;
import java.io.File;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Turns a warehouse as typed into the location that tables will record. */
final class Warehouses {
  private Warehouses() {}

  static String location(String typed, Configuration conf) {
    Path path;
    try {
      path = new Path(typed);
    } catch (IllegalArgumentException e) {
      throw notAFolder();
    }
    URI uri = path.toUri();
    if (uri.getScheme() != null) {
      if (!path.isUriPathAbsolute() && uri.getAuthority() == null) {
        throw notAFolder();
      }
      if ("file".equals(uri.getScheme()) && uri.getAuthority() != null) {
        throw Fault.permanent("a local warehouse starts with three slashes: file:///data/tables.");
      }
      return path.toString();
    }
    if (typed.startsWith("~")) {
      throw Fault.permanent("NiFi does not expand ~ in the warehouse. Write the whole path.");
    }
    URI root = FileSystem.getDefaultUri(conf);
    return "file".equals(root.getScheme())
        ? new Path(new File(typed).getAbsolutePath()).toString()
        : path.makeQualified(root, new Path("/")).toString();
  }

  /** Does not repeat the text, which may be a URL with a password in it. */
  private static Fault notAFolder() {
    return Fault.permanent(
        "the warehouse is not a folder like /data/tables or hdfs://mycluster/warehouse.");
  }
}
