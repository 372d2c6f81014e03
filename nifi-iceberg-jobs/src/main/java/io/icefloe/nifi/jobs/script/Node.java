package io.icefloe.nifi.jobs.script;

import com.fasterxml.jackson.core.JsonToken;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.annotation.Nullable;

/**
 * A value of a script, with its place. It remembers which keys were asked for, so that the others
 * can be reported. An accessor that meets the wrong kind of value records the problem and returns
 * something empty.
 */
final class Node {
  private static final int MAX_EXPONENT = 1000;

  private final Findings findings;
  private final @Nullable Node parent;
  private final String key;
  private final int line;
  private final JsonToken token;
  private final String text;
  private final List<Node> children = new ArrayList<>();
  private final Set<String> keysAsked = new LinkedHashSet<>();

  Node(
      Findings findings,
      @Nullable Node parent,
      String key,
      int line,
      JsonToken token,
      String text) {
    this.findings = findings;
    this.parent = parent;
    this.key = key;
    this.line = line;
    this.token = token;
    this.text = text;
  }

  /** An empty node whose problems nobody hears of. */
  static Node nothing() {
    return new Node(new Findings(), null, "", 0, JsonToken.VALUE_NULL, "");
  }

  /** The member with this key in any case, or else an empty node. */
  Node get(String wanted) {
    keysAsked.add(wanted);
    Node found = null;
    for (Node member : members()) {
      if (member.key().equalsIgnoreCase(wanted)) {
        if (found == null) {
          found = member;
        } else {
          member.problem("is given twice, first on line " + found.line + ". Keep one.");
        }
      }
    }
    if (found != null) {
      return found;
    }
    // A parent that is missing or broken has been reported, and its parts need not be.
    return findings.hasProblem(this)
        ? nothing()
        : new Node(findings, this, wanted, line, JsonToken.VALUE_NULL, "");
  }

  boolean has(String wanted) {
    return isObject() && children.stream().anyMatch(child -> child.key().equalsIgnoreCase(wanted));
  }

  List<Node> members() {
    if (!isObject() && !isEmpty()) {
      problem("must be an object, in braces.");
    }
    return isObject() ? children : Collections.emptyList();
  }

  /** A single value counts as a list of one. */
  List<Node> items() {
    return isArray()
        ? children
        : isEmpty() ? Collections.emptyList() : Collections.singletonList(this);
  }

  /** Absent, null, blank, or without members. */
  boolean isEmpty() {
    return token.isStructStart() ? children.isEmpty() : text.trim().isEmpty();
  }

  Node required() {
    if (isEmpty()) {
      problem("is missing or empty.");
    }
    return this;
  }

  /** A scalar exactly as written. */
  String verbatim() {
    if (token.isStructStart() && !isEmpty()) {
      problem("must be a single value, not a list or an object.");
    }
    return text;
  }

  String text() {
    return verbatim().trim();
  }

  /** One of a few fixed words, whatever its case and spacing. */
  String word() {
    return verbatim().replaceAll("[\\s_]", "").toLowerCase(Locale.ROOT);
  }

  /** A number, in quotes or not; null if empty. */
  @Nullable
  BigDecimal number() {
    if (isEmpty()) {
      return null;
    }
    try {
      BigDecimal number = new BigDecimal(text());
      if (Math.abs((long) number.scale()) <= MAX_EXPONENT) {
        return number;
      }
      problem("is out of range.");
    } catch (NumberFormatException e) {
      problem("must be a number in plain digits, not \"" + text + "\".");
    }
    return null;
  }

  JsonToken token() {
    return token;
  }

  String key() {
    return key.trim();
  }

  int line() {
    return line;
  }

  void add(Node child) {
    children.add(child);
  }

  /** The flow cannot do what this says. */
  void problem(String what) {
    findings.problem(this, what);
  }

  /** The flow does this differently, or needs a hand. */
  void note(String what) {
    findings.note(this, what);
  }

  void uses(String variable) {
    findings.variables().add(variable);
  }

  /** Reports the keys that nobody asked for, in every object that was looked into. */
  void reportUnknownKeys() {
    for (Node child : children) {
      if (keysAsked.isEmpty()
          || !isObject()
          || keysAsked.stream().anyMatch(child.key()::equalsIgnoreCase)) {
        child.reportUnknownKeys();
      } else if (child.isEmpty()) {
        child.note("is an unknown key. It is empty, and was left out.");
      } else {
        child.problem(
            "is an unknown key. Remove it, or use one of " + String.join(", ", keysAsked) + ".");
      }
    }
  }

  private boolean isObject() {
    return token == JsonToken.START_OBJECT;
  }

  private boolean isArray() {
    return token == JsonToken.START_ARRAY;
  }

  private String path() {
    if (parent == null) {
      return "";
    }
    String above = parent.path();
    return parent.isArray() ? above + "[" + key + "]" : above.isEmpty() ? key : above + "." + key;
  }

  @Override
  public String toString() {
    return "line " + line + (parent == null ? "" : ", " + path());
  }
}
