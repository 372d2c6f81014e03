package io.icefloe.nifi.lookup;

import com.google.common.base.Ticker;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.testing.Warehouse;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.lookup.LookupFailureException;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.util.LogMessage;
import org.apache.nifi.util.MockConfigurationContext;
import org.apache.nifi.util.MockVariableRegistry;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.slf4j.helpers.MessageFormatter;

/** An IcebergLookupService on a warehouse, with a clock that only the test moves. */
final class LookupRig implements AutoCloseable {
  private static final String ID = "lookup";

  final TestRunner runner = TestRunners.newTestRunner(ScanIceberg.class);
  final FaultInjectingCatalog catalog;
  final IcebergLookupService service;
  private final Map<PropertyDescriptor, String> settings = new HashMap<>();
  private final AtomicLong nanos = new AtomicLong();

  LookupRig(Warehouse warehouse, String table) {
    Runners.register(runner, warehouse);
    catalog = new FaultInjectingCatalog(runner);
    service =
        new IcebergLookupService(
            new Ticker() {
              @Override
              public long read() {
                return nanos.get();
              }
            });
    Runners.add(runner, ID, service);
    set("catalog-service", catalog.getIdentifier());
    set("catalog-namespace", Warehouse.NAMESPACE).set("table-name", table);
  }

  LookupRig set(String property, String value) {
    runner.setProperty(service, property, value);
    settings.put(service.getPropertyDescriptor(property), value);
    return this;
  }

  LookupRig enable() {
    runner.enableControllerService(service);
    return this;
  }

  void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  /** The record for a value of the only key, or null. */
  Record find(Object key) {
    try {
      return service
          .lookup(Collections.singletonMap(service.getRequiredKeys().iterator().next(), key))
          .orElse(null);
    } catch (LookupFailureException e) {
      throw new AssertionError(e);
    }
  }

  /** Presses Verify, and returns "OUTCOME: explanation". */
  String verify() {
    var context =
        new MockConfigurationContext(
            service,
            settings,
            runner.getProcessContext().getControllerServiceLookup(),
            new MockVariableRegistry());
    var step = service.verify(context, runner.getLogger(), Map.of()).get(0);
    return step.getOutcome() + ": " + step.getExplanation();
  }

  List<String> warnings() {
    return texts(runner.getControllerServiceLogger(ID).getWarnMessages());
  }

  List<String> errors() {
    return texts(runner.getControllerServiceLogger(ID).getErrorMessages());
  }

  private static List<String> texts(List<LogMessage> messages) {
    return messages.stream()
        .map(
            message ->
                MessageFormatter.arrayFormat(message.getMsg(), message.getArgs()).getMessage())
        .toList();
  }

  @Override
  public void close() {
    service.disable();
  }
}
