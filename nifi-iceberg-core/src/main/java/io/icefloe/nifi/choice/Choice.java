package io.icefloe.nifi.choice;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.nifi.components.DescribedValue;

/**
 * An enum whose constants are the allowable values of a property. Flows store a constant's name, so
 * it never changes.
 */
public interface Choice extends DescribedValue {

  /** The description that NiFi's UI shows for a constant. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.FIELD)
  @interface Means {
    String value();

    /** The display name. By default it is the constant's name in sentence case. */
    String label() default "";
  }

  String name();

  @Override
  default String getValue() {
    return name();
  }

  @Override
  default String getDisplayName() {
    String label = FieldUtils.getField(getClass(), name(), true).getAnnotation(Means.class).label();
    return label.isEmpty()
        ? StringUtils.capitalize(name().replace('_', ' ').toLowerCase(Locale.ROOT))
        : label;
  }

  @Override
  default String getDescription() {
    return FieldUtils.getField(getClass(), name(), true).getAnnotation(Means.class).value();
  }
}
