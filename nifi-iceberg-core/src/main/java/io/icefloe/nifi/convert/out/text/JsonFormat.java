package io.icefloe.nifi.convert.out.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.RowOutput;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.convert.out.ValueText;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;

/** The built-in JSON output: JSON Lines in UTF-8, with every column in every line. */
public final class JsonFormat implements OutputFormat {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .rootValueSeparator((String) null)
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

  private final TextColumns columns;
  private final SerializedString[] names;

  public JsonFormat(OutputColumns output, TypeMapping mapping) {
    this.columns = new TextColumns(output, mapping);
    this.names =
        columns.fields.stream()
            .map(field -> new SerializedString(field.name()))
            .toArray(SerializedString[]::new);
  }

  @Override
  public boolean takesPackedRows() {
    return true;
  }

  @Override
  public RowOutput open(OutputStream out, Map<String, String> attributes) {
    try {
      return new Output(JSON.createGenerator(out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Output implements RowOutput {
    private final JsonGenerator json;
    private final byte[] bytes = new byte[SlotText.LONGEST];
    private final char[] chars = new char[SlotText.LONGEST];

    Output(JsonGenerator json) {
      this.json = json;
    }

    @Override
    public void write(Record projected) {
      Record row = columns.rows.apply(projected);
      try {
        json.writeStartObject();
        for (int i = 0; i < names.length; i++) {
          json.writeFieldName(names[i]);
          if (row instanceof PackedRow) {
            writeSlot((PackedRow) row, i);
          } else {
            writeValue(row.get(i), columns.types[i]);
          }
        }
        json.writeEndObject();
        json.writeRaw('\n');
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void writeSlot(PackedRow row, int column) throws IOException {
      long slot = row.slot(column);
      SlotText spelling = columns.spellings[column];
      if (slot == PackedRow.NULL) {
        json.writeNull();
      } else if (columns.isString[column]) {
        json.writeUTF8String(row.bytes(), PackedRow.offset(slot), PackedRow.length(slot));
      } else if (spelling == null || !spelling.spells(slot)) {
        writeValue(row.get(column), columns.types[column]);
      } else if (spelling.isTime()) {
        json.writeRawUTF8String(bytes, 0, spelling.write(slot, bytes, 0));
      } else {
        int length = spelling.write(slot, bytes, 0);
        for (int i = 0; i < length; i++) {
          chars[i] = (char) bytes[i];
        }
        json.writeRawValue(chars, 0, length);
      }
    }

    private void writeValue(@Nullable Object value, Type type) throws IOException {
      if (value instanceof String) {
        // Given a String, the generator would escape an emoji, which it does not in a packed row.
        byte[] text = ((String) value).getBytes(UTF_8);
        json.writeUTF8String(text, 0, text.length);
      } else if (value instanceof Number && Double.isFinite(((Number) value).doubleValue())) {
        json.writeNumber(SlotText.of(type, value));
      } else {
        ValueText.write(type, value, json);
      }
    }

    @Override
    public String mimeType() {
      return ContentFormat.JSON.mimeType();
    }

    @Override
    public Map<String, String> finish() {
      try {
        json.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return ImmutableMap.of();
    }

    @Override
    public void close() {}
  }
}
