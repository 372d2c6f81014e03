package io.icefloe.nifi.lookup;

import com.google.common.base.Ticker;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.api.IcebergCatalogService;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.index.TableIndex;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.verify.Checklist;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import javax.annotation.Nullable;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.lookup.LookupFailureException;
import org.apache.nifi.lookup.RecordLookupService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.serialization.record.Record;
import org.slf4j.LoggerFactory;

/** Answers LookupRecord from a copy of a table in memory, which follows the table's snapshots. */
@Tags({"iceberg", "lakehouse", "lookup", "enrich", "join", "dimension", "record", "key", "cache"})
@CapabilityDescription(
    "Looks up an Iceberg table's rows by key, for LookupRecord. Holds the table in"
        + " memory and reloads it in the background when it changes. During an outage it"
        + " keeps answering from the rows that it last loaded.")
public class IcebergLookupService extends AbstractControllerService
    implements RecordLookupService, VerifiableControllerService {
  private static final long NANOS_BETWEEN_WARNINGS = TimeUnit.MINUTES.toNanos(1);

  private final Ticker clock;
  private volatile @Nullable Enabled enabled;

  public IcebergLookupService() {
    this(Ticker.systemTicker());
  }

  IcebergLookupService(Ticker clock) {
    this.clock = clock;
  }

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return LookupProperties.ALL;
  }

  /**
   * Loads the table. LookupRecord sends a FlowFile to failure at any exception, so the service must
   * not be enabled before it can answer. NiFi tries again until it is, and FlowFiles wait in their
   * queue meanwhile.
   */
  @OnEnabled
  public void enable(ConfigurationContext context) throws InitializationException {
    try {
      enabled = new Enabled(context);
    } catch (RuntimeException | Error e) {
      // Given a cause, NiFi would repeat it in the bulletin.
      LoggerFactory.getLogger(getClass()).info("Could not enable {}", this, e);
      throw new InitializationException(Fault.of(e).about(label(context)));
    }
  }

  @OnDisabled
  public void disable() {
    Enabled closing = enabled;
    enabled = null;
    if (closing != null) {
      closing.refresher.stop();
    }
  }

  @Override
  public Set<String> getRequiredKeys() {
    Enabled state = enabled;
    return state == null ? ImmutableSet.of() : ImmutableSet.copyOf(state.keys);
  }

  @Override
  public Optional<Record> lookup(Map<String, Object> coordinates) throws LookupFailureException {
    Enabled state = enabled;
    if (state == null) {
      throw new LookupFailureException("IcebergLookupService is not enabled.");
    }
    return Optional.ofNullable(state.find(coordinates));
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ConfigurationContext context, ComponentLog log, Map<String, String> variables) {
    Checklist checklist = new Checklist();
    checklist.step(
        "Rows",
        () -> {
          TableIndex trial = load(context, () -> true);
          return String.format(
              "Holds %s. LookupRecord needs a property for each key: %s.",
              trial.current().describe(), String.join(", ", keys(context, trial)));
        });
    return checklist.results();
  }

  /** Refreshes at once, so that a test need not wait for the interval. */
  void refresh() {
    Enabled state = enabled;
    if (state != null) {
      state.refresher.refresh(state.index);
    }
  }

  private static TableIndex load(ConfigurationContext context, BooleanSupplier running) {
    return new TableIndex(
        context.getProperty(TableAddress.CATALOG).asControllerService(IcebergCatalogService.class)
            ::catalog,
        LookupProperties.request(context),
        running);
  }

  /**
   * LookupRecord compares these with its properties' names, so they are spelled as they were typed.
   */
  private static String[] keys(ConfigurationContext context, TableIndex index) {
    String typed = LookupProperties.optional(context, LookupProperties.KEY_COLUMNS);
    return (typed == null ? index.keyColumns() : LookupProperties.keyNames(typed))
        .toArray(new String[0]);
  }

  private static String label(ConfigurationContext context) {
    return ScanRequest.label(
        PropertyValues.evaluate(context, LookupProperties.NAMESPACE, ImmutableMap.of()),
        PropertyValues.evaluate(context, LookupProperties.TABLE, ImmutableMap.of()));
  }

  /** What the service holds while it is enabled. */
  private final class Enabled {
    final String table;
    final Refresher refresher;
    final TableIndex index;
    final String[] keys;
    private final AtomicLong lastWarning = new AtomicLong(clock.read() - NANOS_BETWEEN_WARNINGS);

    Enabled(ConfigurationContext context) {
      long millis =
          context
              .getProperty(LookupProperties.REFRESH_INTERVAL)
              .asTimePeriod(TimeUnit.MILLISECONDS);
      table = label(context);
      refresher = new Refresher(table, Duration.ofMillis(millis), getLogger(), clock);
      index = load(context, refresher::isRunning);
      keys = keys(context, index);
      getLogger().info("{}: holds {}.", table, index.current().describe());
      refresher.start(index);
    }

    @Nullable
    Record find(Map<String, Object> coordinates) throws LookupFailureException {
      Object[] values = new Object[keys.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = coordinates.get(keys[i]);
        if (values[i] == null && !coordinates.containsKey(keys[i])) {
          throw new LookupFailureException(
              String.format(
                  "%s: the look-up has no coordinate \"%s\", only %s. Add a property of that name"
                      + " to LookupRecord, with the RecordPath of the value to look up.",
                  table, keys[i], coordinates.keySet()));
        }
      }
      try {
        return index.current().find(values);
      } catch (BadRecord misfit) {
        warn(misfit);
        return null;
      }
    }

    /** No row can have such a key, and failing would hold up the FlowFile's other records too. */
    private void warn(BadRecord misfit) {
      long now = clock.read();
      long last = lastWarning.get();
      if (now - last >= NANOS_BETWEEN_WARNINGS && lastWarning.compareAndSet(last, now)) {
        getLogger()
            .warn(
                "{}: a record is unmatched because its key does not fit {}. Others like it are not"
                    + " reported for a minute.",
                table,
                misfit.getMessage());
      }
    }
  }
}
