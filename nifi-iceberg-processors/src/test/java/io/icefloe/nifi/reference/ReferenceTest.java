package io.icefloe.nifi.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Sets;
import io.icefloe.nifi.table.IcebergLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.apache.nifi.components.PropertyDescriptor;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ReferenceTest {
  private static final Path PAGE = Path.of("../docs/properties.md");
  private static final Path RELEASED =
      Path.of("../nifi-iceberg-processors/src/test/resources/released-names.txt");

  /** Only the latest NAR has every component, so the page and the list are made from that. */
  private static final boolean HAS_ALL = IcebergLibrary.INSTANCE.hasFormat3();

  private static final String ONLY_IN_LATEST = "(Rest|Jdbc|Glue)CatalogService .*";

  /** Only adds to the released names, so that regenerating cannot hide the loss of one. */
  @BeforeAll
  static void regenerateIfAsked() throws IOException {
    if (Boolean.getBoolean("regenerate")) {
      assumeTrue(HAS_ALL);
      Files.writeString(PAGE, ReferencePage.of(Component.all()));
      Files.write(RELEASED, new TreeSet<>(Sets.union(released(), names())));
    }
  }

  @Test
  void referenceDescribesTheComponentsAsTheyAre() {
    var page = assertThat(PAGE).as("Run %s", ReferencePage.COMMAND).content(UTF_8);
    if (HAS_ALL) {
      page.isEqualTo(ReferencePage.of(Component.all()));
    } else {
      page.contains(Component.all().stream().map(ReferencePage::sectionOf).toList());
    }
  }

  @Test
  void noReleasedNameIsMissing() throws IOException {
    assertThat(Sets.difference(released(), names())).as("Saved flows use these names").isEmpty();
  }

  @Test
  void everyNameIsOnTheReleasedList() throws IOException {
    assertThat(names()).isNotEmpty();
    assertThat(Sets.difference(names(), released())).as("Run %s", ReferencePage.COMMAND).isEmpty();
  }

  private static Set<String> released() throws IOException {
    return Sets.filter(
        new TreeSet<>(Files.readAllLines(RELEASED)),
        name -> HAS_ALL || !name.matches(ONLY_IN_LATEST));
  }

  private static Set<String> names() {
    Set<String> names = new TreeSet<>();
    for (Component component : Component.all()) {
      String owner = component.name();
      names.add(owner + " class " + component.instance().getClass().getName());
      for (PropertyDescriptor property : component.properties()) {
        String name = owner + " property " + property.getName();
        names.add(name);
        Component.values(property).forEach(value -> names.add(name + " = " + value.getValue()));
        if (property.getControllerServiceDefinition() != null) {
          names.add(name + " takes " + property.getControllerServiceDefinition().getName());
        }
      }
      component.dynamicProperties().stream()
          .filter(dynamic -> dynamic.name().endsWith(".NAME"))
          .forEach(dynamic -> names.add(owner + " property " + dynamic.name()));
      component
          .relationships()
          .forEach(route -> names.add(owner + " relationship " + route.getName()));
      component.reads().forEach(read -> names.add(owner + " reads " + read.attribute()));
      component.writes().forEach(written -> names.add(owner + " writes " + written.attribute()));
    }
    return names;
  }
}
