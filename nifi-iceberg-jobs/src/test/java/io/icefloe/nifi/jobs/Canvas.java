package io.icefloe.nifi.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.attribute.expression.language.Query;
import org.apache.nifi.attribute.expression.language.StandardEvaluationContext;
import org.apache.nifi.parameter.ExpressionLanguageAwareParameterParser;
import org.apache.nifi.parameter.Parameter;
import org.apache.nifi.parameter.ParameterDescriptor;
import org.apache.nifi.parameter.ParameterLookup;

/** A flow definition as NiFi's own parameter and expression code evaluates it. */
record Canvas(JsonNode json) {
  static Canvas of(String definition) {
    try {
      return new Canvas(new ObjectMapper().readTree(definition));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Map<String, String> scan() {
    return evaluated(JobFlow.READ, attributes());
  }

  Map<String, String> put() {
    return evaluated(JobFlow.WRITE, attributes());
  }

  /** What the trigger sets. */
  Map<String, String> attributes() {
    return evaluated(JobFlow.START, Map.of());
  }

  /** Properties with their parameters filled in. */
  Map<String, String> properties(String name) {
    Map<String, Parameter> parameters = new HashMap<>();
    for (JsonNode parameter : json.findValue("parameters")) {
      String key = parameter.get("name").asText();
      ParameterDescriptor descriptor = new ParameterDescriptor.Builder().name(key).build();
      parameters.put(key, new Parameter(descriptor, parameter.path("value").textValue()));
    }
    Map<String, String> properties = new HashMap<>();
    for (Map.Entry<String, JsonNode> property : component(name).get("properties").properties()) {
      properties.put(
          property.getKey(),
          new ExpressionLanguageAwareParameterParser()
              .parseTokens(property.getValue().asText())
              .substitute(new Lookup(parameters)));
    }
    return properties;
  }

  JsonNode component(String name) {
    for (String kind : new String[] {"processors", "controllerServices"}) {
      for (JsonNode component : json.get("flowContents").get(kind)) {
        if (component.get("name").asText().equals(name)) {
          return component;
        }
      }
    }
    throw new AssertionError("No component " + name);
  }

  private Map<String, String> evaluated(String name, Map<String, String> attributes) {
    Map<String, String> properties = properties(name);
    properties.replaceAll(
        (key, value) ->
            Query.prepareWithParametersPreEvaluated(value)
                .evaluateExpressions(new StandardEvaluationContext(attributes), null));
    return properties;
  }

  private record Lookup(Map<String, Parameter> parameters) implements ParameterLookup {
    @Override
    public Optional<Parameter> getParameter(String name) {
      return Optional.ofNullable(parameters.get(name));
    }

    @Override
    public boolean isEmpty() {
      return parameters.isEmpty();
    }

    @Override
    public long getVersion() {
      return 0;
    }
  }
}
