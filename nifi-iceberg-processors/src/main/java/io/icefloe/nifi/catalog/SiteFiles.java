package io.icefloe.nifi.catalog;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.File;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.Location;
import javax.xml.stream.XMLStreamException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Reads Hadoop's and Hive's site XML files. */
final class SiteFiles {
  private SiteFiles() {}

  /** The settings in a list of files and folders. Later files win. */
  static Map<String, String> read(String list) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String name : Splitter.onPattern("[,\\n]").trimResults().omitEmptyStrings().split(list)) {
      for (File file : filesAt(new File(name))) {
        settings.putAll(parse(file));
      }
    }
    return settings;
  }

  private static List<File> filesAt(File place) {
    File[] inside = place.listFiles((folder, name) -> name.endsWith("-site.xml"));
    if (inside == null) {
      return ImmutableList.of(place);
    }
    if (inside.length == 0) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the folder "
              + place
              + " holds no *-site.xml file. In Hadoop Configuration Resources, name the files themselves, such as core-site.xml.");
    }
    return ImmutableList.sortedCopyOf(Arrays.asList(inside));
  }

  private static Map<String, String> parse(File file) {
    if (!file.isFile() || !file.canRead()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the site file %s %s. Copy it to that path on every NiFi node, readable by the user"
                  + " %s.",
              file,
              file.exists() ? "cannot be read" : "does not exist",
              System.getProperty("user.name")));
    }
    Configuration site = new Configuration(false);
    site.addResource(new Path(file.getAbsolutePath()));
    Map<String, String> settings = new LinkedHashMap<>();
    try {
      site.forEach(entry -> settings.put(entry.getKey(), entry.getValue()));
    } catch (RuntimeException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the site file %s is not Hadoop configuration XML (%s). Copy it from the cluster"
                  + " again.",
              file, flaw(Throwables.getRootCause(e))));
    }
    return settings;
  }

  /**
   * Describes a parse error by its line number. The parser's own message quotes the text, which may
   * be a password with an unescaped ampersand.
   */
  private static String flaw(Throwable cause) {
    if (cause instanceof XMLStreamException) {
      Location place = ((XMLStreamException) cause).getLocation();
      return place == null ? "it is malformed" : "see line " + place.getLineNumber();
    }
    return Fault.describe(cause);
  }
}
