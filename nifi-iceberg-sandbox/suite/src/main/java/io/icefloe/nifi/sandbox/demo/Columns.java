package io.icefloe.nifi.sandbox.demo;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Types for the columns of a CSV file. A column stays text unless every value has one plain
 * meaning, so {@code 007} and {@code 01/02/2024} are kept as they are.
 */
record Columns(Schema schema) {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");
  private static final Pattern DECIMAL = Pattern.compile("-?(0|[1-9]\\d{0,19})(\\.\\d{1,18})?");
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern TIMESTAMP =
      Pattern.compile(DATE + "[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?");
  private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false");

  static Columns of(CsvFile file) {
    return new Columns(
        new Schema(
            IntStream.range(0, file.header().size())
                .mapToObj(i -> NestedField.optional(i + 1, file.header().get(i), type(file, i)))
                .toList()));
  }

  /** The file's rows as Iceberg's reader should return them. */
  List<List<Object>> values(CsvFile file) {
    return file.rows().stream().map(this::values).toList();
  }

  private List<Object> values(List<String> row) {
    Object[] values = new Object[row.size()];
    Arrays.setAll(values, i -> value(schema.columns().get(i).type(), row.get(i)));
    return Arrays.asList(values);
  }

  @Nullable
  private static Object value(Type type, String text) {
    if (text.isEmpty()) {
      return null;
    }
    return switch (type.typeId()) {
      case LONG -> Long.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> timestamp(text);
      case BOOLEAN -> Boolean.valueOf(text);
      default -> text;
    };
  }

  private static Type type(CsvFile file, int column) {
    List<String> texts =
        file.rows().stream().map(row -> row.get(column)).filter(text -> !text.isEmpty()).toList();
    if (all(texts, INTEGER)) {
      return Types.LongType.get();
    } else if (all(texts, DECIMAL)) {
      int scale = texts.stream().mapToInt(text -> new BigDecimal(text).scale()).max().orElse(0);
      return Types.DecimalType.of(38, scale);
    } else if (all(texts, DATE) && onCalendar(texts, LocalDate::parse)) {
      return Types.DateType.get();
    } else if (all(texts, TIMESTAMP) && onCalendar(texts, Columns::timestamp)) {
      return Types.TimestampType.withoutZone();
    }
    return all(texts, BOOLEAN) ? Types.BooleanType.get() : Types.StringType.get();
  }

  private static boolean all(List<String> texts, Pattern pattern) {
    return !texts.isEmpty() && texts.stream().allMatch(pattern.asMatchPredicate());
  }

  private static boolean onCalendar(List<String> texts, Consumer<String> parse) {
    try {
      texts.forEach(parse);
      return true;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private static LocalDateTime timestamp(String text) {
    return LocalDateTime.parse(text.replace(' ', 'T'));
  }
}
