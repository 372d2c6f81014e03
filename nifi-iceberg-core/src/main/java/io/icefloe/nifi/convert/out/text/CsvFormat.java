package io.icefloe.nifi.convert.out.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.convert.CsvDialect;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.RowOutput;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.data.Record;

/**
 * The built-in CSV output: RFC 4180 in UTF-8, with a header. PutIceberg reads it back without loss.
 */
public final class CsvFormat implements OutputFormat {
  private static final int BLOCK_SIZE = 64 << 10;
  private static final byte QUOTE = CsvDialect.QUOTE;

  /** The characters with which a spreadsheet takes a cell for a formula. */
  private static final String FORMULA_STARTS = "=+-@\t\r";

  private final TextColumns columns;
  private final byte[] separator;
  private final byte[] nullText;
  private final boolean forSpreadsheets;

  /** Which bytes make a cell need quotes. */
  private final boolean[] special = new boolean[256];

  /** Whether a number or a time may hold the separator, or be the text for null. */
  private final boolean checksNumbers;

  /** The first column in which a quoted empty cell means null too, or -1. */
  private final int neverEmpty;

  public CsvFormat(
      OutputColumns output, TypeMapping mapping, CsvDialect dialect, boolean forSpreadsheets) {
    this.columns = new TextColumns(output, mapping);
    this.separator = String.valueOf(dialect.separator()).getBytes(UTF_8);
    this.nullText = dialect.nullText().getBytes(UTF_8);
    this.forSpreadsheets = forSpreadsheets;
    for (byte mark : new byte[] {separator[0], QUOTE, '\r', '\n'}) {
      special[mark & 0xFF] = true;
    }
    this.checksNumbers = "-.:".indexOf(dialect.separator()) >= 0 || nullText.length > 0;
    this.neverEmpty =
        Iterables.indexOf(
            Arrays.asList(columns.types),
            type -> TypeKind.of(type) != TypeKind.STRING && TypeKind.of(type) != TypeKind.BINARY);
  }

  @Override
  public boolean takesPackedRows() {
    return true;
  }

  @Override
  public RowOutput open(OutputStream out, Map<String, String> attributes) {
    Output output = new Output(out);
    output.writeHeader();
    return output;
  }

  private final class Output implements RowOutput {
    private final OutputStream out;
    private final AvroBuffer block = new AvroBuffer();
    private final byte[] number = new byte[SlotText.LONGEST];

    Output(OutputStream out) {
      this.out = out;
    }

    /**
     * A name is quoted unless it is a plain word, so that it cannot suggest another dialect or
     * format.
     */
    void writeHeader() {
      if (forSpreadsheets) {
        byte[] mark = "\uFEFF".getBytes(UTF_8);
        block.append(mark, 0, mark.length);
      }
      for (int i = 0; i < columns.types.length; i++) {
        String name = columns.fields.get(i).name();
        byte[] bytes = name.getBytes(UTF_8);
        separate(i);
        cell(bytes, 0, bytes.length, forSpreadsheets, !name.matches("[\\p{L}\\p{N}_ .-]*"));
      }
      block.appendWord('\n', 1);
    }

    @Override
    public void write(Record projected) {
      Record row = columns.rows.apply(projected);
      int start = block.size();
      boolean hasValue = false;
      for (int i = 0; i < columns.types.length; i++) {
        separate(i);
        if (row instanceof PackedRow ? writeSlot((PackedRow) row, i) : writeValue(row.get(i), i)) {
          hasValue = true;
        } else {
          block.append(nullText, 0, nullText.length);
        }
      }
      if (!hasValue && StringUtils.isBlank(new String(nullText, UTF_8))) {
        block.endAt(start);
        writeRowOfNulls();
      }
      block.appendWord('\n', 1);
      if (block.size() >= BLOCK_SIZE) {
        flush();
      }
    }

