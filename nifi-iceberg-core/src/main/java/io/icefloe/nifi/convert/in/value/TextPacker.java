package io.icefloe.nifi.convert.in.value;

import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.RowPacker;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.table.types.TypeKind;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The fast path for CSV and JSON input: parses values straight into a {@link PackedRow}. It reads
 * text, whole numbers, decimals and dates in their plain spelling by itself, and gives any other
 * value to its column's {@link Converter}. It never rejects a record: one that it cannot take is
 * left to the {@link ConversionPlan}. {@code TextFastPathTest} shows that both give the same rows
 * and rejections. For one thread.
 */
public final class TextPacker {
  /**
   * What {@link #columnOf} gives for a field that is left out, and for one that needs the general
   * path.
   */
  private static final int IGNORED = -1;

  private static final int REFUSED = -2;

  private static final long UNFIT = PackedRow.NULL;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(PackedRow.LONG_DIGITS + 1).toArray();

  private final StructType table;
  private final ConversionRules rules;
  private final RowPacker row;
  private final Column[] columns;
  private final int[] required;

  /** The columns for which every record must have a field. */
  private final Column[] expected;

  private final char[] scratch = new char[256];
  private long rowNumber;

  /** How many digits followed the point in the last {@link #digits}. */
  private int fraction;

  private TextPacker(StructType table, ConversionRules rules) {
    List<NestedField> fields = table.fields();
    this.table = table;
    this.rules = rules;
    this.row = new RowPacker(table);
    this.columns = fields.stream().map(field -> new Column(field, rules)).toArray(Column[]::new);
    this.required =
        IntStream.range(0, columns.length).filter(i -> fields.get(i).isRequired()).toArray();
    this.expected =
        Arrays.stream(columns)
            .filter(column -> !rules.mayLack(column.field))
            .toArray(Column[]::new);
  }

  /** Returns null if the table's rows cannot be packed. */
  public static @Nullable TextPacker of(StructType table, ConversionRules rules) {
    return RowPacker.serves(table) && FastPaths.areOn() ? new TextPacker(table, rules) : null;
  }

  /** Matches a field, and returns the number by which to set its values. */
  public int columnOf(String name) {
    NestedField field = RawSchema.column(table, name);
    if (field == null) {
      return rules.ignoresUnmatchedFields() ? IGNORED : REFUSED;
    }
    return Iterables.indexOf(table.fields(), column -> column.fieldId() == field.fieldId());
  }

  public void start() {
    row.start();
    rowNumber++;
  }

  /** Sets a CSV cell. Returns false, as all setters do, if the record needs the general path. */
  public boolean setCell(int column, @Nullable String cell) {
    if (cell == null || cell.length() > scratch.length) {
      return setRaw(column, cell);
    }
    cell.getChars(0, cell.length(), scratch, 0);
    return setPlain(column, scratch, 0, cell.length()) || setRaw(column, cell);
  }

  /** Sets a value in its type's plain spelling. After false, {@link #setRaw} may still take it. */
  public boolean setPlain(int column, char[] text, int offset, int length) {
    if (column < 0) {
      return column == IGNORED;
    }
    Column target = columns[column];
    boolean taken =
        target.setInRow != rowNumber
            && (target.kind == TypeKind.STRING
                ? row.setText(column, text, offset, length)
                : row.setSlot(column, parse(target, text, offset, length)));
    if (taken) {
      target.setInRow = rowNumber;
    }
    return taken;
  }

  /** Sets a value as the general path would convert it. */
  public boolean setRaw(int column, @Nullable Object raw) {
    if (column < 0) {
      return column == IGNORED;
    }
    Column target = columns[column];
    if (target.setInRow == rowNumber) {
      return false;
    }
    target.setInRow = rowNumber;
    try {
      Object value = raw == null ? null : target.converter.convert(raw);
      return value == null || row.setValue(column, value);
    } catch (BadRecord rejected) {
      return false;
    }
  }

