package io.icefloe.nifi.processors.testing;

import io.icefloe.nifi.catalog.HadoopCatalogService;
import io.icefloe.nifi.testing.Warehouse;
import java.util.Map;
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

  /** Adds and enables a service with these properties. */
  public static <S extends ControllerService> S enable(
      TestRunner runner, String id, S service, Map<String, String> properties) {
    add(runner, id, service);
    properties.forEach((name, value) -> runner.setProperty(service, name, value));
    runner.enableControllerService(service);
    return service;
  }

  /** Points the runner's processor at the warehouse and its namespace. */
  public static ControllerService register(TestRunner runner, Warehouse warehouse) {
    ControllerService service =
        warehouse instanceof ServedWarehouse served
            ? served.enable(runner)
            : enable(
                runner,
                SERVICE_ID,
                new HadoopCatalogService(),
                Map.of("warehouse-path", warehouse.folder().toString()));
    runner.setProperty("catalog-service", SERVICE_ID);
    // FetchIcebergSplit learns its table from the split.
    if (runner.getProcessor().getPropertyDescriptors().stream()
        .anyMatch(property -> property.getName().equals("catalog-namespace"))) {
      runner.setProperty("catalog-namespace", Warehouse.NAMESPACE);
    }
    return service;
  }
}
