package io.icefloe.nifi.convert.out;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a writer does with a record, it must see what a plain MapRecord would show it. */
class RowRecordsTest {
  private static final RecordSchema SCHEMA =
      new SimpleRecordSchema(
          Stream.of("z", "a", "m")
              .map(name -> new RecordField(name, RecordFieldType.STRING.getDataType()))
              .toList());

  static List<Named<Consumer<Record>>> uses() {
    return List.of(
        Named.of("only reads", record -> {}),
        Named.of("changes a field", record -> record.setValue("a", "new")),
        Named.of("drops a field", record -> record.getRawFieldNames().remove("m")),
        Named.of("empties a field", record -> record.setValue("z", null)),
        Named.of(
            "adds a field",
            record -> {
              record.setValue("more", 1);
              record.incorporateInactiveFields();
            }));
  }

  @ParameterizedTest
  @MethodSource("uses")
  void behavesAsAMapRecord(Consumer<Record> use) {
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("z", "first");
    values.put("a", null);
    values.put("m", "last");
    Record plain = new MapRecord(SCHEMA, values);
    RowRecords records = new RowRecords(SCHEMA);
    Record made = records.of(values.values().toArray());
    Record next = records.of(new Object[] {"1", "2", "3"});

    use.accept(plain);
    use.accept(made);

    assertThat(made).isEqualTo(plain).hasSameHashCodeAs(plain).hasToString(plain.toString());
    assertThat(made.toMap()).containsExactlyEntriesOf(plain.toMap());
    assertThat(made.getValues()).isEqualTo(plain.getValues());
    assertThat(made.getRawFieldNames()).containsExactlyElementsOf(plain.getRawFieldNames());
    assertThat(made.getValue("more")).isEqualTo(plain.getValue("more"));
    assertThat(next.getValues()).containsExactly("1", "2", "3");
  }
}
