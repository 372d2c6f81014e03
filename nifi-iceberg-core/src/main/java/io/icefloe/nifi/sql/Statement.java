package io.icefloe.nifi.sql;

import io.icefloe.nifi.sql.run.Action;
import java.util.List;
import java.util.Set;

/** One parsed statement, whose parameters have their values. */
final class Statement {
  /** Its first keywords, such as "ALTER TABLE". */
  final String kind;

  final int line;
  final String text;
  final Set<String> parameters;

  /** The namespace that USE gave to its table, or else no parts. */
  final List<String> usedNamespace;

  final Action action;

  Statement(
      String kind,
      int line,
      String text,
      Set<String> parameters,
      List<String> usedNamespace,
      Action action) {
    this.kind = kind;
    this.line = line;
    this.text = text;
    this.parameters = parameters;
    this.usedNamespace = usedNamespace;
    this.action = action;
  }
}
