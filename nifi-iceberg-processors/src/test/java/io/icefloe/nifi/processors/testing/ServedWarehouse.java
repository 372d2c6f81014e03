package io.icefloe.nifi.processors.testing;

import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.util.TestRunner;

/** Tables behind servers, which a processor needs more than a HadoopCatalogService to reach. */
public abstract class ServedWarehouse extends Warehouse {
  protected ServedWarehouse(Path folder, Catalog catalog) {
    super(folder, catalog);
  }

  /**
   * Adds and enables the catalog service under {@link Runners#SERVICE_ID}, with any that it needs.
   */
  protected abstract ControllerService enable(TestRunner runner);
}
