package io.icefloe.nifi.convert.in.text;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.convert.CsvDialect;
import io.icefloe.nifi.convert.in.CsvTitle;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Columns;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.StructType;

/**
 * Judges the first row of a CSV file as its header. Where that row is a title, a row of values or
 * in another dialect, the fault says so. Otherwise the rows would fail one by one for the wrong
 * reason, or Create Table would make columns of them.
 */
final class CsvHeaders {
  static final int CHARACTERS = 1 << 20;

  private static final ImmutableList<Character> SEPARATORS = ImmutableList.of(',', ';', '\t', '|');
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+\"");

  private CsvHeaders() {}

  /**
   * Whether the header was typed with a space after each separator. The spaces around that file's
   * cells are then layout, and not data.
   */
  static boolean isPadded(String header, char separator) {
    String bare = withoutQuoted(header);
    int separators = StringUtils.countMatches(bare, separator);
    return separator != ' '
        && separators > 0
        && separators == StringUtils.countMatches(bare, separator + " ");
  }

  /**
   * Returns the names in the first of the rows, or throws a fault.
   *
   * @param table has no columns if it is yet to be created
   */
  static RawSchema check(List<Row> rows, char separator, StructType table, String garbledReason) {
    Row first = rows.get(0);
    if (TextContent.isGarbled(first.text)) {
      throw Fault.permanent(ErrorCode.BAD_CONTENT, "the header " + garbledReason + ".");
    }
    if (CsvTitle.columnsNamed(first.cells, table) > 0) {
      refuseTitle(rows, table);
    } else {
      refuseOtherSeparator(rows, separator);
      refuseTitle(rows, table);
      refuseValues(first, table);
    }
    Set<String> names = new HashSet<>();
    for (String name : first.cells) {
      if (!StringUtils.isBlank(name) && !names.add(name)) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            String.format("the header has the name %s twice. Rename one.", RawValues.show(name)));
      }
    }
    return new RawSchema(first.cells);
  }

  private static void refuseTitle(List<Row> rows, StructType table) {
    int header = CsvTitle.headerIndex(Lists.transform(rows, row -> row.cells), table);
    if (header > 0) {
      long line = rows.get(header).line;
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "line %d (%s) is a title or a comment, and the header seems to be on line %d. Set CSV Lines to Skip to %d."
                  + (table.fields().isEmpty()
                      ? " If line %1$d is the header, quote the cells below it that have the separator."
                      : ""),
              rows.get(0).line,
              RawValues.show(rows.get(0).text),
              line,
              line - 1));
    }
  }

  private static void refuseOtherSeparator(List<Row> rows, char separator) {
    String header = withoutQuoted(rows.get(0).text);
    String last = withoutQuoted(Iterables.getLast(rows).text);
    int own = StringUtils.countMatches(header, separator);
    for (char other : SEPARATORS) {
      int count = StringUtils.countMatches(header, other);
      boolean inHeader = count > 0 && count >= own && last.indexOf(other) >= 0;
      boolean underTitle =
          own == 0 && last.indexOf(separator) < 0 && rows.size() > 2 && isInMost(rows, other);
      if (other != separator && (inHeader || underTitle)) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            String.format(
                "the cells are separated by %s, but CSV Separator is %s. Set it to %1$s.",
                CsvDialect.show(other), CsvDialect.show(separator)));
      }
    }
  }

  /**
   * Whether every row in the second half has a character the same number of times, and at least
   * once.
   */
  private static boolean isInMost(List<Row> rows, char character) {
    Set<Integer> counts =
        rows.subList(rows.size() / 2, rows.size()).stream()
            .map(row -> StringUtils.countMatches(withoutQuoted(row.text), character))
            .collect(toSet());
    return counts.size() == 1 && !counts.contains(0);
  }

  private static void refuseValues(Row first, StructType table) {
    if (first.cells.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          "the header on line "
              + first.line
              + " has text after a closing quote. Inside a quoted name, write a quote as two.");
    }
    if (!table.fields().isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "no cell of line %d (%s) names a column (%s). Check the table's name, and that the file begins with a header.",
              first.line, RawValues.show(first.text), Columns.names(table.fields())));
    }
    if (CsvTitle.hasValues(first.cells)) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "line %d (%s) has values and not names, so no table is made from it. Put a header above it or, if these are the names, create the table first.",
              first.line, RawValues.show(first.text)));
    }
  }

  private static String withoutQuoted(String line) {
    return QUOTED.matcher(line).replaceAll("");
  }

  /** One of the first rows. */
  static final class Row {
    private final long line;
    private final String text;
    private final List<String> cells;

    /** {@code cells} is empty if the row's quotes are wrong. */
    Row(long line, String text, List<String> cells) {
      this.line = line;
      this.text = text;
      this.cells = ImmutableList.copyOf(cells);
    }

    int width() {
      return CsvTitle.width(cells);
    }
  }
}
