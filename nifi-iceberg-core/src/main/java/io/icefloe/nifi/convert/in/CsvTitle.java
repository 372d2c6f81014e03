package io.icefloe.nifi.convert.in;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.StructType;

/** Tells from the cells of a CSV file's first rows whether a title stands above the header. */
public final class CsvTitle {
  /** How far into the content the real header is looked for. */
  public static final int ROWS = 25;

  /** A number, date or time. A year is left out, because columns are often named for years. */
  private static final Pattern VALUE =
      Pattern.compile("(?!(?:19|20)\\d\\d$)[-+]?\\d[-+\\d.,/: TZ]*");

  private CsvTitle() {}

  /**
   * The index of the row that seems to be the header, which is 0 if there is no title.
   *
   * @param table has no columns if it is new or unknown, and then the rows' shapes decide
   */
  public static int headerIndex(List<List<String>> rows, StructType table) {
    List<String> first = rows.get(0);
    long named = columnsNamed(first, table);
    long most = filled(first);
    for (int i = 1; i < rows.size(); i++) {
      List<String> row = rows.get(i);
      boolean isHeader =
          table.fields().isEmpty()
              ? looksLikeHeader(rows, i, most)
              : columnsNamed(row, table) > named
                  && (named == 0
                      || row.size() != first.size()
                      || filled(row) > filled(first)
                      || namesOnlyColumns(row, table));
      if (isHeader) {
        return i;
      }
      most = Math.max(most, filled(row));
    }
    return 0;
  }

  public static boolean hasValues(List<String> row) {
    return row.stream().anyMatch(cell -> VALUE.matcher(cell.trim()).matches());
  }

  /** Whether a row has several filled cells, and each of them names a column. */
  public static boolean namesOnlyColumns(List<String> row, StructType table) {
    return filled(row) > 1 && columnsNamed(row, table) == filled(row);
  }

  public static long columnsNamed(List<String> row, StructType table) {
    return row.stream().filter(cell -> RawSchema.column(table, cell) != null).count();
  }

  /** How many cells there are, up to the last that is filled. */
  public static int width(List<String> row) {
    int width = row.size();
    while (width > 0 && StringUtils.isBlank(row.get(width - 1))) {
      width--;
    }
    return width;
  }

  /**
   * A header is a row of names that is as wide as most rows below it. Besides, it has far more
   * filled cells than each row above it; or no row from there on fits under the first line; or it
   * is the last row without values, under a first line that could not name its cells.
   */
  private static boolean looksLikeHeader(List<List<String>> rows, int index, long mostAbove) {
    List<String> first = rows.get(0);
    List<String> row = rows.get(index);
    List<List<String>> rest = rows.subList(index, rows.size());
    if (hasValues(row)
        || rest.stream().filter(other -> other.size() == row.size()).count() * 2 <= rest.size()) {
      return false;
    }
    return filled(row) > (mostAbove == 1 ? 1 : 2 * mostAbove)
        || (rest.size() > 1
            && filled(row) > 1
            && !first.isEmpty()
            && (rest.stream()
                    .allMatch(other -> other.size() < width(first) || width(other) > first.size())
                || (!couldName(first, row)
                    && rest.stream().skip(1).allMatch(CsvTitle::hasValues))));
  }

  /**
   * Whether a line could be the header of a row, by having a name for each of its cells. A name may
   * be a date or a number.
   */
  private static boolean couldName(List<String> line, List<String> row) {
    return line.size() >= row.size() && filled(line) >= filled(row);
  }

  private static long filled(List<String> row) {
    return row.stream().filter(StringUtils::isNotBlank).count();
  }
}
