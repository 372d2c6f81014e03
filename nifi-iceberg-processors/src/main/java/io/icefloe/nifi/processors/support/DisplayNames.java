package io.icefloe.nifi.processors.support;

import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;

/**
 * Makes validation name a property as the canvas does. NiFi gives each validator the stored name as
 * its subject, and reports the first one that fails. So this validator comes first, runs the
 * property's other validators, and reports their failure under the display name.
 */
final class DisplayNames implements Validator {
  @Override
  public ValidationResult validate(String name, String input, ValidationContext context) {
    return context.getProperties().keySet().stream()
        .filter(property -> property.getName().equals(name))
        .flatMap(
            property ->
                property.getValidators().stream()
                    .filter(validator -> !(validator instanceof DisplayNames))
                    .map(validator -> validator.validate(name, input, context))
                    .filter(result -> !result.isValid())
                    .map(result -> renamed(result, property))
                    .limit(1))
        .findFirst()
        .orElseGet(() -> Validator.VALID.validate(name, input, context));
  }

  private static ValidationResult renamed(ValidationResult failure, PropertyDescriptor property) {
    // Some of NiFi's validators also begin their explanation with the subject.
    String why = String.valueOf(failure.getExplanation());
    if (why.startsWith(property.getName() + " ")) {
      why = property.getDisplayName() + why.substring(property.getName().length());
    }
    return new ValidationResult.Builder()
        .subject(property.getDisplayName())
        .input(failure.getInput())
        .explanation(why)
        .valid(false)
        .build();
  }
}
