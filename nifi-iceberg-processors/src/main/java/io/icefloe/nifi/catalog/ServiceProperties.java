package io.icefloe.nifi.catalog;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.util.StandardValidators;

/** How every controller service of the bundle declares, reads and validates its properties. */
final class ServiceProperties {
  private ServiceProperties() {}

  static PropertyDescriptor.Builder text(String name, String displayName) {
    return new PropertyDescriptor.Builder()
        .name(name)
        .displayName(displayName)
        // NiFi passes the stored name, which the canvas does not show.
        .addValidator(
            (stored, input, context) ->
                StandardValidators.NON_BLANK_VALIDATOR.validate(displayName, input, context));
  }

  /** Describes a dynamic property, which is a setting of the given system. */
  static PropertyDescriptor dynamic(String system, String name) {
    return new PropertyDescriptor.Builder()
        .name(name)
        .description("The " + system + " setting " + name)
        .addValidator(Validator.VALID)
        .dynamic(true)
        .build();
  }

  /** The trimmed value, or null when there is none. */
  static @Nullable String value(PropertyContext context, PropertyDescriptor property) {
    return StringUtils.trimToNull(context.getProperty(property).getValue());
  }

  static String requiredValue(PropertyContext context, PropertyDescriptor property) {
    String value = value(context, property);
    if (value == null) {
      throw Fault.permanent(ErrorCode.BAD_SETTING, property.getDisplayName() + " is not set.");
    }
    return value;
  }

  /**
   * The dynamic properties that have a value.
   *
   * @param named Iceberg's keys for what the named properties set. As dynamic ones they would have
   *     no effect, so they are refused.
   */
  static Map<String, String> dynamicValues(
      PropertyContext context,
      Collection<PropertyDescriptor> all,
      Map<String, PropertyDescriptor> named) {
    Map<String, String> values = new HashMap<>();
    for (PropertyDescriptor property : all) {
      String name = property.getName().trim();
      String value = property.isDynamic() ? value(context, property) : null;
      if (value == null) {
        continue;
      }
      PropertyDescriptor instead = named.get(name);
      if (instead != null) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            name + " has no effect here. Remove it, and set " + instead.getDisplayName() + ".");
      }
      values.put(name, value);
    }
    return values;
  }

  /**
   * An HTTP address without a slash at its end, or null when there is none. The message for a wrong
   * one does not repeat the text, which may have a password in it.
   */
  static @Nullable URI address(
      PropertyContext context, PropertyDescriptor property, String example) {
    String typed = value(context, property);
    if (typed == null) {
      return null;
    }
    Fault notAnAddress =
        Fault.permanent(
            ErrorCode.BAD_SETTING,
            property.getDisplayName()
                + " is not an address like "
                + example
                + ", with no user or password in it.");
    try {
      URI uri = new URI(StringUtils.stripEnd(typed, "/"));
      if (!StringUtils.equalsAnyIgnoreCase(uri.getScheme(), "http", "https")
          || uri.getHost() == null
          || uri.getUserInfo() != null) {
        throw notAnAddress;
      }
      return new URI(
          uri.getScheme().toLowerCase(Locale.ROOT) + ":" + uri.getRawSchemeSpecificPart());
    } catch (URISyntaxException e) {
      throw notAnAddress;
    }
  }

  /**
   * Blanks out the sensitive values, which a library or a server may quote when it cannot use one.
   */
  static UnaryOperator<String> censor(PropertyContext context, Collection<PropertyDescriptor> all) {
    return text -> {
      String censored = text;
      for (PropertyDescriptor property : all) {
        if (property.isSensitive()) {
          censored = StringUtils.replace(censored, value(context, property), "********");
        }
      }
      return censored;
    };
  }

  /** Reports what {@code check} throws as the reason why a service is invalid. */
  static Collection<ValidationResult> validate(ValidationContext context, Runnable check) {
    try {
      check.run();
      return Collections.emptyList();
    } catch (RuntimeException e) {
      String why = String.valueOf(Fault.of(e).getMessage());
      return Collections.singleton(
          new ValidationResult.Builder()
              .subject("Configuration")
              .explanation(censor(context, context.getProperties().keySet()).apply(why))
              .valid(false)
              .build());
    }
  }
}
