package io.icefloe.nifi.processors.testing;

import io.icefloe.nifi.api.IcebergCatalogService;
import io.icefloe.nifi.error.Fault;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.commons.lang3.ClassUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.util.TestRunner;

/**
 * A real catalog whose calls can be made to fail, or to let something else happen first. A step is
 * a call on the catalog, a table's operations or its file IO, and is named like the method; the
 * moment after a commit is the step {@link #REPLY}.
 */
public final class FaultInjectingCatalog extends AbstractControllerService
    implements IcebergCatalogService {
  public static final String COMMIT = "commit";
  public static final String REPLY = "reply";

  private static final Set<String> STEPS =
      Set.of(
          "loadTable",
          "refresh",
          COMMIT,
          "newInputFile",
          "newOutputFile",
          "deleteFile",
          "listPrefix",
          "deletePrefix");

  private final Catalog catalog;
  private volatile Consumer<String> onStep = step -> {};

  /** Stands in for the runner's catalog service, which {@link Runners#register} has added. */
  public FaultInjectingCatalog(TestRunner runner) {
    IcebergCatalogService real =
        runner.getControllerService(Runners.SERVICE_ID, IcebergCatalogService.class);
    this.catalog = watched(Catalog.class, real.catalog());
    Runners.enable(runner, "catalog-service", this);
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  /** Fails step {@code n}, counted from 0 and from now. The result tells whether it was reached. */
  public AtomicBoolean failAt(int n) {
    return fail(n, n);
  }

  /** Fails step {@code n} and all later ones, so that nothing is cleaned up, as in a crash. */
  public AtomicBoolean crashAt(int n) {
    return fail(n, Integer.MAX_VALUE);
  }

  /** Runs {@code action}, which may throw, the next time that the named step is reached. */
  public void before(String name, Runnable action) {
    AtomicBoolean done = new AtomicBoolean();
    onStep(
        step -> {
          if (step.equals(name) && done.compareAndSet(false, true)) {
            action.run();
          }
        });
  }

  public void onStep(Consumer<String> listener) {
    onStep = listener;
  }

  public void mend() {
    onStep(step -> {});
  }

  public static RuntimeException outage() {
    return new UncheckedIOException(new SocketException("Connection reset"));
  }

  private AtomicBoolean fail(int first, int last) {
    AtomicInteger steps = new AtomicInteger();
    AtomicBoolean reached = new AtomicBoolean();
    onStep(
        step -> {
          int number = steps.getAndIncrement();
          if (number >= first && number <= last) {
            reached.set(true);
            throw outage();
          }
        });
    return reached;
  }

  private <T> T watched(Class<T> type, T real) {
    Class<?>[] interfaces = ClassUtils.getAllInterfaces(real.getClass()).toArray(Class<?>[]::new);
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            interfaces,
            (proxy, method, arguments) -> call(real, method, arguments)));
  }

  /**
   * An outage is thrown as it is, so the caller cannot know that nothing was sent. Any other
   * failure stands for one inside our own catalogs, which report what they have not sent as a
   * fault.
   */
  private void beforeCommit() {
    try {
      onStep.accept(COMMIT);
    } catch (UncheckedIOException | CommitFailedException | CommitStateUnknownException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      throw Fault.of(e);
    }
  }

  private Object call(Object real, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals(COMMIT)) {
      beforeCommit();
    } else if (STEPS.contains(method.getName())) {
      onStep.accept(method.getName());
    }
    Object result;
    try {
      result = method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
    if (method.getName().equals(COMMIT)) {
      onStep.accept(REPLY);
    }
    if (result instanceof BaseTable table) {
      return new BaseTable(watched(TableOperations.class, table.operations()), table.name());
    }
    if (result instanceof TableOperations operations) {
      return watched(TableOperations.class, operations);
    }
    return result instanceof FileIO io ? watched(FileIO.class, io) : result;
  }
}
