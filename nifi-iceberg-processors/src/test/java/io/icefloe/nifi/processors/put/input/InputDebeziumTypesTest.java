package io.icefloe.nifi.processors.put.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.InputRig;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Debezium's semantic types, each named here without its prefix {@code io.debezium}. */
class InputDebeziumTypesTest {
  @TempDir Path folder;
  private InputRig rig;

  @BeforeEach
  void readJson() {
    rig = new InputRig(folder).json().set("time-zone", "Asia/Shanghai").upsert("id", "DEBEZIUM");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          time.Date                     | int32  | -1                               | date        | 1969-12-31
          time.Time                     | int32  | 36000123                         | time        | 10:00:00.123
          time.MicroTime                | int64  | 36000123456                      | time        | 10:00:00.123456
          time.NanoTime                 | int64  | 36000123456000                   | time        | 10:00:00.123456
          time.Timestamp                | int64  | -1                               | timestamp   | 1969-12-31T23:59:59.999
          time.MicroTimestamp           | int64  | -1                               | timestamp   | 1969-12-31T23:59:59.999999
          time.NanoTimestamp            | int64  | -1000                            | timestamp   | 1969-12-31T23:59:59.999999
          time.IsoDate                  | string | '2024-03-01Z'                    | date        | 2024-03-01
          time.IsoDate                  | string | '-0043-03-15Z'                   | date        | -0043-03-15
          time.IsoTime                  | string | '10:00:00.123456Z'               | time        | 10:00:00.123456
          time.IsoTimestamp             | string | '2024-03-01T10:00:00Z'           | timestamp   | 2024-03-01T10:00
          time.ZonedTimestamp           | string | '2024-03-01T18:00:00+08:00'      | timestamptz | 2024-03-01T10:00Z
          time.ZonedTime                | string | '10:00:00Z'                      | string      | 10:00:00Z
          time.StructuredDate           | struct | {'year':2024,'month':3,'day':1}  | date        | 2024-03-01
          time.StructuredTime           | struct | {'hour':10,'minute':0,'second':1,'nanos':2000} | time | 10:00:01.000002
          time.StructuredTimestamp      | struct | {'year':2024,'month':3,'day':1,'hour':10,'minute':0,'second':0,'nanos':0} | timestamp | 2024-03-01T10:00
          time.StructuredZonedTimestamp | struct | {'year':2024,'month':3,'day':1,'hour':18,'minute':0,'second':0,'nanos':0,'offsetSeconds':28800} | timestamptz | 2024-03-01T10:00Z
          time.Year                     | int32  | 2024                             | int         | 2024
          time.MicroDuration            | int64  | -3600000000                      | long        | -3600000000
          time.NanoDuration             | int64  | 5                                | long        | 5
          time.Interval                 | string | 'P1Y2M3DT4H5M6.7S'               | string      | P1Y2M3DT4H5M6.7S
          data.Bits                     | bytes  | 'AwI='                           | binary      | 0302
          data.Enum                     | string | 'glad'                           | string      | glad
          data.EnumSet                  | string | 'a,b'                            | string      | a,b
          data.Json                     | string | '[1, 2.50]'                      | string      | [1, 2.50]
          data.Ltree                    | string | 'a.b'                            | string      | a.b
          data.Tsvector                 | string | 'cat:1'                          | string      | cat:1
          data.Xml                      | string | '<a/>'                           | string      | <a/>
          data.VariableScaleDecimal     | struct | {'scale':3,'value':'B9A='}       | string      | 2.000
          data.Uuid                     | string | 'f81d4fae-7dec-11d0-a765-00a0c91e6bf6' | uuid  | f81d4fae7dec11d0a76500a0c91e6bf6
          """)
  void typeMakesAColumnThatHoldsItsValue(
      String name, String literal, String value, String column, String stored) {
    rig.set("create-table", "true");

    assertThat(rig.changes(event(name, literal, value))).containsExactly("+[1, " + stored + "]");
    assertThat(rig.columns()).isEqualTo("id: int!, v: " + column);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          data.geometry.Geometry   | 'struct','fields':[{'type':'bytes','field':'wkb'},{'type':'int32','field':'srid'}] | {'wkb':'AAE=','srid':4326} | struct<wkb: binary, srid: int> | [0001, 4326]
          data.geometry.Geography  | 'struct','fields':[{'type':'bytes','field':'wkb'},{'type':'int32','field':'srid'}] | {'wkb':'AAE=','srid':4326} | struct<wkb: binary, srid: int> | [0001, 4326]
          data.geometry.Point      | 'struct','fields':[{'type':'double','field':'x'},{'type':'double','field':'y'}]    | {'x':1.5,'y':2}            | struct<x: double, y: double>   | [1.5, 2.0]
          data.geometry.Line       | 'struct','fields':[{'type':'double','field':'a'}]                                  | {'a':1.5}                  | struct<a: double>              | [1.5]
          data.geometry.Circle     | 'struct','fields':[{'type':'double','field':'radius'}]                             | {'radius':2}               | struct<radius: double>         | [2.0]
          data.DoubleVector        | 'array','items':{'type':'double'}                                                  | [0.1,2]                    | list<double>                   | [0.1, 2.0]
          data.FloatVector         | 'array','items':{'type':'float'}                                                   | [0.1,2]                    | list<float>                    | [0.1, 2.0]
          data.SparseDoubleVector  | 'struct','fields':[{'type':'map','field':'vector','values':{'type':'double'}}]     | {'vector':[[3,0.5]]}       | struct<vector: map<string, double>> | [{3=0.5}]
          time.StructuredDuration  | 'struct','fields':[{'type':'int32','field':'months'}]                              | {'months':14}              | struct<months: int>            | [14]
          time.StructuredZonedTime | 'struct','fields':[{'type':'int8','field':'hour'},{'type':'int32','field':'offsetSeconds'}] | {'hour':24,'offsetSeconds':60} | struct<hour: int, offsetSeconds: int> | [24, 60]
          """)
  void nestedTypeKeepsItsParts(
      String name, String literal, String value, String column, String stored) {
    rig.set("create-table", "true");

    assertThat(rig.changes(event("'name':'io.debezium." + name + "','type':" + literal, value)))
        .containsExactly("+[1, " + stored + "]");
    assertThat(rig.columns()).isEqualTo("id: int!, v: " + column);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          time.ZonedTime           | string | '10:00:00.5Z'          | time        | 10:00:00.500
          time.ZonedTime           | string | '02:00:00+08:00'       | time        | 18:00
          time.StructuredZonedTime | struct | {'hour':18,'minute':0,'second':0,'nanos':0,'offsetSeconds':28800} | time | 10:00
          time.IsoTimestamp        | string | '2024-03-01T10:00:00Z' | timestamptz | 2024-03-01T02:00Z
          time.ZonedTimestamp      | string | '2024-03-01T10:00:00Z' | timestamp   | 2024-03-01T18:00
          time.IsoTimestamp        | string | '2024-03-01T10:00:00Z' | string      | 2024-03-01T10:00:00Z
          time.IsoDate             | string | '2024-03-01Z'          | string      | 2024-03-01Z
          time.MicroTimestamp      | int64  | 9223372036854775807    | string      | infinity
          time.Date                | int32  | -2147472691            | string      | -infinity
          unnamed                  | string | '3q2+7w=='             | binary      | deadbeef
          unnamed                  | string | '3q2-7w=='             | binary      | deadbeef
          unnamed                  | bytes  | 'beef'                 | binary      | 6de79f
          """)
  void existingColumnOfAnotherTypeTakesTheValue(
      String name, String literal, String value, String column, String stored) {
    rig.table("id int; v " + column);

    assertThat(rig.changes(event(name, literal, value))).containsExactly("+[1, " + stored + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          time.Date                | int32  | 2146033979                           | date        | "infinity" is not a date or time
          time.Timestamp           | int64  | -9223372036832400000                 | timestamp   | "-infinity" is not a date or time
          time.NanoTimestamp       | int64  | 9223372036854775807                  | timestamp   | "infinity" is not a date or time
          time.IsoDate             | string | '+5877611-06-21Z'                    | date        | "infinity" is not a date or time
          time.IsoTimestamp        | string | '-292275055-05-16T23:00:00Z'         | timestamp   | "-infinity" is not a date or time
          time.ZonedTimestamp      | string | 'infinity'                           | timestamptz | "infinity" is not a date or time
          time.StructuredTimestamp | struct | {'specialValue':'NEGATIVE_INFINITY'} | timestamp   | "-infinity" is not a date or time
          time.StructuredDate      | struct | {'year':0,'month':0,'day':0}         | date        | is not in the encoding
          time.MicroTime           | int64  | 86400000000                          | time        | is not in the encoding
          time.ZonedTime           | string | '24:00:00Z'                          | time        | is not in the encoding
          time.Year                | int32  | 2024                                 | date        | make the column an int
          time.MicroDuration       | int64  | 10000000                             | time        | make the column a long
          unnamed                  | string | 'deadbeef'                           | binary      | binary.handling.mode
          """)
  void valueThatItsColumnCannotHoldIsABadRecord(
      String name, String literal, String value, String column, String reason) {
    rig.table("id int; v " + column);

    assertThat(rig.put(event(name, literal, value)).error()).contains("column v:", reason);
  }

