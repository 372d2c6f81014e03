package io.icefloe.nifi;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.PutIceberg;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "io.icefloe.nifi.";

  /** A package may use only those in the layers below its own. */
  private static final List<List<String>> LAYERS =
      List.of(
          // Nothing may use the top layer, so the package of one Iceberg release can be deleted
          // whole.
          List.of("lookup", "iceberg11", "latest"),
          List.of("processors", "catalog"),
          List.of("sql"),
          List.of("maintain", "verify", "index"),
          List.of("write"),
          List.of("scan", "commit"),
          List.of("parquet.write"),
          List.of("convert"),
          List.of("filter", "spill"),
          List.of("parquet"),
          List.of("table"),
          List.of("io"),
          List.of("error", "choice", "api"));

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .importUrls(
              Stream.of(PutIceberg.class, Fault.class)
                  .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                  .distinct()
                  .toList());

  @Test
  void importsRunOneWay() {
    assertThat(
            MAIN.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getName().startsWith(ROOT))
                .filter(
                    use ->
                        !allowed(
                            part(use.getOriginClass().getName()),
                            part(use.getTargetClass().getName())))
                .map(use -> use.getDescription()))
        .isEmpty();
  }

  @Test
  void onlyProcessorsAndServicesKnowSessionsAndProperties() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + "processors..", ROOT + "catalog..", ROOT + "lookup..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "org\\.apache\\.nifi\\..*\\.(ProcessSession|ProcessContext|PropertyDescriptor|FlowFile)")
        .check(MAIN);
  }

  @Test
  void noPackageIsTooLargeToTakeInAtAGlance() {
    assertThat(
            MAIN.stream()
                .filter(JavaClass::isTopLevelClass)
                .collect(groupingBy(JavaClass::getPackageName, counting())))
        .allSatisfy((name, classes) -> assertThat(classes).as(name).isLessThanOrEqualTo(22));
  }

  @Test
  void onlyOurReaderOpensManifests() {
    noClasses()
        .that()
        .doNotHaveSimpleName("ManifestLists")
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "Iceberg reads manifests unchecked",
                call ->
                    call.getTarget()
                        .getFullName()
                        .matches(
                            "org\\.apache\\.iceberg\\.(Snapshot\\.\\w+(Manifests|Files)|ManifestFiles\\.read\\w*|\\w*Table\\.new\\w*Scan)\\(.*")))
        .check(MAIN);
  }

  private static boolean allowed(String user, String used) {
    return user.equals(used) || layer(user) < layer(used);
  }

  private static String part(String className) {
    String name = className.substring(ROOT.length());
    if (name.startsWith("parquet.read.")) {
      // The vectorized reader stands between the scan's plan and its row reader.
      return "scan";
    }
    return name.startsWith("parquet.write.")
        ? "parquet.write"
        : name.substring(0, name.indexOf('.'));
  }

  private static int layer(String part) {
    return IntStream.range(0, LAYERS.size())
        .filter(layer -> LAYERS.get(layer).contains(part))
        .findAny()
        .orElseThrow(() -> new AssertionError("The package " + part + " is in no layer"));
  }
}
