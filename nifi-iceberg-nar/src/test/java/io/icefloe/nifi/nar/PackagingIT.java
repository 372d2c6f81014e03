package io.icefloe.nifi.nar;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.Opcodes;

class PackagingIT {
  private static final int MAJOR_VERSION_OFFSET = 6;

  private static Archive nar;

  @BeforeAll
  static void read() throws IOException {
    nar = Archive.read(Archive.NAR);
  }

  @Test
  void staysWithinItsSize() throws IOException {
    assertThat(Files.size(Archive.NAR)).isLessThan(Archive.IS_LATEST ? 110_000_000 : 90_000_000);
  }

  @Test
  void everyClassLoadsOnTheOldestJavaThatItIsFor() {
    int newest = Archive.IS_LATEST ? Opcodes.V17 : Opcodes.V1_8;
    Map<String, byte[]> classes = nar.classes();
    assertThat(classes.keySet()).contains("io/icefloe/nifi/api/IcebergCatalogService");

    // These hold no code. ThreeTen-Extra compiles its own for Java 9, with its module descriptor.
    classes.keySet().removeIf(name -> name.endsWith("/package-info"));
    classes.values().removeIf(c -> ByteBuffer.wrap(c).getShort(MAJOR_VERSION_OFFSET) <= newest);

    assertThat(classes.keySet()).isEmpty();
  }

  @Test
  void hasTheCoordinatesThatFlowsName() {
    assertThat(nar.text("META-INF/MANIFEST.MF"))
        .contains("Nar-Group: io.icefloe\r", "Nar-Id: nifi-iceberg-nar\r");
  }

  @Test
  void holdsTheCodeForOneReleaseOfIceberg() {
    assertThat(
            nar.classes().keySet().stream()
                .filter(name -> name.matches("io/icefloe/nifi/(iceberg11|latest)/.*"))
                .map(name -> name.split("/")[3])
                .distinct())
        .hasSize(1);
    assertThat(jars())
        .filteredOn(jar -> jar.startsWith("iceberg-"))
        .map(jar -> jar.substring(jar.lastIndexOf('-')))
        .containsOnly(Archive.IS_LATEST ? "-1.12.0.jar" : "-1.1.0.jar");
  }

  /** NiFi 1 looks for the HTML in a component's jar, and NiFi 2 for the Markdown in the NAR. */
  @Test
  void everyComponentHasAUsagePageForNiFi1AndNiFi2() {
    List<String> components =
        Pattern.compile("<extension><name>(.+?)</name>")
            .matcher(nar.text("META-INF/docs/extension-manifest.xml"))
            .results()
            .map(extension -> extension.group(1))
            .toList();
    List<String> inJars =
        nar.jars().values().stream().flatMap(jar -> jar.entries().keySet().stream()).toList();

    assertThat(components).hasSize(Archive.IS_LATEST ? 14 : 11);
    for (String component : components) {
      assertThat(inJars).contains("docs/" + component + "/additionalDetails.html");
      assertThat(nar.entries().keySet())
          .contains("META-INF/docs/additional-details/" + component + "/additionalDetails.md");
    }
  }

  @Test
  void carriesItsLicenceAndNotice() {
    assertThat(nar.text("META-INF/LICENSE")).contains("Apache License", "Version 2.0");
    assertThat(nar.text("META-INF/NOTICE")).contains("THIRD-PARTY.txt");
  }

  @Test
  void listsEveryLibraryWithItsLicence() {
    String notices = nar.text("META-INF/THIRD-PARTY.txt");
    List<String> listed =
        Pattern.compile("\\([\\w.-]+:([\\w.-]+):([\\w.-]+) - ")
            .matcher(notices)
            .results()
            .map(coordinates -> coordinates.group(1) + "-" + coordinates.group(2))
            .toList();

    assertThat(notices).doesNotContain("Unknown license");
    assertThat(jars())
        .filteredOn(jar -> !jar.startsWith("nifi-iceberg-"))
        .isNotEmpty()
        .allMatch(jar -> listed.stream().anyMatch(jar::startsWith));
  }

  @Test
  void leavesNiFisApiAndLoggingToNiFi() {
    assertThat(jars())
        .noneMatch(jar -> jar.matches("(nifi-api|nifi-record|slf4j|log4j|reload4j).*"));
  }

  private static List<String> jars() {
    return nar.entries().keySet().stream()
        .filter(name -> name.endsWith(".jar"))
        .map(name -> Path.of(name).getFileName().toString())
        .toList();
  }
}
