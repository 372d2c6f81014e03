package io.icefloe.nifi.sandbox.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Writes Hadoop configuration XML. */
final class SiteFile {
  private SiteFile() {}

  static Path write(Path file, Map<String, String> settings) {
    Configuration conf = new Configuration(false);
    settings.forEach(conf::set);
    try (var out = Files.newOutputStream(file)) {
      conf.writeXml(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file;
  }
}
