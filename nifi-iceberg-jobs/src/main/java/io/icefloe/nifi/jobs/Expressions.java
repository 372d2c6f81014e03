package io.icefloe.nifi.jobs;

import io.icefloe.nifi.jobs.script.Template;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells a job's text for the properties in which NiFi evaluates Expression Language. */
final class Expressions {
  /** NiFi's parser overlooks closing braces between a # and its opening brace. */
  private static final Pattern SPECIAL = Pattern.compile("\\$|#(?=[{}])");

  private Expressions() {}

  /** The prefix keeps a variable apart from NiFi's functions, core attributes and environment. */
  static String attribute(String variable) {
    return "job." + variable;
  }

  /**
   * Evaluates to exactly this text. NiFi's own escapes, $$ and ##, are undone or not depending on
   * what else the property holds, so each special character becomes a constant instead.
   */
  static String text(String text) {
    return SPECIAL.matcher(text).replaceAll(Matcher.quoteReplacement("${literal('") + "$0')}");
  }

  static String of(Template template) {
    return template.render(Expressions::text, name -> "${" + attribute(name) + "}");
  }
}
