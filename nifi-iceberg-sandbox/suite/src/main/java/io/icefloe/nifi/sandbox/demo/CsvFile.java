package io.icefloe.nifi.sandbox.demo;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** A CSV file with a header, held in memory as text, without its empty rows. */
record CsvFile(List<String> header, List<List<String>> rows) {
  private static final long MAX_MEGABYTES = 50;
  private static final CharMatcher BYTE_ORDER_MARK = CharMatcher.is('\uFEFF');

  /** A file that the demo cannot take, and why. */
  static final class Unusable extends IllegalStateException {
    Unusable(String reason) {
      super(reason);
    }
  }

  static CsvFile read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new Unusable("there is no such file.");
    }
    if (Files.size(file) > MAX_MEGABYTES << 20) {
      throw new Unusable(
          "the demo checks every row in memory, and takes up to " + MAX_MEGABYTES + " MB.");
    }
    return readAnySize(file);
  }

  static CsvFile readAnySize(Path file) throws IOException {
    try {
      return parse(BYTE_ORDER_MARK.trimLeadingFrom(Files.readString(file)));
    } catch (CharacterCodingException e) {
      throw new Unusable("it is not UTF-8 text. Save it as \"CSV UTF-8\".");
    }
  }

  static CsvFile parse(String text) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (CSVRecord row : records(text)) {
      if (row.stream().allMatch(String::isBlank)) {
        continue;
      }
      if (!rows.isEmpty() && row.size() != rows.get(0).size()) {
        throw new Unusable(
            ("row %d has %d values, but the header has %d. The header must be the first row,"
                    + " and a value that holds the separator needs quotes.")
                .formatted(row.getRecordNumber(), row.size(), rows.get(0).size()));
      }
      rows.add(row.toList());
    }
    if (rows.size() < 2) {
      throw new Unusable("it needs a header and at least one row.");
    }
    // Some programs end every row with a separator.
    int last = rows.get(0).size() - 1;
    if (rows.stream().allMatch(row -> row.get(last).isBlank())) {
      rows.replaceAll(row -> row.subList(0, last));
    }
    return new CsvFile(names(rows.get(0)), rows.subList(1, rows.size()));
  }

  private static List<CSVRecord> records(String text) throws IOException {
    CSVFormat format = CSVFormat.RFC4180.builder().setDelimiter(separator(text)).build();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      return parser.stream().toList();
    } catch (IllegalStateException | UncheckedIOException e) {
      throw new Unusable("its quotes do not pair up: " + e.getMessage());
    }
  }

  /** Spreadsheets save with semicolons wherever the comma is the decimal mark. */
  private static char separator(String text) {
    String header = text.lines().filter(line -> !line.isBlank()).findFirst().orElse("");
    String unquoted = header.replaceAll("\"[^\"]*\"", "");
    return Stream.of(',', ';', '\t', '|')
        .max(Comparator.comparingInt(candidate -> CharMatcher.is(candidate).countIn(unquoted)))
        .orElseThrow();
  }

  private static List<String> names(List<String> header) {
    List<String> names = header.stream().map(String::strip).toList();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (name.isEmpty()) {
        throw new Unusable(
            "column %d has no name. The first row must name every column."
                .formatted(names.indexOf(name) + 1));
      }
      if (!seen.add(name)) {
        throw new Unusable("two columns are called \"" + name + "\". Rename one.");
      }
    }
    return names;
  }
}
