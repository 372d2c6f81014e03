package io.icefloe.nifi.jobs.script;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/** Text with variables in it: {@code $name} or <code>${name}</code>. A doubled $ makes one text. */
public final class Template {
  private static final String NAME = "([A-Za-z_]\\w*+)";
  private static final Pattern VARIABLE =
      Pattern.compile("\\$(\\$?)(?:" + NAME + "|\\{\\s*+" + NAME + "\\s*+})");
  private static final Pattern FORMULA = Pattern.compile("\\$[{\\[]");

  /** Text and names in turn, with text at both ends. */
  private final List<String> parts = new ArrayList<>();

  private Template() {}

  static Template read(Node node, String text) {
    Template template = new Template();
    StringBuilder literal = new StringBuilder();
    int end = 0;
    Matcher found = VARIABLE.matcher(text);
    while (found.find()) {
      literal.append(text, end, found.start());
      end = found.end();
      if (found.group(1).isEmpty()) {
        String name = found.group(2) == null ? found.group(3) : found.group(2);
        node.uses(name);
        template.parts.add(literal.toString());
        template.parts.add(name);
        literal.setLength(0);
      } else {
        literal.append(text, found.start() + 1, end);
      }
    }
    template.parts.add(literal.append(text, end, text.length()).toString());
    if (FORMULA.matcher(found.replaceAll(" ")).find()) {
      node.note("is taken as plain text. If it is a formula, put a variable in its place.");
    }
    return template;
  }

  /** For a place that takes no variable. */
  static String constant(Node node, String text) {
    Template template = read(node, text);
    if (!template.isConstant()) {
      node.problem("cannot hold a variable. Write its value, or $$ for a plain $.");
    }
    return template.toString();
  }

  public boolean isConstant() {
    return parts.size() == 1;
  }

  /** The name, if this is one variable and nothing else. */
  public @Nullable String loneVariable() {
    boolean lone = parts.size() == 3 && parts.get(0).isEmpty() && parts.get(2).isEmpty();
    return lone ? parts.get(1) : null;
  }

  /** Puts the pieces together again: text through one function, and names through the other. */
  public String render(UnaryOperator<String> text, UnaryOperator<String> variable) {
    StringBuilder whole = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      whole.append((i % 2 == 0 ? text : variable).apply(parts.get(i)));
    }
    return whole.toString();
  }

  @Override
  public String toString() {
    return render(text -> text, name -> "$" + name);
  }
}
