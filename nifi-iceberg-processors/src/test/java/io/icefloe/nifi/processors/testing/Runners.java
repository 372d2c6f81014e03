package io.icefloe.nifi.processors.testing;

import io.icefloe.nifi.catalog.HadoopCatalogService;
import io.icefloe.nifi.testing.Warehouse;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.TestRunner;

/** Controller services for a {@link TestRunner}, without the checked exception. */
public final class Runners {
  public static final String SERVICE_ID = "catalog";

  private Runners() {}

  /** Adds a service, still disabled so that its properties can be set. */
  public static void add(TestRunner runner, String id, ControllerService service) {
    try {
      runner.addControllerService(id, service);
    } catch (InitializationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Adds and enables a service, as the value of the processor's {@code property}. */
  public static void enable(TestRunner runner, String property, ControllerService service) {
    add(runner, property, service);
    runner.enableControllerService(service);
    runner.setProperty(property, property);
  }

  /** Points the runner's processor at the warehouse and its namespace. */
  public static HadoopCatalogService register(TestRunner runner, Warehouse warehouse) {
    HadoopCatalogService service = new HadoopCatalogService();
    add(runner, SERVICE_ID, service);
    runner.setProperty(service, HadoopCatalogService.WAREHOUSE, warehouse.folder().toString());
    runner.enableControllerService(service);
    runner.setProperty("catalog-service", SERVICE_ID);
    // FetchIcebergSplit learns its table from the split.
    if (runner.getProcessor().getPropertyDescriptors().stream()
        .anyMatch(property -> property.getName().equals("catalog-namespace"))) {
      runner.setProperty("catalog-namespace", Warehouse.NAMESPACE);
    }
    return service;
  }
}
