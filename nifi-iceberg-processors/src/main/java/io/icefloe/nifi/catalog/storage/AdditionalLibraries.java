package io.icefloe.nifi.catalog.storage;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The jars that add Hadoop file systems to one catalog service.
 *
 * <p>NiFi's own way to extend a component's class path gives the component its own copy of the
 * NAR's classes, and the processors could not use a catalog made of those. So the jars get a class
 * loader below the NAR's.
 */
public final class AdditionalLibraries {
  private static final Logger LOG = LoggerFactory.getLogger(AdditionalLibraries.class);

  /**
   * One class loader for each list of jars, until a jar changes. Drivers start threads and register
   * hooks that keep their loader alive, so a new one for each Verify would use up the JVM's room
   * for classes.
   */
  private static final Map<List<String>, ClassLoader> LOADERS = new ConcurrentHashMap<>();

  private AdditionalLibraries() {}

  /** The jars among, or directly in, paths that are separated by commas. It loads no class. */
  public static List<URL> find(String paths) {
    List<URL> jars = new ArrayList<>();
    for (String path : Splitter.on(',').trimResults().omitEmptyStrings().split(paths)) {
      File named = new File(path);
      File[] inside = named.listFiles();
      File[] found =
          (inside == null ? Stream.of(named) : Stream.of(inside))
              .filter(
                  file ->
                      StringUtils.endsWithIgnoreCase(file.getName(), ".jar")
                          && file.isFile()
                          && file.canRead())
              .sorted()
              .toArray(File[]::new);
      if (found.length == 0) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "Additional Libraries names "
                + path
                + ", which is neither a jar that NiFi can read nor a folder with one.");
      }
      try {
        Collections.addAll(jars, FileUtils.toURLs(found));
      } catch (IOException e) {
        throw Fault.of(e);
      }
    }
    return jars;
  }

  /** Makes {@code conf} load classes from the jars, and know the schemes that they announce. */
  public static void install(List<URL> jars, Configuration conf) {
    if (jars.isEmpty()) {
      return;
    }
    fillHadoopsOwnList();
    ClassLoader loader =
        LOADERS.computeIfAbsent(
            jars.stream()
                .map(jar -> jar + " " + FileUtils.toFile(jar).lastModified())
                .collect(toList()),
            version -> new URLClassLoader(jars.toArray(new URL[0]), conf.getClassLoader()));
    conf.setClassLoader(loader);
    Iterator<FileSystem> announced = ServiceLoader.load(FileSystem.class, loader).iterator();
    while (true) {
      try {
        if (!announced.hasNext()) {
          return;
        }
        FileSystem driver = announced.next();
        if (loader.equals(driver.getClass().getClassLoader())) {
          conf.setIfUnset("fs." + driver.getScheme() + ".impl", driver.getClass().getName());
        }
      } catch (ServiceConfigurationError | LinkageError | UnsupportedOperationException e) {
        // Vendors' jars announce drivers whose libraries they lack, beside the one that is wanted.
        LOG.info("Skipped a file system that cannot be loaded: {}", e.toString());
      }
    }
  }

  /**
   * Hadoop fills one list of drivers for all services, from the class loader of the first thread
   * that asks. If that were these jars' loader, other services would see them.
   */
  private static void fillHadoopsOwnList() {
    try {
      FileSystem.getFileSystemClass("file", null);
    } catch (IOException e) {
      throw Fault.of(e);
    }
  }
}
