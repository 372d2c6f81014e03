package io.icefloe.nifi.filter;

import com.google.common.base.CharMatcher;
import javax.annotation.Nullable;

/** The six comparisons. */
public enum Operator {
  EQ("=", false, true, false),
  NE("<>", true, false, true),
  LT("<", true, false, false),
  LE("<=", true, true, false),
  GT(">", false, false, true),
  GE(">=", false, true, true);

  private final String symbol;
  private final boolean below;
  private final boolean equal;
  private final boolean above;

  Operator(String symbol, boolean below, boolean equal, boolean above) {
    this.symbol = symbol;
    this.below = below;
    this.equal = equal;
    this.above = above;
  }

  public static @Nullable Operator of(String spelling) {
    String symbol = CharMatcher.whitespace().removeFrom(spelling);
    for (Operator operator : values()) {
      if (operator.symbol.equals(symbol)) {
        return operator;
      }
    }
    return symbol.equals("==") ? EQ : symbol.equals("!=") ? NE : null;
  }

  /** Whether the comparison holds, given the sign of left minus right. */
  public boolean holds(int sign) {
    return sign < 0 ? below : sign > 0 ? above : equal;
  }

  public Operator negated() {
    return with(!below, !equal, !above);
  }

  /** The operator that says the same with left and right exchanged. */
  Operator mirrored() {
    return with(/* below= */ above, equal, /* above= */ below);
  }

  private static Operator with(boolean below, boolean equal, boolean above) {
    for (Operator operator : values()) {
      if (operator.below == below && operator.equal == equal && operator.above == above) {
        return operator;
      }
    }
    throw new AssertionError();
  }

  @Override
  public String toString() {
    return symbol;
  }
}
