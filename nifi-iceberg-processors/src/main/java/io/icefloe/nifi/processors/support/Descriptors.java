package io.icefloe.nifi.processors.support;

import io.icefloe.nifi.choice.Choice;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;

/** Builders for the kinds of property that the processors share. */
public final class Descriptors {
  private Descriptors() {}

  /** Begins a property, which takes any value until it is given a validator. */
  public static PropertyDescriptor.Builder property(String name, String displayName) {
    return new PropertyDescriptor.Builder()
        .name(name)
        .displayName(displayName)
        .addValidator(new DisplayNames());
  }

  /** A property that supports Expression Language over a FlowFile's attributes. */
  public static PropertyDescriptor.Builder expression(String name, String displayName) {
    return property(name, displayName)
        .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES);
  }

  /** A required property whose allowable values are the constants of {@code byDefault}'s enum. */
  public static <E extends Enum<E> & Choice> PropertyDescriptor.Builder choice(
      String name, String displayName, E byDefault) {
    return property(name, displayName)
        .allowableValues(byDefault.getDeclaringClass())
        .defaultValue(byDefault.getValue())
        .required(true);
  }

  /** A boolean property that defaults to false. */
  public static PropertyDescriptor.Builder flag(String name, String displayName) {
    return property(name, displayName)
        .allowableValues("true", "false")
        .defaultValue("false")
        .required(true);
  }

  /** A failed validation, which NiFi shows as "'subject' is invalid because ...". */
  public static ValidationResult invalid(String subject, String because) {
    return new ValidationResult.Builder()
        .subject(subject)
        .valid(false)
        .explanation(because)
        .build();
  }
}
