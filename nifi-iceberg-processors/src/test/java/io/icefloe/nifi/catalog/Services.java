package io.icefloe.nifi.catalog;

import io.icefloe.nifi.processors.testing.Runners;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.util.MockConfigurationContext;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.MockVariableRegistry;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs catalog services without a processor, and disables them after each test. */
public final class Services implements AfterEachCallback {
  private final TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
  private final List<ControllerService> added = new ArrayList<>();

  public <S extends ControllerService> S add(S service, Map<String, String> properties) {
    Runners.add(runner, "catalog-" + added.size(), service);
    properties.forEach((name, value) -> runner.setProperty(service, name, value));
    added.add(service);
    return service;
  }

  public Catalog enable(CatalogService service, Map<String, String> properties) {
    runner.enableControllerService(add(service, properties));
    return service.catalog();
  }

  public Catalog folder(Object warehouse) {
    return enable(new HadoopCatalogService(), Map.of("warehouse-path", warehouse.toString()));
  }

  public TestRunner runner() {
    return runner;
  }

  /** What the canvas would show on the service's warning sign. */
  public String problems(ControllerService service, Map<String, String> properties) {
    var context = new MockProcessContext(add(service, properties));
    properties.forEach(context::setProperty);
    return context.validate().stream()
        .filter(result -> !result.isValid())
        .map(Object::toString)
        .collect(Collectors.joining("\n"));
  }

  /** Each step as "OUTCOME name: explanation". */
  public <S extends ControllerService & VerifiableControllerService> List<String> verify(
      S service, Map<String, String> properties) {
    var values =
        properties.entrySet().stream()
            .collect(
                Collectors.toMap(
                    entry -> service.getPropertyDescriptor(entry.getKey()), Map.Entry::getValue));
    var context =
        new MockConfigurationContext(
            service,
            values,
            runner.getProcessContext().getControllerServiceLookup(),
            new MockVariableRegistry());
    return service.verify(context, runner.getLogger(), Map.of()).stream()
        .map(Services::describe)
        .toList();
  }

  private static String describe(ConfigVerificationResult step) {
    return step.getOutcome() + " " + step.getVerificationStepName() + ": " + step.getExplanation();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    added.stream()
        .filter(runner::isControllerServiceEnabled)
        .forEach(runner::disableControllerService);
  }
}
