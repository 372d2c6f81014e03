package io.icefloe.nifi.convert.in.route;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.Undecodable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/** The field whose value parts the records of a stream: a name, or names joined by dots. */
public final class RoutePath {
  private static final String PAYLOAD = "payload";

  private final String text;
  private final Set<List<String>> spellings;
  private final boolean events;

  /**
   * With {@code events}, the records are change events, which Kafka Connect may have wrapped in a
   * payload.
   */
  public RoutePath(String text, boolean events) {
    this.text = text.trim();
    this.spellings =
        ImmutableSet.of(
            ImmutableList.of(this.text), Splitter.on('.').trimResults().splitToList(text));
    this.events = events;
  }

  /**
   * The field's value as text, or null if it is missing, null or blank.
   *
   * @throws BadRecord if it is not a single value
   */
  public @Nullable String valueIn(RawRecord record) {
    Object value = find(record);
    RawRecord payload = events && value == null ? RawRecord.of(record.get(PAYLOAD)) : null;
    if (payload != null) {
      value = find(payload);
    }
    if (value == null) {
      return null;
    }
    if (value instanceof Undecodable
        || RawValues.list(value) != null
        || RawValues.map(value) != null
        || RawValues.bytes(value) != null) {
      throw RawValues.reject(
              value, "cannot choose a table, as it is not a text, a number or a date")
          .within(text);
    }
    return StringUtils.stripToNull(
        value instanceof BigDecimal ? ((BigDecimal) value).toPlainString() : value.toString());
  }

  /** Whether records with these fields can have the field. */
  public boolean canBeIn(RawSchema fields) {
    return spellings.stream().anyMatch(steps -> fields.indexOf(steps.get(0)) >= 0);
  }

  /**
   * The ways to read the text, each as the names to follow. A field whose own name has dots goes
   * first.
   */
  Set<List<String>> spellings() {
    return spellings;
  }

  /** Whether a field's name is the one that a step means. */
  static boolean isNamed(String field, String step) {
    return RawSchema.clean(field).equalsIgnoreCase(step);
  }

  @Override
  public String toString() {
    return text;
  }

  private @Nullable Object find(RawRecord record) {
    for (List<String> steps : spellings) {
      Object value = follow(record, steps);
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  private static @Nullable Object follow(RawRecord record, List<String> steps) {
    Object value = record;
    for (String step : steps) {
      RawRecord parent = RawRecord.of(value);
      if (parent == null) {
        return null;
      }
      value = null;
      // The records of one FlowFile may spell the name in several ways.
      for (int i = 0; i < parent.size(); i++) {
        if (parent.get(i) != null && isNamed(parent.name(i), step)) {
          if (value != null) {
            throw new BadRecord(
                step, "two fields whose names differ only in case or spaces are the Route Field");
          }
          value = parent.get(i);
        }
      }
    }
    return value;
  }
}
