package io.icefloe.nifi.convert.in.text;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.CsvDialect;
import io.icefloe.nifi.convert.SizeLimits;
import io.icefloe.nifi.convert.in.CsvTitle;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.source.SourceSchema;
import io.icefloe.nifi.convert.in.value.TextPacker;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.StructType;

/** Reads RFC 4180 content with a header. Cells stay text until their columns' types are known. */
final class CsvSource extends TextSource {
  private static final int MOST_CELLS = 100_000;
  private static final String DOS_END_OF_FILE = "\032";

  /** {@link TextContent} limits a record as a whole. */
  private static final CsvFactory CSV =
      CsvFactory.builder()
          .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private final CsvDialect dialect;

  /** The current row, with null for a cell that means null. */
  private final List<String> cells = new ArrayList<>();

  private RawSchema header = new RawSchema(ImmutableList.of());

  /**
   * How many cells a row must have. The header may go on with the blank cells that spreadsheets
   * save.
   */
  private int leastCells;

  private boolean padded;
  private boolean inHeader = true;

  /** Whether the current row was read by the fast path, which left it for {@link #next}. */
  private boolean waiting;

  /** The packer's column for each cell, once the fast path has asked. */
  private @Nullable int[] columns;

  CsvSource(TextContent text, CsvDialect dialect) {
    super(text);
    this.dialect = dialect;
  }

  /** Finds the header after the skipped lines and any empty ones, and returns it. */
  RawSchema readHeader(int skippedLines, StructType table) throws IOException {
    while (text.charAt(start) >= 0
        && (line <= skippedLines
            || StringUtils.isBlank(
                text.slice(start, text.lineEnd(start)).replace(dialect.separator(), ' ')))) {
      start = text.nextLine(start);
      text.keepFrom(start);
      line++;
    }
    long offset = start;
    long firstLine = line;
    padded = CsvHeaders.isPadded(text.slice(start, text.lineEnd(start)), dialect.separator());
    parseFrom(offset, firstLine);
    List<CsvHeaders.Row> first = firstRows();
    if (!first.isEmpty()) {
      header = CsvHeaders.check(first, dialect.separator(), table, text.garbledReason());
      leastCells = first.get(0).width();
      parseFrom(offset, firstLine);
      nextRow();
    }
    inHeader = false;
    return header;
  }

  /** The first few rows, from which it shows whether the very first is a header. */
  private List<CsvHeaders.Row> firstRows() throws IOException {
    List<CsvHeaders.Row> rows = new ArrayList<>();
    long offset = start;
    try {
      while (rows.size() < CsvTitle.ROWS
          && (rows.isEmpty() || start - offset < CsvHeaders.CHARACTERS)
          && nextRow()) {
        rows.add(
            new CsvHeaders.Row(line, recordText(), malformed == null ? cells : ImmutableList.of()));
      }
    } catch (Fault later) {
      if (rows.isEmpty() || later.isTemporary()) {
        throw later;
      }
      // The fault comes again when the records are read, unless the header has a better one.
    }
    return rows;
  }

  @Override
  JsonParser newParser() throws IOException {
    CsvParser csv = CSV.createParser(text);
    csv.setSchema(CsvSchema.emptySchema().withColumnSeparator(dialect.separator()));
    csv.overrideFormatFeatures(padded ? CsvParser.Feature.TRIM_SPACES.getMask() : 0, -1);
    return csv;
  }

  @Override
  @Nullable
  RawRecord read() throws IOException {
    if (!waiting && !nextRow()) {
      return null;
    }
    waiting = false;
    number++;
    if (malformed != null) {
      return unparsed();
    }
    int width = header.names().size();
    if (cells.size() < leastCells) {
      malformed =
          new BadRecord(
              null, String.format("the row has only %d of %d cells", cells.size(), leastCells));
    } else if (cells.size() > width) {
      malformed =
          new BadRecord(
              null,
              String.format(
                  "the row has %d cells, but the header has %d (a cell with the separator must be quoted%s)",
                  cells.size(),
                  width,
                  width == 1 ? ", and a title skipped with CSV Lines to Skip" : ""));
      return unparsed();
    }
    Object[] values = cells.toArray(new Object[width]);
    for (int i = leastCells; i < cells.size(); i++) {
      values[i] = StringUtils.stripToNull(cells.get(i));
    }
    return isGarbled() ? unparsed() : new RawRecord(header, values);
  }

