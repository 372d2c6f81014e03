package io.icefloe.nifi.convert.in.source;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import io.icefloe.nifi.convert.in.CsvTitle;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.serialization.record.Record;

/**
 * The cells of a CSV header, including duplicate and blank ones. CSVReader merges equal names, and
 * then shifts or drops the cells under them. To see every cell, this class inserts a dummy line
 * before the content, so that the reader returns the real header as a data row.
 */
final class CsvHeader {
  static final String EXTRA_CELL = "unknown_field_index_";
  private static final String FIRST_CELL = "header_follows";
  private static final int MAX_BYTES = 1 << 20;
  private static final CsvHeader UNKNOWN = new CsvHeader(ImmutableList.of());

  private final List<String> cells;
  private final int width;
  private final int named;
  private final boolean padded;

  private CsvHeader(List<String> cells) {
    Set<String> names = new HashSet<>();
    for (String name : cells) {
      if (!RawValues.isBlank(name) && !names.add(name)) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            String.format(
                "the header has the name %s twice. Rename one, and check that the first line is"
                    + " the header.",
                RawValues.show(name)));
      }
    }
    this.cells = cells;
    width = cells.size();
    named = names.size();
    padded = width > named + 1 && cells.subList(named, width).stream().allMatch(RawValues::isBlank);
  }

  /**
   * Reads the header. The result has no cells if the reader does not take its names from the
   * content, or if the character set is not compatible with ASCII.
   */
  static CsvHeader read(
      Supplier<InputStream> content,
      Function<Supplier<InputStream>, OpenReader> opener,
      StructType table) {
    List<String> cells;
    List<List<String>> rows = new ArrayList<>();
    boolean garbled;
    try (OpenReader reader = opener.apply(() -> oneLineDown(content.get()))) {
      Record record = reader.next(1);
      if (record == null || !record.toMap().containsKey(FIRST_CELL)) {
        return UNKNOWN;
      }
      cells = cellsOf(record);
      garbled = cells.stream().anyMatch(((CsvContent) reader.content())::isGarbled);
      rows.add(cells);
      addFollowingRows(reader, rows);
    } catch (Fault unreadable) {
      // The same error occurs when the records are read, and is reported then.
      return UNKNOWN;
    }
    if (garbled) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          "the header is garbled. Set the Record Reader's Character Set to the file's"
              + " encoding.");
    }
    refuseTitle(rows, table);
    return new CsvHeader(cells);
  }

  private static List<String> cellsOf(Record record) {
    List<String> cells = new ArrayList<>();
    Map<String, Object> row = record.toMap();
    for (int i = 0; i < row.size(); i++) {
      cells.add(Objects.toString(row.get(i == 0 ? FIRST_CELL : EXTRA_CELL + i), ""));
    }
    return cells;
  }

  private static void addFollowingRows(OpenReader reader, List<List<String>> rows) {
    try {
      for (int number = 2; number <= CsvTitle.ROWS; number++) {
        Record record = reader.next(number);
        if (record == null) {
          return;
        }
        List<String> cells = cellsOf(record);
        if (CsvTitle.width(cells) > 0) {
          rows.add(cells);
        }
      }
    } catch (Fault unreadable) {
      // The rows so far will do. A real error comes again when the records are read.
    }
  }

  /** Under a title every row would be a bad record, and setting them aside would not help. */
  private static void refuseTitle(List<List<String>> rows, StructType table) {
    String first = StringUtils.stripEnd(String.join(",", rows.get(0)), ",");
    String last = String.join("", rows.get(rows.size() - 1));
    boolean hasOtherSeparator =
        rows.get(0).size() == 1
            && ";\t|,".chars().anyMatch(c -> first.indexOf(c) >= 0 && last.indexOf(c) >= 0);
    int header = hasOtherSeparator ? 0 : headerIndex(rows, table);
    if (header > 0) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "the first line must be the header, but %s seems to be a title above the header %s."
                  + " Remove what is above the header, or clear Record Reader, set Content Format to CSV"
                  + " and skip it with"
                  + " CSV Lines to Skip. If the first line is the header, quote the cells below it"
                  + " that have the separator.",
              RawValues.show(first), RawValues.show(String.join(",", rows.get(header)))));
    }
  }

  /**
   * The reader's schema may give the header other names than the table's. So a row is the header by
   * its names only if all its cells name columns. Otherwise the rows' shapes decide.
   */
  private static int headerIndex(List<List<String>> rows, StructType table) {
    int byNames = CsvTitle.headerIndex(rows, table);
    List<String> row = rows.get(byNames);
    boolean isSure =
        byNames == 0
            ? CsvTitle.columnsNamed(row, table) > 1
            : CsvTitle.namesOnlyColumns(row, table);
    return isSure ? byNames : CsvTitle.headerIndex(rows, StructType.of());
  }

  /** The cells that are not blank. */
  List<String> names() {
    return cells.stream().filter(name -> !RawValues.isBlank(name)).collect(toList());
  }

  /** How many cells have a name. */
  int named() {
    return named;
  }

  /** A row without the empty columns that a spreadsheet saves to the right of the named ones. */
  Map<String, Object> withoutPadding(Map<String, Object> row) {
    if (!padded || row.size() > width) {
      return row;
    }
    Map<String, Object> cells = new LinkedHashMap<>(row);
    Map<String, Object> padding = Maps.filterKeys(cells, name -> name.startsWith(EXTRA_CELL));
    if (padding.values().stream().allMatch(RawValues::isBlank)) {
      padding.clear();
    }
    return cells;
  }

  private static InputStream oneLineDown(InputStream content) {
    try (InputStream text = BOMInputStream.builder().setInputStream(content).get()) {
      byte[] start = ByteStreams.toByteArray(ByteStreams.limit(text, MAX_BYTES));
      return new ByteArrayInputStream(Bytes.concat((FIRST_CELL + "\n").getBytes(US_ASCII), start));
    } catch (IOException e) {
      throw ReadFaults.reader(e, 0);
    }
  }
}
