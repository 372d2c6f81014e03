package io.icefloe.nifi.jobs.script;

import com.fasterxml.jackson.core.JsonToken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The reader's and the writer's columns, paired by position. Both are empty for all columns. */
public final class Columns {
  private static final Pattern QUOTED = Pattern.compile("(?s)`.+`|\".+\"");
  private static final Pattern COMPUTED = Pattern.compile("(?is)'.*|.*\\(.*|[-+]?[\\d.]++|null");

  private final List<String> source;
  private final List<String> target;

  Columns(Node reader, Node writer) {
    List<String> read = list(reader);
    List<String> written = list(writer);
    source = read.isEmpty() ? written : read;
    target = written.isEmpty() ? read : written;
    if (source.size() != target.size()) {
      writer.problem(
          String.format(
              "has %d columns and the reader has %d. They pair by position.",
              target.size(), source.size()));
    }
    if (new HashSet<>(target).size() < target.size()) {
      (written.isEmpty() ? reader : writer).problem("names a column of the target twice.");
    }
    if (read.isEmpty() || written.isEmpty()) {
      (read.isEmpty() ? reader : writer)
          .note("is *, so columns pair by name. To pair by position, list them on both sides.");
    }
  }

  private static List<String> list(Node list) {
    List<String> names = names(list.required());
    if (names.contains("*") && names.size() > 1) {
      list.problem("mixes * with names. List every column.");
    }
    return names.contains("*") ? Collections.emptyList() : names;
  }

  /** From a list, or from one text with commas. */
  static List<String> names(Node list) {
    List<String> names = new ArrayList<>();
    for (Node item : list.items()) {
      boolean single = list.token() != JsonToken.START_ARRAY;
      for (String name : single ? item.text().split(",", -1) : new String[] {item.text()}) {
        names.add(name(item, name.trim()));
      }
    }
    return names;
  }

  static String name(Node node, String text) {
    if (text.isEmpty()) {
      node.problem("must be the name of a column.");
    } else if (QUOTED.matcher(text).matches()) {
      return Template.constant(node, text.substring(1, text.length() - 1));
    } else if (COMPUTED.matcher(text).matches()) {
      node.problem(
          "is a constant or an expression, and only columns can be copied. If it is a name, put it"
              + " in backticks.");
    }
    return Template.constant(node, text);
  }

  /** Whether the writer has these columns, as far as the script tells. */
  boolean writes(List<String> names) {
    Set<String> written = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    written.addAll(target);
    return target.isEmpty() || written.containsAll(names);
  }

  public List<String> source() {
    return Collections.unmodifiableList(source);
  }

  public List<String> target() {
    return Collections.unmodifiableList(target);
  }
}
