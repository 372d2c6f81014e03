package io.icefloe.nifi.convert.in.source;

import static io.icefloe.nifi.convert.in.source.CsvHeader.EXTRA_CELL;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.NifiRecordAdapter;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.type.ChoiceDataType;

/**
 * Reads through NiFi's CSVReader, keeping each cell as its original text.
 *
 * <p>A CSVReader that infers its schema converts cells even when told not to: 1234567.89 becomes a
 * float and loses its cents, and 007 becomes 7. So the records come from a reader whose inference
 * saw no content (see {@link CsvContent}), and which therefore knows no types. A second reader is
 * opened normally, only to get its inferred schema.
 */
final class CsvRecords implements RecordSource {
  private static final ImmutableSet<RecordFieldType> TIMES =
      Sets.immutableEnumSet(RecordFieldType.DATE, RecordFieldType.TIME, RecordFieldType.TIMESTAMP);

  private static final Pattern NUMBER_OR_DATE = Pattern.compile("[-+ ]*\\d[-+\\d.,/: TZ]*");

  private final OpenReader reader;
  private final CsvHeader names;
  private final NifiRecordAdapter adapter;
  private final SourceSchema schema;
  private Map<String, Object> cells = ImmutableMap.of();
  private boolean extraCells;
  private int width;
  private long number;

  private CsvRecords(OpenReader reader, CsvHeader names, RecordSchema header, boolean typed) {
    this.names = names;
    this.reader = reader;
    this.adapter = new NifiRecordAdapter(header, datePatterns(header, reader));
    this.schema =
        reader.describe(
            adapter.rawSchema(), typed ? SourceSchema.Origin.TEXT : SourceSchema.Origin.VALUES);
  }

  static CsvRecords open(
      Supplier<InputStream> content, Function<InputStream, OpenReader> opener, StructType table) {
    CsvHeader names = CsvHeader.read(content, lines -> openWithoutInference(lines, opener), table);
    OpenReader declared = openWithoutInference(content, opener);
    if (declared.recordSchema().getFieldCount() > 0) {
      return new CsvRecords(declared, names, declared.recordSchema(), false);
    }
    declared.close();
    RecordSchema header;
    try (OpenReader inferring = opener.apply(content.get())) {
      header = inferring.recordSchema();
    } catch (Fault uneven) {
      // Inference fails on a row with too few cells. Carry on without it: reading the records finds
      // the same row, and can report its number.
      return new CsvRecords(
          openWithoutInference(content, opener), names, declared.recordSchema(), true);
    }
    boolean typed =
        header.getDataTypes().stream().anyMatch(t -> t.getFieldType() != RecordFieldType.STRING);
    return new CsvRecords(openWithoutInference(content, opener), names, header, typed);
  }

  private static OpenReader openWithoutInference(
      Supplier<InputStream> content, Function<InputStream, OpenReader> opener) {
    CsvContent hidden = new CsvContent(content.get());
    OpenReader reader = opener.apply(hidden);
    if (hidden.isShown()) {
      return reader;
    }
    // This reader never reset the stream, so the content stayed hidden. Open another one on visible
    // content.
    reader.close();
    return opener.apply(new CsvContent(content.get()).show());
  }

  @Override
  public @Nullable RawRecord next() {
    do {
      Record record = reader.next(number + 1);
      if (record == null) {
        return null;
      }
      number++;
      cells = names.withoutPadding(record.toMap());
    } while (isEmptyRow());
    extraCells = cells.size() != width && cells.containsKey(EXTRA_CELL + (cells.size() - 1));
    if (!extraCells) {
      width = Math.max(width, cells.size());
    }
    return reader.decode(adapter.arrange(cells), false);
  }

  @Override
  public void check() {
    for (Map.Entry<String, Object> cell : cells.entrySet()) {
      if (((CsvContent) reader.content()).isGarbled(cell.getValue())) {
        throw RawValues.reject(cell.getValue(), "is garbled; set the reader's Character Set")
            .within(cell.getKey());
      }
    }
    if (extraCells) {
      int named = (int) cells.keySet().stream().filter(k -> !k.startsWith(EXTRA_CELL)).count();
      if (named == 1) {
        requireSeparated(cells.keySet().iterator().next());
      }
      throw new BadRecord(
          null,
          String.format(
              "the row has %d cells, but the header has %d distinct names (the first line must be"
                  + " the header, and a cell with a separator must be quoted)",
              cells.size(), named));
    }
    if (width == 1 && reader.recordSchema().getFieldCount() > 1) {
      checkLoneCell(Iterables.getOnlyElement(cells.entrySet()));
    }
    int expected = Math.max(width, names.named());
    if (cells.size() < expected) {
      throw new BadRecord(
          null, String.format("the row has only %d of %d cells", cells.size(), expected));
    }
  }

  /**
   * Detects a file that has one data row and no header. The reader takes that row for the header,
   * so it would be lost silently.
   */
  @Override
  public void checkLoneHeader(StructType table) {
    RecordSchema declared = reader.recordSchema();
    List<String> header =
        names.named() > 0 || declared.getFieldCount() > 0
            ? names.names()
            : adapter.rawSchema().names();
    if (header.stream().allMatch(RawValues::isBlank)
        || header.stream()
            .anyMatch(
                name ->
                    RawSchema.column(table, name) != null || declared.getField(name).isPresent())) {
      return;
    }
    if (!table.fields().isEmpty()) {
      throw new RawSchema(header).noneIsAColumn(table);
    }
    if (header.stream().anyMatch(name -> NUMBER_OR_DATE.matcher(name).matches())) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT,
          String.format(
              "the only line, %s, has values and not names. Put a header above it, or give the"
                  + " reader a schema.",
              RawValues.show(String.join(",", header))));
    }
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public SourceSchema schema() {
    return schema;
  }

  @Override
  public void close() {
    reader.close();
  }

  /**
   * Detects a wrong separator under an explicit schema, where the whole line would go into one
   * field and the other fields would be null.
   */
  private void checkLoneCell(Map.Entry<String, Object> cell) {
    RecordSchema declared = reader.recordSchema();
    String line = String.valueOf(cell.getValue());
    if (!declared.getField(cell.getKey()).isPresent()) {
      requireSeparated(cell.getKey());
    } else if (CharMatcher.anyOf(";\t|").countIn(line) == declared.getFieldCount() - 1) {
      requireSeparated(line);
    }
  }

  private static void requireSeparated(String line) {
    new RawSchema(ImmutableList.of(line)).requireSeparated();
  }

  private boolean isEmptyRow() {
    for (Object cell : cells.values()) {
      if (!RawValues.isBlank(cell)) {
        return false;
      }
    }
    return true;
  }

  /** The reader's date formats, for the columns in which its inference found them. */
  private static Map<String, String> datePatterns(RecordSchema header, OpenReader reader) {
    Map<String, String> patterns = new HashMap<>();
    if (reader.recordSchema().getFieldCount() > 0) {
      return patterns;
    }
    for (RecordField field : header.getFields()) {
      DataType type = field.getDataType();
      List<DataType> types =
          type instanceof ChoiceDataType
              ? ((ChoiceDataType) type).getPossibleSubTypes()
              : ImmutableList.of(type);
      types.stream()
          .filter(choice -> TIMES.contains(choice.getFieldType()) && choice.getFormat() != null)
          .findFirst()
          .ifPresent(time -> patterns.put(RawSchema.clean(field.getFieldName()), time.getFormat()));
    }
    return patterns;
  }
}
