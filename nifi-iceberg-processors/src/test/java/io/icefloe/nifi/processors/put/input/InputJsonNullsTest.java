package io.icefloe.nifi.processors.put.input;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A null in a record's place costs no other record, with the reader of NiFi 1 or of NiFi 2. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class InputJsonNullsTest {
  @Parameter boolean likeNiFi2;
  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void start() {
    rig = new InputRig(folder).table("id int; v string");
    read();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{'id':1},null,{'id':2},{'id':3}]",
        "[null,null,{'id':1},{'id':2},{'id':3},null]",
        "null {'id':1} null {'id':2} [null] {'id':3}"
      })
  void everyObjectIsARow(String content) {
    var rows = List.of("+[1, null]", "+[2, null]", "+[3, null]");

    assertThat(rig.changes(content)).isEqualTo(rows);
    assertThat(rig.put(content.replace('\'', '"').getBytes(UTF_16)).ok().changes()).isEqualTo(rows);
    assertThat(rig.behindALookup().changes(content)).isEqualTo(rows);
  }

  @Test
  void valuesAndRecordNumbersAreAsWithoutTheNulls() {
    assertThat(rig.changes("[null,{'id':1,'v':[{'a':'é😀'},null,12345678901234567890123]}]"))
        .containsExactly("+[1, [{\"a\":\"é😀\"},null,12345678901234567890123]]");
    assertThat(rig.put("[null,{'id':1},null,{'id':'x'}]").error()).contains("record 4,");
    assertThat(rig.changes("null {'id':1}\n".repeat(5000))).hasSize(5000);
  }

  @Test
  void anyOtherValueInARecordsPlaceIsRefused() {
    assertThat(rig.put("[{'id':1},7,{'id':2}]").error()).contains("record 2", "not an object");
  }

  @Test
  void nullUnderAStartingFieldIsPassedOverOrRefused() {
    read("starting-field-strategy", "NESTED_FIELD", "starting-field-name", "rows");

    var outcome = rig.put("{'rows':[{'id':1},null,{'id':2},{'id':3}]}");

    if (likeNiFi2) {
      assertThat(outcome.error()).contains("Starting Field Name", "Remove such values");
      assertThat(rig.put("{'rows':[{'id':1},7,{'id':2}]}").error()).contains("drops a record");
    } else {
      assertThat(outcome.ok().changes()).containsExactly("+[1, null]", "+[2, null]", "+[3, null]");
    }
  }

  private void read(String... settings) {
    rig.service(
        "record-reader", likeNiFi2 ? new DroppingJsonReader() : new JsonTreeReader(), settings);
  }

  /** Where NiFi 1 fails at a value that is no object, NiFi 2.3 skips to the next object's end. */
  public static final class DroppingJsonReader extends JsonTreeReader {
    @Override
    public RecordReader createRecordReader(
        Map<String, String> variables, InputStream in, long length, ComponentLog log)
        throws IOException, MalformedRecordException, SchemaNotFoundException {
      RecordReader strict = super.createRecordReader(variables, in, length, log);
      return new RecordReader() {
        @Override
        public Record nextRecord(boolean coerce, boolean dropUnknown)
            throws IOException, MalformedRecordException {
          try {
            return strict.nextRecord(coerce, dropUnknown);
          } catch (MalformedRecordException noObject) {
            strict.nextRecord(coerce, dropUnknown);
            return nextRecord(coerce, dropUnknown);
          }
        }

        @Override
        public RecordSchema getSchema() throws MalformedRecordException {
          return strict.getSchema();
        }

        @Override
        public void close() throws IOException {
          strict.close();
        }
      };
    }
  }
}
