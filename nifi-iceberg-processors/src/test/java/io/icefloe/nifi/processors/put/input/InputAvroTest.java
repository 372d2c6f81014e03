package io.icefloe.nifi.processors.put.input;

import static io.icefloe.nifi.processors.testing.InputRig.avroSchema;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.Utf8;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputAvroTest {
  private static final String NUMBERED_FIELDS =
      "{'name':'id','type':'long'},{'name':'name','type':'string'}";
  private static final org.apache.avro.Schema NUMBERED = avroSchema(NUMBERED_FIELDS);

  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void start() {
    rig = new InputRig(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void everyCodecIsRead(String codec) {
    var changes = rig.table("id long; name string").put(numbered(codec, 100)).ok().changes();

    assertThat(changes).hasSize(100).endsWith("+[99, name 99]");
  }

  @Test
  void blockThatUnpacksPastTheLimitIsRefused() throws IOException {
    var block = new ByteArrayOutputStream();
    try (var zeros = new ZstdCompressorOutputStream(block)) {
      for (int megabytes = 0; megabytes < 129; megabytes++) {
        zeros.write(new byte[1 << 20]);
      }
    }
    byte[] header = numbered("zstandard", 0);
    var file = new ByteArrayOutputStream();
    var out = EncoderFactory.get().directBinaryEncoder(file, null);
    out.writeFixed(header);
    out.writeLong(1);
    out.writeBytes(block.toByteArray());
    out.writeFixed(header, header.length - 16, 16);

    assertThat(rig.table("id long; name string").put(file.toByteArray()).error())
        .contains("more than 128 MB");
  }

  @Test
  void fileCutShortInsideABlockIsRefused() {
    rig.table("id long; name string");
    byte[] whole = numbered("null", 3);

    for (int cut = 1; cut < 42; cut++) {
      assertThat(rig.put(Arrays.copyOf(whole, whole.length - cut)).error()).contains("damaged");
    }
  }

  @Test
  void damageAnywhereEndsInRowsOrAPermanentFault() {
    rig.table("id long; name string");
    byte[] whole = numbered("null", 10);
    Random random = new Random(4);
    int refused = 0;

    for (int i = 0; i < 100; i++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      var outcome = rig.put(damaged);
      if (outcome.fault() == null) {
        assertThat(outcome.rows()).hasSize(10);
      } else {
        assertThat(outcome.fault().isTemporary()).isFalse();
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  void contentThatIsNotAvroAsksForAReader() {
    assertThat(rig.table("id long").put("id\n1\n").error())
        .contains("Set Content Format", "or Record Reader");
    assertThat(rig.changes("")).isEmpty();
  }

  @Test
  void enumsBytesAndUnionsConvertWithAndWithoutAReader() {
    var schema =
        avroSchema(
            """
            {'name':'suit','type':{'type':'enum','name':'e','symbols':['A','B']}},
            {'name':'raw','type':'bytes'},
            {'name':'either','type':['null','int','string']},
            {'name':'total','type':{'type':'bytes','logicalType':'decimal','precision':5,'scale':1}}
            """);
    var record =
        new GenericRecordBuilder(schema)
            .set("suit", new GenericData.EnumSymbol(schema.getField("suit").schema(), "B"))
            .set("raw", ByteBuffer.wrap(new byte[] {1, -1}))
            .set("either", "7")
            .set("total", ByteBuffer.wrap(BigInteger.valueOf(-1234).toByteArray()))
            .build();
    byte[] file = InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(record));
    rig.table("suit string; raw binary; either long; total decimal(9,2)");

    assertThat(rig.put(file).ok().changes()).containsExactly("+[B, 01ff, 7, -123.40]");
    assertThat(rig.avroReader().put(file).ok().changes()).containsExactly("+[B, 01ff, 7, -123.40]");
  }

  @Test
  void noBytesFromTheAvroReaderAreEmptyTextNotAnEmptyList() {
    var schema = avroSchema("{'name':'v','type':'bytes'}");
    var record = new GenericRecordBuilder(schema).set("v", ByteBuffer.allocate(0)).build();
    byte[] file = InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(record));

    assertThat(rig.table("v string").avroReader().put(file).ok().rows().get(0).get(0))
        .isEqualTo("");
  }

  @Test
  void textThatIsNotUtf8IsABadRecordAndReadingGoesOn() {
    var records =
        Stream.of(new Utf8(new byte[] {-61}), new Utf8("\uFFFD"))
            .map(name -> new GenericRecordBuilder(NUMBERED).set("id", 1L).set("name", name).build())
            .toList();
    rig.table("id long; name string").set("max-invalid-records", "1");

    var outcome = rig.put(InputRig.avroFile(NUMBERED, CodecFactory.nullCodec(), records)).ok();

    assertThat(outcome.changes()).containsExactly("+[1, \uFFFD]");
    assertThat(outcome.invalid()).contains("is not UTF-8 text");
  }

  @Test
  void recursiveRecordBecomesJsonText() {
    var schema = avroSchema("{'name':'id','type':'int'},{'name':'next','type':['null','r']}");
    var tail = new GenericRecordBuilder(schema).set("id", 2).set("next", null).build();
    var head = new GenericRecordBuilder(schema).set("id", 1).set("next", tail).build();
    rig.set("create-table", "true");

    var outcome = rig.put(InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(head))).ok();

    assertThat(outcome.changes()).containsExactly("+[1, {\"id\":2,\"next\":null}]");
  }

  @Test
  void debeziumsAvroIsDecodedByItsConnectNames() {
    var schema =
        avroSchema(
            """
            {'name':'op','type':'string'},
            {'name':'after','type':['null',{'type':'record','name':'Value','fields':[
              {'name':'id','type':'int'},
              {'name':'at','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}}]}]}
            """);
    var value = schema.getField("after").schema().getTypes().get(1);
    var after = new GenericRecordBuilder(value).set("id", 1).set("at", 1_000_001L).build();
    var event = new GenericRecordBuilder(schema).set("op", "c").set("after", after).build();
    byte[] file = InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(event));
    rig.upsert("id", "DEBEZIUM").set("create-table", "true");

    assertThat(rig.put(file).ok().changes()).containsExactly("+[1, 1970-01-01T00:00:01.000001]");
    assertThat(rig.avroReader().put(file).ok().changes())
        .containsExactly("+[1, 1970-01-01T00:00:01.000001]");
    assertThat(rig.columns()).isEqualTo("id: int!, at: timestamp");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate"})
  void fileCutShortIsRefusedThroughTheAvroReaderToo(String codec) {
    byte[] whole = numbered(codec, 100);
    rig.avroReader().set("create-table", "true");

    for (int cut = 1; cut < 42; cut += 5) {
      assertThat(rig.put(Arrays.copyOf(whole, whole.length - cut)).error()).contains("too soon");
    }
    rig.table("id long; name string").behindALookup();
    assertThat(rig.put(Arrays.copyOf(whole, whole.length - 20)).error()).contains("too soon");
    assertThat(rig.put(whole).ok().rows()).hasSize(100);
  }

  @Test
  void bareRecordsCutShortAreRefused() {
    rig.table("id long; name string").avroReader(InputRig.explicit(NUMBERED_FIELDS));
    byte[] two = {2, 4, 'a', 'b', 4, 4, 'c', 'd'};

    assertThat(rig.put(two).ok().changes()).containsExactly("+[1, ab]", "+[2, cd]");
    assertThat(rig.put(Arrays.copyOf(two, 4)).ok().changes()).containsExactly("+[1, ab]");
    for (int length : new int[] {1, 3, 5, 6, 7}) {
      assertThat(rig.put(Arrays.copyOf(two, length)).error()).contains("breaks off inside record");
    }
  }

  @Test
  void fileWithNeitherFieldsNorRecordsHasNoRows() {
    var schema = avroSchema("");
    byte[] none = InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of());
    var one = List.of(new GenericData.Record(schema));

    assertThat(rig.set("create-table", "true").put(none).ok().rows()).isEmpty();
    assertThat(rig.table("id long").put(none).ok().rows()).isEmpty();
    assertThat(rig.put(InputRig.avroFile(schema, CodecFactory.nullCodec(), one)).error())
        .contains("records with fields");
    assertThat(rig.avroReader().put(none).ok().rows()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"FAIL", "IGNORE", "EVOLVE"})
  void fieldFillsTheColumnThatItsAliasNames(String unmatched) {
    var schema =
        avroSchema(
            """
            {'name':'id','type':'int','aliases':['old_id']},
            {'name':'full_name','type':'string','aliases':['ID','name']}
            """);
    var record = new GenericRecordBuilder(schema).set("id", 1).set("full_name", "a").build();
    byte[] file = InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(record, record));
    rig.table("id int; old_id int; name string").set("unmatched-field-behavior", unmatched);

    assertThat(rig.put(file).ok().changes()).containsOnly("+[1, null, a]");
    assertThat(rig.avroReader().put(file).ok().changes()).containsOnly("+[1, null, a]");
  }

  private static byte[] numbered(String codec, int count) {
    var records =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    new GenericRecordBuilder(NUMBERED)
                        .set("id", (long) i)
                        .set("name", "name " + i)
                        .build())
            .toList();
    return InputRig.avroFile(NUMBERED, CodecFactory.fromString(codec), records);
  }
}
