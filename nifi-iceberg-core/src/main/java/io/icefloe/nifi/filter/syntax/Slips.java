package io.icefloe.nifi.filter.syntax;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Map;
import java.util.regex.Pattern;

/** Advice on what people bring to a condition from other languages. */
public final class Slips {
  private static final Map<String, String> SYMBOLS =
      ImmutableMap.of(
          "=>", "write >= instead of =>",
          "=<", "write <= instead of =<",
          "&&", "write AND instead of &&",
          "||", "write OR instead of ||. To join texts, use Expression Language in a parameter");

  private static final String CLOCKS =
      "(?i)(?:CURRENT_(?:DATE|TIME|TIMESTAMP)|LOCALTIMESTAMP|SYSDATE|GETDATE|NOW)";
  private static final Pattern CLOCK = Pattern.compile(CLOCKS);

  /** A column may have such a name, but is then followed by neither a bracket nor arithmetic. */
  private static final Pattern CLOCK_IN_USE = Pattern.compile(CLOCKS + "\\s*+(?:[(+]|-(?!-))");

  private static final String CLOCK_ADVICE =
      "a condition cannot read the clock. Write a parameter such as :today, and add the dynamic property today with the value ${now():format('yyyy-MM-dd')}";

  private Slips() {}

  /** Throws if a slip starts at this offset, which is the start of a token. */
  static void refuse(String text, int offset, SyntaxErrors errors) {
    for (Map.Entry<String, String> symbol : SYMBOLS.entrySet()) {
      if (text.startsWith(symbol.getKey(), offset)) {
        throw errors.error(offset, symbol.getValue());
      }
    }
    if (CLOCK_IN_USE.matcher(text).region(offset, text.length()).lookingAt()) {
      throw errors.error(offset, CLOCK_ADVICE);
    }
  }

  /** Whether this is a name such as CURRENT_DATE. Only the schema tells if it is a column. */
  public static boolean isClock(Operand operand) {
    return operand.is(Operand.Kind.COLUMN) && CLOCK.matcher(operand.text()).matches();
  }

  public static Fault clock(Operand name) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING, "the filter has " + name + ", but " + CLOCK_ADVICE + ".");
  }
}