  @Override
  long pack(TextPacker rows, ChangeSink sink) throws IOException {
    if (columns == null) {
      columns = header.names().stream().mapToInt(rows::columnOf).toArray();
    }
    int[] targets = columns;
    long before = number;
    for (; nextRow(); number++) {
      boolean fits =
          malformed == null && cells.size() == targets.length && !text.mayBeGarbled(start);
      rows.start();
      for (int i = 0; fits && i < targets.length; i++) {
        fits =
            (i >= leastCells && StringUtils.isBlank(cells.get(i)))
                || rows.setCell(targets[i], cells.get(i));
      }
      if (!fits || !rows.finishInto(sink)) {
        waiting = true;
        break;
      }
    }
    return number - before;
  }

  /** Reads the next row that is not empty into {@link #cells}. Returns false at the end. */
  private boolean nextRow() throws IOException {
    malformed = null;
    while (parser.nextToken() != null) {
      cells.clear();
      try {
        if (readCells()) {
          return true;
        }
      } catch (JsonProcessingException e) {
        skipMisquoted(lineOf(parser.currentLocation()));
        return true;
      }
    }
    return false;
  }

  /**
   * Returns false for an empty row: a blank line, or only separators, as a spreadsheet saves one.
   */
  private boolean readCells() throws IOException {
    // The parser has just moved to the row's first character, and gives the offset before it.
    JsonLocation before = parser.currentLocation();
    start = offsetOf(before) + 1;
    line = lineOf(before);
    if (!inHeader) {
      text.keepFrom(start);
    }
    boolean hasContent = false;
    for (String cell = parser.nextTextValue(); cell != null; cell = parser.nextTextValue()) {
      hasContent =
          hasContent || (!StringUtils.isBlank(cell) && !cell.equals(DOS_END_OF_FILE)) || isQuoted();
      cells.add(cell.equals(dialect.nullText()) && !inHeader && !isQuoted() ? null : cell);
      if (cells.size() > MOST_CELLS) {
        throw Fault.permanent(
            ErrorCode.TOO_LARGE,
            "line "
                + line
                + " has more than 100,000 cells. Check CSV Separator and the line breaks.");
      }
    }
    // Where null has a text of its own, empty cells are empty strings.
    return hasContent
        || (!inHeader && cells.size() > 1 && StringUtils.isNotBlank(dialect.nullText()));
  }

  private boolean isQuoted() throws IOException {
    long offset = offsetOf(parser.currentTokenLocation());
    return offset >= start && text.charAt(offset) == CsvDialect.QUOTE;
  }

  /**
   * Makes a bad record of a line with text after a closing quote, and goes on at the next line. If
   * a quoted cell may run on past the line, nobody can tell where the next row begins.
   */
  private void skipMisquoted(long lineOfError) throws IOException {
    cells.clear();
    String row = recordText();
    String afterLastQuote = StringUtils.substringAfterLast(row, CsvDialect.QUOTE);
    boolean closesItsQuotes =
        StringUtils.countMatches(row, CsvDialect.QUOTE) % 2 == 0
            && (afterLastQuote.isEmpty() || afterLastQuote.charAt(0) == dialect.separator());
    if (lineOfError != line || !closesItsQuotes) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          "a quote in the row on line "
              + line
              + " is not closed where its cell ends, so the rows after it cannot be told apart."
              + " Inside a quoted cell, write a quote as two, and not with a backslash.");
    }
    malformed =
        new BadRecord(
            null,
            "a quoted cell goes on after its closing quote; inside one, write a quote as two");
    parseFrom(text.nextLine(start), line + 1);
  }

  /** The row ends at the first line break that is not inside one of its cells. */
  @Override
  long end() throws IOException {
    long end = text.lineEnd(start);
    for (String cell : cells) {
      for (int i = 0; cell != null && i < cell.length(); i++) {
        end = TextContent.isLineBreak(cell.charAt(i)) ? text.lineEnd(end + 1) : end;
      }
    }
    return end;
  }

  @Override
  Fault tooLong() {
    return SizeLimits.exceeded(
        "the row on line " + line + ", which may have a quote that is never closed,",
        SizeLimits.RECORD);
  }

  @Override
  public SourceSchema schema() {
    return SourceSchema.inferred(header, SourceSchema.Origin.TEXT);
  }
}
