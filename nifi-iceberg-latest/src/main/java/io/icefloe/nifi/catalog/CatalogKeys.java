package io.icefloe.nifi.catalog;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Collection;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** The dynamic properties of the services that pass them on to one of Iceberg's own catalogs. */
final class CatalogKeys {
  private CatalogKeys() {}

  /**
   * Refuses the keys for S3 too, which Spark takes on a catalog and this bundle on a Storage
   * Service.
   */
  static Map<String, String> dynamic(
      PropertyContext context,
      Collection<PropertyDescriptor> all,
      Map<String, PropertyDescriptor> named) {
    Map<String, String> values = ServiceProperties.dynamicValues(context, all, named);
    for (String key : values.keySet()) {
      if (StringUtils.startsWithAny(key, "s3.", "client.", "http-client.")) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            key + " has no effect here. Remove it, and set it on the Storage Service.");
      }
    }
    return values;
  }
}
