package io.icefloe.nifi.jobs;

import io.icefloe.nifi.flow.Parameters;
import io.icefloe.nifi.jobs.script.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where a job's variables get their values. Each is a parameter, read once at the start of a run.
 */
public final class Variables {
  /** Twelve hours before midnight is yesterday, also on the days when the clocks change. */
  private static final String YESTERDAY =
      "${now():format('yyyyMMdd'):toDate('yyyyMMdd'):toNumber():minus(43200000):format('yyyyMMdd')}";

  private final Map<String, String> expressions = new TreeMap<>();

  /** The given values are plain text, and replace the built-in ones. */
  public Variables(Map<String, String> values) {
    expressions.put("bizdate", YESTERDAY);
    expressions.put("cyctime", "${now():format('yyyyMMddHHmmss')}");
    values.forEach((name, value) -> expressions.put(name, Expressions.text(value)));
  }

  /**
   * Returns the reference. A variable without a value gets no parameter: NiFi then refuses to start
   * the flow, where an empty parameter would run it with a piece missing from a name or a filter.
   */
  String declare(String name, Parameters parameters) {
    String expression = expressions.get(name);
    return expression == null
        ? Parameters.reference(Expressions.attribute(name))
        : parameters.add(Expressions.attribute(name), expression, "The job's $" + name);
  }

  List<String> notes(Job job) {
    List<String> notes = new ArrayList<>();
    for (String name : job.variables()) {
      if (!expressions.containsKey(name)) {
        notes.add(
            String.format(
                "$%s has no value. The flow cannot start until you add the parameter %s, or convert"
                    + " with -p %s=VALUE.",
                name, Expressions.attribute(name), name));
      }
    }
    return notes;
  }

  @Override
  public String toString() {
    return expressions.toString();
  }
}
