package io.icefloe.nifi.filter.syntax;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A name or a value as it was written, before a column gives the value its type. */
public final class Operand {
  public static final Operand NULL = new Operand(Kind.NULL, "NULL", ImmutableList.of());
  public static final Operand TRUE = of(Kind.BOOLEAN, "true");
  public static final Operand FALSE = of(Kind.BOOLEAN, "false");

  /** How an operand was written. */
  public enum Kind {
    COLUMN,
    BINDING,
    TEXT,
    NUMBER,
    BOOLEAN,
    HEX,
    NULL
  }

  private final Kind kind;
  private final String text;
  private final ImmutableList<String> path;

  private Operand(Kind kind, String text, List<String> path) {
    this.kind = kind;
    this.text = text;
    this.path = ImmutableList.copyOf(path);
  }

  public static Operand of(Kind kind, String text) {
    return new Operand(kind, text, ImmutableList.of());
  }

  static Operand column(List<String> path) {
    return new Operand(Kind.COLUMN, String.join(".", path), path);
  }

  public static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  public boolean is(Kind other) {
    return kind == other;
  }

  public String text() {
    return text;
  }

  public List<String> path() {
    return path;
  }

  @Override
  public String toString() {
    String shown = StringUtils.abbreviate(text, 80);
    return is(Kind.TEXT) ? quote(shown) : is(Kind.HEX) ? "X" + quote(shown) : shown;
  }
}