    /**
     * Readers skip a line of empty cells, so one of them is quoted. That must not make it an empty
     * string.
     */
    private void writeRowOfNulls() {
      if (neverEmpty < 0) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "a row has only nulls, which in CSV would be an empty line that readers skip. Set CSV Null to a text"
                + " such as NULL, or leave such rows out with Filter.");
      }
      for (int i = 0; i < columns.types.length; i++) {
        separate(i);
        if (i == neverEmpty) {
          quoted(nullText, 0, 0, false);
        } else {
          block.append(nullText, 0, nullText.length);
        }
      }
    }

    /** Returns false for a null, and then writes nothing. */
    private boolean writeSlot(PackedRow row, int column) {
      long slot = row.slot(column);
      SlotText spelling = columns.spellings[column];
      if (slot == PackedRow.NULL) {
        return false;
      } else if (columns.isString[column]) {
        cell(row.bytes(), PackedRow.offset(slot), PackedRow.length(slot), forSpreadsheets, false);
      } else if (spelling == null || !spelling.spells(slot)) {
        return writeValue(row.get(column), column);
      } else if (checksNumbers) {
        cell(number, 0, spelling.write(slot, number, 0), false, false);
      } else {
        block.withRoom(SlotText.LONGEST);
        block.endAt(spelling.write(slot, block.array(), block.size()));
      }
      return true;
    }

    private boolean writeValue(@Nullable Object value, int column) {
      if (value == null) {
        return false;
      }
      byte[] text = SlotText.of(columns.types[column], value).getBytes(UTF_8);
      boolean isFiniteNumber =
          value instanceof Number && Double.isFinite(((Number) value).doubleValue());
      cell(text, 0, text.length, forSpreadsheets && !isFiniteNumber, false);
      return true;
    }

    private void separate(int column) {
      if (column > 0 && separator.length == 1) {
        block.appendWord(separator[0] & 0xFF, 1);
      } else if (column > 0) {
        block.append(separator, 0, separator.length);
      }
    }

    private void cell(byte[] text, int offset, int length, boolean guarded, boolean inQuotes) {
      boolean formula = guarded && length > 0 && FORMULA_STARTS.indexOf(text[offset]) >= 0;
      if (formula || inQuotes || needsQuotes(text, offset, length)) {
        quoted(text, offset, length, formula);
      } else {
        block.append(text, offset, length);
      }
    }

    private boolean needsQuotes(byte[] text, int offset, int length) {
      if (length == 0 || mayBeSpace(text[offset]) || text[offset + length - 1] == ' ') {
        return true;
      }
      boolean found = false;
      for (int i = offset; i < offset + length; i++) {
        found |= special[text[i] & 0xFF];
      }
      return found
          || (length == nullText.length
              && ByteBuffer.wrap(text, offset, length).equals(ByteBuffer.wrap(nullText)));
    }

    /** An apostrophe makes a spreadsheet show a cell as text. */
    private void quoted(byte[] text, int offset, int length, boolean withApostrophe) {
      block.withRoom(Math.addExact(length, length + 3));
      byte[] to = block.array();
      int at = block.size();
      to[at++] = QUOTE;
      if (withApostrophe) {
        to[at++] = '\'';
      }
      for (int i = offset; i < offset + length; i++) {
        to[at++] = text[i];
        if (text[i] == QUOTE) {
          to[at++] = QUOTE;
        }
      }
      to[at++] = QUOTE;
      block.endAt(at);
    }

    private void flush() {
      try {
        out.write(block.array(), 0, block.size());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      block.clear();
    }

    @Override
    public String mimeType() {
      return ContentFormat.CSV.mimeType();
    }

    @Override
    public Map<String, String> finish() {
      flush();
      return ImmutableMap.of();
    }

    @Override
    public void close() {}
  }

  /**
   * Whether text that begins with this byte may be blank, so that its row could pass for an empty
   * one. Unicode's other spaces begin with E1 to E3 in UTF-8.
   */
  private static boolean mayBeSpace(byte first) {
    return (first >= 0 && first <= ' ') || (first >= (byte) 0xE1 && first <= (byte) 0xE3);
  }
}
