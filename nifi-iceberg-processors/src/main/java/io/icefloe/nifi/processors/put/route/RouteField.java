package io.icefloe.nifi.processors.put.route;

import static io.icefloe.nifi.processors.support.Descriptors.property;

import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.util.StandardValidators;

public final class RouteField {
  public static final PropertyDescriptor PROPERTY =
      property("route-field", "Route Field")
          .description(
              "Sends one stream to many tables. Name a field, or a dotted path such as source.table. Records are parted by its value, which Table Name and the other properties get as ${iceberg.route}. The field is stored only in a table that has such a column.")
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .build();

  private RouteField() {}
}
