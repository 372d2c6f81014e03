package io.icefloe.nifi.catalog;

import io.icefloe.nifi.catalog.s3.S3Store;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.File;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Turns a warehouse as typed into the location that tables will record. */
final class Warehouses {
  /** The object stores whose Hadoop drivers rename by copying, or over an existing file. */
  private static final Pattern OBJECT_STORES =
      Pattern.compile("(?i)(s3[an]?|gs|oss|cosn?|obs|wasbs?|swift):");

  private Warehouses() {}

  /** Throws if two writers could both rename a file to one name there, and one commit be lost. */
  static void requireAtomicRename(String location) {
    Matcher scheme = OBJECT_STORES.matcher(location);
    if (scheme.lookingAt()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "this catalog commits by renaming a file, which "
              + scheme.group()
              + "// storage cannot do atomically, so one writer could erase another's rows. Use another catalog service, such as HiveCatalogService, for tables there.");
    }
  }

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
      if (S3Store.serves(typed) && StringUtils.contains(uri.getAuthority(), '@')) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "the warehouse has keys in it. Set them on an S3StorageService.");
      }
      if ("file".equals(uri.getScheme()) && uri.getAuthority() != null) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "a local warehouse starts with three slashes: file:///data/tables.");
      }
      return path.toString();
    }
    if (typed.startsWith("~")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "NiFi does not expand ~ in the warehouse. Write the whole path.");
    }
    URI root = FileSystem.getDefaultUri(conf);
    return "file".equals(root.getScheme())
        ? new Path(new File(typed).getAbsolutePath()).toString()
        : path.makeQualified(root, new Path("/")).toString();
  }

  /** Does not repeat the text, which may be a URL with a password in it. */
  private static Fault notAFolder() {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        "the warehouse is not a folder like /data/tables or hdfs://mycluster/warehouse.");
  }
}
