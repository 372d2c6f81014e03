package io.icefloe.nifi.reference;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDependency;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.expression.ExpressionLanguageScope;

/** Writes docs/properties.md. */
final class ReferencePage {
  static final String COMMAND =
      "mvn -q test -Dquick -Dregenerate -Dtest=ReferenceTest -pl nifi-iceberg-latest -am";

  private final StringBuilder page = new StringBuilder();

  private ReferencePage() {}

  static String of(List<Component> components) {
    ReferencePage writer = new ReferencePage();
    writer.page.append(
        """
        # Property reference

        %s

        Saved flows store the names in `code`, so a released one never changes. A **bold** property is required. EL means
        Expression Language over FlowFile attributes; parameters work everywhere.

        This page is generated from the components. After changing one, run:

        ```sh
        %s
        ```
        """
            .formatted(
                components.stream().map(ReferencePage::link).collect(joining(", ")), COMMAND));
    components.forEach(writer::section);
    return writer.page.toString();
  }

  /** What the page says of one component. */
  static String sectionOf(Component component) {
    ReferencePage writer = new ReferencePage();
    writer.section(component);
    return writer.page.toString();
  }

  private static String link(Component component) {
    return "[%s](#%s)".formatted(component.name(), component.name().toLowerCase(Locale.ROOT));
  }

  private void section(Component component) {
    page.append(
        "\n## %s\n\n`%s`\n\n%s\n"
            .formatted(
                component.name(),
                component.instance().getClass().getName(),
                text(component.description())));
    table(
        "Property | Default | Description",
        component.properties(),
        property -> property(component, property));
    table(
        "Dynamic property | Value | Description",
        component.dynamicProperties(),
        dynamic ->
            List.of(
                text(dynamic.name()),
                text(dynamic.value()) + expressions(dynamic.expressionLanguageScope()),
                text(dynamic.description())));
    table(
        "Relationship | Description",
        component.relationships(),
        route ->
            List.of(
                code(route.getName()),
                text(route.getDescription())
                    + (route.isAutoTerminated() ? " Auto-terminated by default." : "")));
    table(
        "Reads attribute | Description",
        component.reads(),
        read -> List.of(code(read.attribute()), text(read.description())));
    table(
        "Writes attribute | Description",
        component.writes(),
        written -> List.of(code(written.attribute()), text(written.description())));
  }

  private <T> void table(String header, List<T> rows, Function<T, List<String>> cells) {
    if (!rows.isEmpty()) {
      page.append("\n| %s |\n|%s|\n".formatted(header, header.replaceAll("[^|]+", "---")));
      rows.forEach(row -> page.append("| %s |\n".formatted(String.join(" | ", cells.apply(row)))));
    }
  }

  private static List<String> property(Component component, PropertyDescriptor property) {
    List<String> lines = new ArrayList<>(List.of(text(property.getDescription())));
    Component.values(property).stream().map(ReferencePage::value).forEach(lines::add);
    if (property.getControllerServiceDefinition() != null) {
      lines.add("Service: " + code(property.getControllerServiceDefinition().getSimpleName()));
    }
    property.getDependencies().stream()
        .map(dependency -> condition(component, dependency))
        .sorted()
        .forEach(lines::add);
    String title =
        property.isRequired() ? "**" + property.getDisplayName() + "**" : property.getDisplayName();
    return List.of(
        title
            + "<br>"
            + code(property.getName())
            + expressions(property.getExpressionLanguageScope()),
        property.getDefaultValue() == null ? "" : label(property, property.getDefaultValue()),
        String.join("<br>", lines));
  }

  private static String value(AllowableValue value) {
    String stored = code(value.getValue());
    return (value.getDisplayName().equals(value.getValue())
            ? stored
            : "*" + text(value.getDisplayName()) + "* (" + stored + ")")
        + (value.getDescription() == null ? "" : ": " + text(value.getDescription()));
  }

  /** A value as the canvas shows it. */
  private static String label(PropertyDescriptor property, String value) {
    return Component.values(property).stream()
        .filter(
            allowed -> allowed.getValue().equals(value) && !allowed.getDisplayName().equals(value))
        .map(allowed -> "*" + text(allowed.getDisplayName()) + "*")
        .findAny()
        .orElse(code(value));
  }

  private static String condition(Component component, PropertyDependency dependency) {
    PropertyDescriptor other =
        component.instance().getPropertyDescriptor(dependency.getPropertyName());
    String values =
        dependency.getDependentValues() == null
            ? "set"
            : dependency.getDependentValues().stream()
                .sorted()
                .map(value -> label(other, value))
                .collect(joining(" or "));
    return "Applies when " + other.getDisplayName() + " is " + values + ".";
  }

  private static String expressions(ExpressionLanguageScope scope) {
    return scope == ExpressionLanguageScope.FLOWFILE_ATTRIBUTES ? " (EL)" : "";
  }

  private static String code(String name) {
    return "`" + name + "`";
  }

  private static String text(String plain) {
    return plain.replaceAll("[\\\\|*<$`]|(?<!\\w)_", "\\\\$0").replace("\n", "<br>");
  }
}
