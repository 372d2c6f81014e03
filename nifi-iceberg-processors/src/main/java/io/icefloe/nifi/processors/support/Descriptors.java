package io.icefloe.nifi.processors.support;

import io.icefloe.nifi.choice.Choice;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;

/** The kinds of property that the processors have. */
public final class Descriptors {
  private Descriptors() {}

  public static PropertyDescriptor.Builder property(String name, String displayName) {
    return new PropertyDescriptor.Builder().name(name).displayName(displayName);
  }

  /** Takes Expression Language over a FlowFile's attributes. */
  public static PropertyDescriptor.Builder expression(String name, String displayName) {
    return property(name, displayName)
        .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES);
  }

  /** Takes a constant of the default's enum. */
  public static <E extends Enum<E> & Choice> PropertyDescriptor.Builder choice(
      String name, String displayName, E byDefault) {
    return property(name, displayName)
        .allowableValues(byDefault.getDeclaringClass())
        .defaultValue(byDefault.getValue())
        .required(true);
  }

  /** Is false until it is set to true. */
  public static PropertyDescriptor.Builder flag(String name, String displayName) {
    return property(name, displayName)
        .allowableValues("true", "false")
        .defaultValue("false")
        .required(true);
  }

  /** The canvas shows this as: 'subject' is invalid because ... */
  public static ValidationResult invalid(String subject, String because) {
    return new ValidationResult.Builder()
        .subject(subject)
        .valid(false)
        .explanation(because)
        .build();
  }
}
