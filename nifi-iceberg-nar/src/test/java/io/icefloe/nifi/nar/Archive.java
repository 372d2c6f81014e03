package io.icefloe.nifi.nar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** A jar or NAR, read into memory. */
record Archive(Map<String, byte[]> entries) {
  static final Path NAR = Path.of(System.getProperty("nar"));
  static final boolean IS_LATEST = NAR.getFileName().toString().contains("latest");

  static Archive read(Path file) throws IOException {
    return of(Files.readAllBytes(file));
  }

  private static Archive of(byte[] bytes) {
    Map<String, byte[]> entries = new TreeMap<>();
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bytes))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        entries.put(entry.getName(), zip.readAllBytes());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Archive(entries);
  }

  String text(String name) {
    return new String(entries.get(name), UTF_8);
  }

  /** The jars in it, by file name. */
  Map<String, Archive> jars() {
    Map<String, Archive> jars = new TreeMap<>();
    entries.forEach(
        (name, bytes) -> {
          if (name.endsWith(".jar")) {
            jars.put(Path.of(name).getFileName().toString(), of(bytes));
          }
        });
    return jars;
  }

  /** Its classes and those of the jars in it, by internal name, as Java 8 would see them. */
  Map<String, byte[]> classes() {
    Map<String, byte[]> classes = new TreeMap<>();
    entries.forEach(
        (name, bytes) -> {
          if (name.endsWith(".jar")) {
            classes.putAll(of(bytes).classes());
          } else if (name.endsWith(".class") && !name.matches("META-INF/.*|module-info.class")) {
            classes.put(name.substring(0, name.lastIndexOf('.')), bytes);
          }
        });
    return classes;
  }
}
