package io.icefloe.nifi.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.storage.AdditionalLibraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.spi.ToolProvider;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** With a driver that only its jar has. {@code ./runtimes alluxio} tries a real one. */
class AdditionalLibrariesTest {
  private static final String DRIVER =
      """
      public class Vendor extends org.apache.hadoop.fs.RawLocalFileSystem {
        public java.net.URI getUri() { return java.net.URI.create("vendor:///"); }
        public String getScheme() { return "vendor"; }
        public void initialize(java.net.URI uri, org.apache.hadoop.conf.Configuration conf) throws java.io.IOException {
          super.initialize(uri, conf);
          if (Thread.currentThread().getContextClassLoader().getResource("Vendor.class") == null) {
            throw new java.io.IOException("The driver cannot find its own parts");
          }
        }
      }""";

  @RegisterExtension final Services services = new Services();
  @TempDir Path folder;

  private Path libraries() throws IOException {
    Path classes = folder.resolve("classes");
    FileUtils.write(classes.resolve("Vendor.java").toFile(), DRIVER, UTF_8);
    FileUtils.write(
        classes.resolve("META-INF/services/org.apache.hadoop.fs.FileSystem").toFile(),
        "NotInTheJar\nVendor\n",
        UTF_8);
    String hadoop =
        Configuration.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    Path libraries = Files.createDirectory(folder.resolve("lib"));
    run("javac", "-proc:none", "-nowarn", "-cp", hadoop, classes.resolve("Vendor.java").toString());
    run("jar", "cf", libraries.resolve("vendor.JAR").toString(), "-C", classes.toString(), ".");
    return libraries;
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  @Test
  void driverServesOnlyTheServiceThatNamesItsJar() throws IOException {
    String warehouse = "vendor://" + folder.resolve("tables");
    Catalog with =
        services.enable(
            new HadoopCatalogService(),
            Map.of("warehouse-path", warehouse, "additional-libraries", " " + libraries() + " ,"));
    Orders.append(with.createTable(Orders.NAME, Orders.SCHEMA), 7);

    assertThat(Orders.ids(with.loadTable(Orders.NAME))).containsExactly(7L);
    assertThat(
            services.verify(new HadoopCatalogService(), Map.of("warehouse-path", warehouse)).get(0))
        .contains("no driver for vendor://", "Additional Libraries");
  }

  @Test
  void jarsAreLoadedOnceUntilTheyChange() throws IOException {
    Path jar = libraries().resolve("vendor.JAR");
    Supplier<ClassLoader> install =
        () -> {
          Configuration conf = new Configuration();
          AdditionalLibraries.install(AdditionalLibraries.find(jar.toString()), conf);
          return conf.getClassLoader();
        };
    ClassLoader first = install.get();
    assertThat(install.get()).isSameAs(first);
    Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
    assertThat(install.get()).isNotSameAs(first);
  }

  @Test
  void pathWithoutAJarIsInvalid() {
    for (Path path : List.of(folder, folder.resolve("missing.jar"))) {
      assertThat(
              services.problems(
                  new HadoopCatalogService(),
                  Map.of("warehouse-path", "/tables", "additional-libraries", path.toString())))
          .contains("Additional Libraries names " + path);
    }
  }
}