  /** Passes the row on. Returns false if it lacks a value or a field, or if the sink rejects it. */
  public boolean finishInto(ChangeSink sink) {
    for (int column : required) {
      if (row.isNull(column)) {
        return false;
      }
    }
    for (Column column : expected) {
      if (column.setInRow != rowNumber) {
        return false;
      }
    }
    return sink.tryPut(row.finish());
  }

  private long parse(Column column, char[] text, int offset, int length) {
    switch (column.kind) {
      case INTEGER:
      case LONG:
      case DECIMAL:
        long digits = digits(text, offset, length);
        int missing = column.scale - fraction;
        if (digits == UNFIT || missing < 0 || missing > PackedRow.LONG_DIGITS) {
          return UNFIT;
        }
        long scaled =
            missing == 0 ? digits : LongMath.saturatedMultiply(digits, POWERS_OF_TEN[missing]);
        return scaled >= -column.most && scaled <= column.most ? scaled : UNFIT;
      case DOUBLE:
        return toDouble(digits(text, offset, length), text, offset);
      case DATE:
        return column.hasPattern ? UNFIT : epochDay(text, offset, length);
      default:
        return UNFIT;
    }
  }

  /** Reads a number such as -12.50 without its point, and sets {@link #fraction}. */
  private long digits(char[] text, int offset, int length) {
    int end = offset + length;
    int first = length > 0 && text[offset] == '-' ? offset + 1 : offset;
    if (first == end || end - first > PackedRow.LONG_DIGITS) {
      return UNFIT;
    }
    long digits = 0;
    int point = end;
    for (int i = first; i < end; i++) {
      int digit = text[i] - '0';
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
      } else if (text[i] == '.' && point == end && i > first) {
        point = i;
      } else {
        return UNFIT;
      }
    }
    fraction = Math.max(0, end - point - 1);
    return first > offset ? -digits : digits;
  }

  /**
   * With at most fifteen digits, both operands of the division are exact, so it rounds correctly.
   */
  private long toDouble(long digits, char[] text, int offset) {
    int sure = NumberConverters.SURE_DOUBLE_DIGITS;
    if (digits == UNFIT
        || Math.abs(digits) >= POWERS_OF_TEN[sure]
        || fraction > sure
        || (digits == 0 && text[offset] == '-')) {
      return UNFIT;
    }
    return Double.doubleToRawLongBits((double) digits / POWERS_OF_TEN[fraction]);
  }

  private static long epochDay(char[] text, int offset, int length) {
    if (length != 10 || text[offset + 4] != '-' || text[offset + 7] != '-') {
      return UNFIT;
    }
    int century = twoDigits(text, offset);
    int year = twoDigits(text, offset + 2);
    int month = twoDigits(text, offset + 5);
    int day = twoDigits(text, offset + 8);
    try {
      return (century | year | month | day) < 0
          ? UNFIT
          : LocalDate.of(century * 100 + year, month, day).toEpochDay();
    } catch (DateTimeException noSuchDay) {
      return UNFIT;
    }
  }

  private static int twoDigits(char[] text, int at) {
    int tens = text[at] - '0';
    int ones = text[at + 1] - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
  }

  private static final class Column {
    final NestedField field;
    final TypeKind kind;
    final Converter converter;
    final int scale;

    /** The largest slot that a whole number or a decimal may have. */
    final long most;

    final boolean hasPattern;

    /**
     * The last row that had a field for the column. Two fields whose names differ in case may share
     * one.
     */
    long setInRow;

    Column(NestedField field, ConversionRules rules) {
      this.field = field;
      this.kind = TypeKind.of(field.type());
      this.converter = Converters.of(field.type(), field.name(), rules, rules.times);
      this.hasPattern = rules.times.format(TypeKind.DATE).pattern() != null;
      this.scale = kind == TypeKind.DECIMAL ? ((DecimalType) field.type()).scale() : 0;
      this.most = PackedRow.most(field.type());
    }
  }
}
