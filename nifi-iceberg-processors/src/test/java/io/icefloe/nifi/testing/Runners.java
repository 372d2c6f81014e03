package io.icefloe.nifi.testing;

import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.TestRunner;

/** Controller services for a {@link TestRunner}, without the checked exception. */
public final class Runners {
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
}
