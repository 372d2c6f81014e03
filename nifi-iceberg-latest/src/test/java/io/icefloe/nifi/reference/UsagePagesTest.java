package io.icefloe.nifi.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * NiFi 2 shows a component's additionalDetails.md, and NiFi 1 its additionalDetails.html. The
 * Markdown is the source, and this test makes the HTML from it. It is in this module because only
 * the latest NAR has every component.
 */
class UsagePagesTest {
  private static final String COMMAND =
      "mvn -q test -Dquick -Dregenerate -Dtest=UsagePagesTest -pl nifi-iceberg-latest -am";
  private static final String HTML =
      """
      <!DOCTYPE html>
      <!-- Generated from additionalDetails.md by: %s -->
      <html lang="en">
      <head>
      <meta charset="utf-8"/>
      <title>%s</title>
      <link rel="stylesheet" href="../../../../../css/component-usage.css" type="text/css"/>
      </head>
      <body>
      %s</body>
      </html>
      """;
  private static final List<Extension> TABLES = List.of(TablesExtension.create());
  private static final Pattern EXAMPLE =
      Pattern.compile("\\| Property \\| Value \\|\n.*\n((.+\n)+)");

  static List<Component> components() {
    return Component.all();
  }

  @BeforeAll
  static void regenerateIfAsked() throws IOException {
    if (Boolean.getBoolean("regenerate")) {
      for (Component component : components()) {
        Files.writeString(page(component, "html"), html(component));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("components")
  void htmlIsMadeFromTheMarkdown(Component component) throws IOException {
    assertThat(page(component, "html"))
        .content(UTF_8)
        .as("Run %s", COMMAND)
        .isEqualTo(html(component));
  }

  @ParameterizedTest
  @MethodSource("components")
  void examplesUseTheNamesAndChoicesOnTheCanvas(Component component) throws IOException {
    Map<String, List<AllowableValue>> choices =
        component.properties().stream()
            .collect(toMap(PropertyDescriptor::getDisplayName, Component::values));
    List<String> rows =
        EXAMPLE
            .matcher(markdown(component))
            .results()
            .flatMap(table -> table.group(1).lines())
            .toList();

    assertThat(rows).isNotEmpty();
    for (String row : rows) {
      List<String> cells = Splitter.on('|').trimResults().omitEmptyStrings().splitToList(row);
      for (String name : Splitter.on(", ").split(cells.get(0))) {
        assertThat(choices).containsKey(name);
        if (!choices.get(name).isEmpty()) {
          assertThat(choices.get(name)).map(AllowableValue::getDisplayName).contains(cells.get(1));
        }
      }
    }
  }

  private static String html(Component component) throws IOException {
    var document = Parser.builder().extensions(TABLES).build().parse(markdown(component));
    String body = HtmlRenderer.builder().extensions(TABLES).build().render(document);
    return HTML.formatted(COMMAND, component.name(), body);
  }

  private static String markdown(Component component) throws IOException {
    return Files.readString(page(component, "md"));
  }

  private static Path page(Component component, String extension) {
    String folder = "src/main/resources/docs/" + component.instance().getClass().getName();
    return Stream.of("../nifi-iceberg-processors", ".")
        .map(module -> Path.of(module, folder))
        .filter(Files::isDirectory)
        .findFirst()
        .orElseThrow(() -> new AssertionError("No module has " + folder))
        .resolve("additionalDetails." + extension);
  }
}
