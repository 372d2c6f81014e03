package io.icefloe.nifi.processors;

import com.google.common.base.Splitter;
import io.icefloe.nifi.api.IcebergCatalogService;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.util.StandardValidators;

/** The three properties that say which table a processor works on. */
final class TableAddress {
  static final PropertyDescriptor CATALOG =
      new PropertyDescriptor.Builder()
          .name("catalog-service")
          .displayName("Catalog Service")
          .description("The catalog that holds the table.")
          .identifiesControllerService(IcebergCatalogService.class)
          .required(true)
          .build();

  static final PropertyDescriptor NAMESPACE =
      new PropertyDescriptor.Builder()
          .name("catalog-namespace")
          .displayName("Namespace")
          .description("The table's namespace, which Hive calls its database.")
          .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .required(true)
          .build();

  static final PropertyDescriptor TABLE =
      new PropertyDescriptor.Builder()
          .name("table-name")
          .displayName("Table Name")
          .description("The table's name, without its namespace.")
          .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .required(true)
          .build();

  private TableAddress() {}

  static Catalog catalog(PropertyContext context) {
    return context.getProperty(CATALOG).asControllerService(IcebergCatalogService.class).catalog();
  }

  static TableIdentifier identifier(PropertyContext context, Map<String, String> attributes) {
    String namespace = Settings.required(context, NAMESPACE, attributes);
    String[] levels = Splitter.on('.').splitToList(namespace).toArray(new String[0]);
    return TableIdentifier.of(Namespace.of(levels), Settings.required(context, TABLE, attributes));
  }

  /** The table as typed, for a message; unlike {@link #identifier}, it accepts a blank part. */
  static String label(PropertyContext context, Map<String, String> attributes) {
    return Settings.evaluate(context, NAMESPACE, attributes)
        + "."
        + Settings.evaluate(context, TABLE, attributes);
  }
}