  @Test
  void datesAndTimesThatExplainThemselvesNeedNoSchema() {
    rig.table("id int; day date; alarm time; at timestamp");

    assertThat(
            rig.changes(
                """
                {'op':'c','after':{'id':1,'day':'2024-03-01Z','alarm':'10:00:00Z',
                 'at':{'year':2024,'month':3,'day':1,'hour':10,'minute':0,'second':0,'nanos':0}}}
                """))
        .containsExactly("+[1, 2024-03-01, 10:00, 2024-03-01T10:00]");
    assertThat(rig.put("{'op':'c','after':{'id':1,'at':9223372036854775807}}").error())
        .contains("\"infinity\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "FIELD", "DEBEZIUM"})
  void isoTimestampInAvroKeepsItsClockTime(String format) {
    var schema =
        InputRig.avroSchema(
            """
            {'name':'id','type':'int'},{'name':'__op','type':'string'},
            {'name':'at','type':['null',{'type':'string','connect.name':'io.debezium.time.IsoTimestamp'}]}
            """);
    schema.addProp("connect.name", "shop.Value");
    var event =
        new GenericRecordBuilder(schema)
            .set("id", 1)
            .set("__op", "c")
            .set("at", "2024-03-01T10:00:00Z")
            .build();
    byte[] file = InputRig.avroFile(schema, CodecFactory.nullCodec(), List.of(event));
    rig.table("id int; at timestamp; __op string").upsert("id", format);
    rig.set("operation-field", "__op");
    rig.runner.removeProperty(InputProperties.READER);

    assertThat(rig.put(file).ok().changes()).containsExactly("+[1, 2024-03-01T10:00, c]");
    assertThat(rig.avroReader().put(file).ok().changes())
        .containsExactly("+[1, 2024-03-01T10:00, c]");
  }

  private static String event(String name, String literal, String value) {
    return event("'name':'io.debezium.%s','type':'%s'".formatted(name, literal), value);
  }

  private static String event(String schema, String value) {
    return """
        {'schema':{'type':'struct','fields':[{'type':'struct','field':'after','fields':[
          {'type':'int32','field':'id'},{'field':'v',%s}]}]},
         'payload':{'op':'c','after':{'id':1,'v':%s}}}
        """
        .formatted(schema, value);
  }
}
