package io.icefloe.nifi.processors.support;

import com.google.common.base.Strings;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.ProcessContext;

/** Reads and validates property values the same way in every processor. */
public final class PropertyValues {
  public static final Validator TIME_ZONE = validator(PropertyValues::parseZone);

  private PropertyValues() {}

  /** The trimmed value, or null when unset. A value that evaluates to blank is a fault. */
  public static @Nullable String optional(
      PropertyContext context, PropertyDescriptor property, Map<String, String> attributes) {
    return context.getProperty(property).isSet() ? required(context, property, attributes) : null;
  }

  public static String required(
      PropertyContext context, PropertyDescriptor property, Map<String, String> attributes) {
    String value = evaluate(context, property, attributes);
    if (value.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          property.getDisplayName()
              + " is set but evaluates to nothing. Give the FlowFile the attributes that it"
              + " refers to or, in Verify, add them there.");
    }
    return value;
  }

  public static String evaluate(
      PropertyContext context, PropertyDescriptor property, Map<String, String> attributes) {
    PropertyValue value = context.getProperty(property);
    if (property.isExpressionLanguageSupported()) {
      value = value.evaluateAttributeExpressions(attributes);
    }
    return Strings.nullToEmpty(value.getValue()).trim();
  }

  /** The chosen constant of a property whose values are the names of {@code type}. */
  public static <E extends Enum<E>> E choice(
      PropertyContext context, PropertyDescriptor property, Class<E> type) {
    return Enum.valueOf(type, context.getProperty(property).getValue());
  }

  /** The zone that the property names, else the JVM's. */
  public static ZoneId zone(PropertyContext context, PropertyDescriptor property) {
    PropertyValue value = context.getProperty(property);
    return value.isSet() ? parseZone(value.getValue()) : ZoneId.systemDefault();
  }

  /** A filter's bindings: the dynamic property of that name, else the attribute, else null. */
  public static Function<String, String> bindings(
      ProcessContext context, Map<String, String> attributes) {
    Map<String, String> values = new HashMap<>(attributes);
    for (PropertyDescriptor property : context.getProperties().keySet()) {
      if (property.isDynamic()) {
        values.put(property.getName(), evaluate(context, property, attributes));
      }
    }
    return values::get;
  }

  /** Validates with {@code parser}, which throws a fault; values with EL are left to run time. */
  public static Validator validator(Consumer<String> parser) {
    return (subject, input, context) -> {
      ValidationResult.Builder result = new ValidationResult.Builder().subject(subject);
      if (context.isExpressionLanguageSupported(subject)
          && context.isExpressionLanguagePresent(input)) {
        return result.valid(true).build();
      }
      try {
        parser.accept(input);
        return result.valid(true).build();
      } catch (Fault fault) {
        return result.valid(false).explanation(fault.getMessage()).build();
      }
    };
  }

  private static ZoneId parseZone(String text) {
    String name = text.trim();
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(name::equalsIgnoreCase)
              .findFirst()
              .orElse(name));
    } catch (DateTimeException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "\"" + name + "\" is not a time zone. Use a name like Asia/Shanghai, or +08:00.",
          e);
    }
  }
}
