package io.icefloe.nifi.processors.support;

import io.icefloe.nifi.choice.Choice;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.expression.ExpressionLanguageScope;

/** Builders for the kinds of property that the processors share. */
public final class Descriptors {
  private Descriptors() {}

  /**
   * Begins a property, which takes any value that the validators accept. They are given here, and
   * not to the builder, so that a failure names the property as the canvas does.
   */
  public static PropertyDescriptor.Builder property(
      String name, String displayName, Validator... validators) {
    PropertyDescriptor.Builder builder =
        new PropertyDescriptor.Builder()
            .name(name)
            .displayName(displayName)
            .addValidator(Validator.VALID);
    for (Validator validator : validators) {
      builder.addValidator(
          (stored, input, context) ->
              renamed(validator.validate(stored, input, context), stored, displayName));
    }
    return builder;
  }

  /** A property that supports Expression Language over a FlowFile's attributes. */
  public static PropertyDescriptor.Builder expression(
      String name, String displayName, Validator... validators) {
    return property(name, displayName, validators)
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

  /**
   * Puts the display name in a result. A validator has to be called with the stored name, because
   * it asks the context about the property by that name.
   */
  private static ValidationResult renamed(
      ValidationResult result, String stored, String displayName) {
    if (result.isValid()) {
      return result;
    }
    // Some of NiFi's validators also begin their explanation with the subject.
    String why = String.valueOf(result.getExplanation());
    return new ValidationResult.Builder()
        .subject(displayName)
        .input(result.getInput())
        .explanation(
            why.startsWith(stored + " ") ? displayName + why.substring(stored.length()) : why)
        .valid(false)
        .build();
  }
}
