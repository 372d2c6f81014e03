package io.icefloe.nifi.api;

import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

/** Gives processors an Iceberg catalog that carries its own configuration and identity. */
@Tags({"iceberg", "catalog"})
@CapabilityDescription("Gives access to the tables of one Apache Iceberg catalog.")
public interface IcebergCatalogService extends ControllerService {

  /**
   * Returns the catalog, which the service owns and closes.
   *
   * <p>The catalog, its tables and their files act as the service's user on whichever thread calls
   * them. The catalog also implements {@code SupportsNamespaces}; each table it loads has {@code
   * TableOperations} of its own, and a {@code FileIO} that implements {@code
   * SupportsPrefixOperations}.
   */
  Catalog catalog();
}
