package io.icefloe.nifi.processors.statement;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.sql.run.Trigger;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import javax.annotation.Nullable;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessContext;

/**
 * A FlowFile that runs the script. Its progress is kept in the processor's local state, as a
 * FlowFile stays on its node. The session's state would not do, because it is lost in a rollback.
 */
public final class FlowFileTrigger implements Trigger {
  /** NiFi writes the whole state at each change, so it has to stay small. */
  static final int REMEMBERED = 200;

  private static final String UNFINISHED = "open ";
  private static final String FINISHED = "done ";

  private final String writer;
  private final ProcessContext context;
  private final Map<String, String> attributes;
  private final long entryDate;
  private final BooleanSupplier stopped;
  private final ProcessorState state;

  public FlowFileTrigger(
      String writer,
      ProcessContext context,
      Map<String, String> attributes,
      long entryDate,
      BooleanSupplier stopped) {
    this.writer = writer;
    this.context = context;
    this.attributes = attributes;
    this.entryDate = entryDate;
    this.stopped = stopped;
    this.state = new ProcessorState(context.getStateManager(), () -> false);
  }

  @Override
  public String writer() {
    return writer;
  }

  @Override
  public String id() {
    return attributes.getOrDefault(CoreAttributes.UUID.key(), "");
  }

  @Override
  public long entryDate() {
    return entryDate;
  }

  /** An attribute's value, or a dynamic property's expression with the attributes that it names. */
  @Override
  public String sourceOf(String parameter) {
    for (Map.Entry<PropertyDescriptor, String> property : context.getProperties().entrySet()) {
      if (property.getKey().isDynamic() && property.getKey().getName().equals(parameter)) {
        String expression = Strings.nullToEmpty(property.getValue());
        return expression + new TreeMap<>(Maps.filterKeys(attributes, expression::contains));
      }
    }
    return attributes.getOrDefault(parameter, "");
  }

  @Override
  public @Nullable String progress() {
    String entry = state.read(Scope.LOCAL).get(id());
    return entry == null ? null : Iterables.getLast(Splitter.on(' ').limit(3).split(entry));
  }

  /**
   * An entry is "open" or "done", the time, and the progress. In the order of text, the first entry
   * is then the oldest of those that are done.
   */
  @Override
  public void saveProgress(String progress, boolean finished) {
    String entry = (finished ? FINISHED : UNFINISHED) + System.currentTimeMillis() + " " + progress;
    state.update(
        Scope.LOCAL,
        entries -> {
          entries.remove(id());
          if (entries.size() >= REMEMBERED) {
            entries.values().remove(Collections.min(entries.values()));
          }
          entries.put(id(), entry);
        });
  }

  @Override
  public ZoneId zone() {
    return PropertyValues.zone(context, StatementProperties.TIME_ZONE);
  }

  @Override
  public void checkCancelled() {
    if (stopped.getAsBoolean()) {
      throw new CancellationException();
    }
  }
}
